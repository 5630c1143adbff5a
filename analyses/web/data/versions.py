"""A study's versions and saved recipes: their list, what was read, and cancelling."""

import json
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from analyses.importing import Traits
from analyses.models import Dataset, Recipe, Role, Study
from analyses.services.datasets import with_data
from analyses.services.erasing import traces_of
from analyses.services.errors import Conflict
from analyses.services.imports import cancel_import
from analyses.services.reruns import sources_for
from analyses.services.roles import require_role
from analyses.web.analyses.questions import offers
from analyses.web.data.columns import cards_per_page, columns_context
from analyses.web.data.desk import MOST_DOUBTS, desk_context, stage_context
from analyses.web.data.recipes.drafts import Draft
from analyses.web.data.recipes.editor import Editor
from analyses.web.data.report import Report, doubts_of
from analyses.web.data.wording import in_page_words
from analyses.web.pages import actor, find, find_study, study_page
from stats_engine.data.readings_roles import ROLES

PAGE_SIZE = 25
MOST_CELLS_AT_ONCE = 500_000
"""The pictures of more are fetched once the rest of the page is there."""


def find_dataset(request: HttpRequest, pk: UUID) -> Dataset:
    return find(request, Dataset.objects.select_related("study__group", "created_by"), pk)


@require_GET
def datasets(request: HttpRequest, pk: UUID) -> HttpResponse:
    study = find_study(request, pk)
    uploads = (
        study.datasets.filter(same_as=None)
        .select_related("created_by")
        .defer("recipe", "report", "traits", "columns")
        .order_by("-created_at")
    )
    context = {
        "page": Paginator(uploads, PAGE_SIZE).get_page(request.GET.get("page")),
        "recipes": study.recipe_set.defer("meaning").order_by("name"),
    }
    context |= desk_context(actor(request), study)
    return study_page(request, study, "web/data/datasets.html", context)


@require_GET
def dataset(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = find_dataset(request, pk)
    if found.same_as_id:
        return redirect("dataset", found.same_as_id)
    newest = found.study.datasets.versions().only("study", "version").first()
    context: dict[str, Any] = {"dataset": found, "newest": newest, "is_newest": found == newest}
    if found.error:
        context["failure"] = in_page_words(found.error["message"])
    if found.status == Dataset.Status.READY:
        context |= _what_was_read(request, found) | {"sources": sources_for(found)}
    elif found.version:
        context["traces"] = traces_of(found)
    return study_page(request, found.study, "web/data/dataset.html", context)


def _what_was_read(request: HttpRequest, version: Dataset) -> dict[str, Any]:
    report = Report(version.report)
    doubts = doubts_of(Traits.model_validate(version.traits).unusable, version.columns)
    context = {
        "report": report,
        "recipe": json.dumps(version.recipe, ensure_ascii=False),
        "warnings": [in_page_words(warning) for warning in report.warnings],
        "doubts": [in_page_words(doubt) for doubt in doubts[:MOST_DOUBTS]],
        "further_doubts": len(doubts[MOST_DOUBTS:]),
    }
    if "readings" in version.report:
        context["reader_questions"] = [
            offer for offer in offers() if offer.reads_data and {*offer.method.roles} == {*ROLES}
        ]
    cells = min(cards_per_page(version), len(version.columns)) * (version.rows or 0)
    return context | (columns_context(version, request.GET) if cells <= MOST_CELLS_AT_ONCE else {})


@require_GET
def columns(request: HttpRequest, pk: UUID) -> HttpResponse:
    version = with_data(find_dataset(request, pk).meant)
    return render(request, "web/data/columns.html", columns_context(version, request.GET))


@require_GET
def progress(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = find_dataset(request, pk)
    if found.status != Dataset.Status.IMPORTING:
        return HttpResponseClientRefresh()
    return render(request, "web/data/import_progress.html", {"dataset": found})


@require_POST
def cancel(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = find_dataset(request, pk)
    try:
        cancel_import(actor=actor(request), dataset=found)
    except Conflict:
        messages.warning(request, "The import had already ended, so it was not cancelled.")
    if "HX-Request" in request.headers:
        return HttpResponse(status=204)  # the page's next poll shows how it ended
    return redirect("dataset", found.pk)


@require_GET
def new_recipe(request: HttpRequest, pk: UUID) -> HttpResponse:
    return _recipe_page(request, find_study(request, pk), None)


@require_GET
def recipe(request: HttpRequest, pk: UUID) -> HttpResponse:
    saved = find(request, Recipe.objects.select_related("study__group"), pk)
    return _recipe_page(request, saved.study, saved)


def _recipe_page(request: HttpRequest, study: Study, saved: Recipe | None) -> HttpResponse:
    require_role(actor(request), study.group_id, Role.ANALYST)
    context = desk_context(actor(request), study)
    context["destination"].fields.pop("recipe", None)  # it is the one being made
    context.update(saved=saved, is_editing=True)
    if saved:
        draft = Draft.of(saved.meaning, name=saved.name, saved=saved.pk)
        context |= stage_context(study, Editor(draft))
    return study_page(request, study, "web/data/recipe.html", context)
