"""What the buttons of the form that takes files do."""

import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_GET
from django_htmx.http import HttpResponseClientRedirect

from analyses.importing import Inventory, NeedsRecipe, Table, Traits, check_recipe
from analyses.models import Dataset, Recipe, Role, Study
from analyses.models.base import NAME_LENGTH
from analyses.models.studies import new_pseudonym_key
from analyses.services import file_names, rehearsals
from analyses.services.beginnings import begin_study
from analyses.services.definitions import define, redefine
from analyses.services.imports import Delivery, import_dataset, inspect_files
from analyses.services.roles import require_role
from analyses.web.data.columns import column_cards
from analyses.web.data.desk import REFUSALS, Desk, Unready, at_desk, stage
from analyses.web.data.recipes.drafts import Draft
from analyses.web.data.recipes.editor import Editor
from analyses.web.data.report import Report, doubts_of
from analyses.web.data.strays import stray_words
from analyses.web.data.versions import find_dataset
from analyses.web.pages import actor
from stats_engine import InputError

MOST_COLUMNS_TRIED = 48
ENDINGS = re.compile(r"(\.[A-Za-z][A-Za-z0-9]{1,7}){1,2}$")


@at_desk
def upload(desk: Desk) -> HttpResponse:
    """A small file is tried first, so that one which needs settling leaves nothing behind."""
    if "group" in desk.destination.fields and not desk.destination.group:
        raise Unready("Choose the group that will share the new study.")
    if "ratings" in desk.form and "draft" not in desk.form:
        return _stacker(desk, _inventory(desk))
    recipe = Editor(desk.draft).recipe()
    key = bytes(desk.study.pseudonym_key) if desk.study else new_pseudonym_key()
    try:
        table = rehearsals.rehearse_if_quick(desk.files, recipe, key)
    except NeedsRecipe:
        inventory = _inventory(desk)
        return (_stacker if "readings" in inventory.recipe else _builder)(desk, inventory)
    except InputError:
        _learn_menus(desk)
        raise
    doubts = _doubts(table) if table else []
    is_for_review = "review" in desk.form and not desk.draft.is_reviewed
    if is_for_review or (doubts and "anyway" not in desk.form):
        _learn_menus(desk)
        desk.draft = desk.draft.but(is_reviewed=True)
        tried = _tried(desk, table) if table and is_for_review else None
        return desk.show(doubts=doubts, tried=tried, is_editing=is_for_review)
    study = desk.study = desk.study or _begin(desk, recipe, key)
    if desk.draft.name:
        _save(desk, study, recipe)
    return _import(
        desk, study, Delivery(desk.files, recipe or None, desk.destination.append, table)
    )


@at_desk
def survey(desk: Desk) -> HttpResponse:
    return _builder(desk, _inventory(desk))


@at_desk
def ratings(desk: Desk) -> HttpResponse:
    return _stacker(desk, _inventory(desk))


@at_desk
def count(desk: Desk) -> HttpResponse:
    table = rehearsals.rehearse(desk.files, Editor(desk.draft).recipe())
    desk.draft = desk.draft.but(is_reviewed=True)
    return desk.show(tried=_tried(desk, table))


@at_desk
def redraw(desk: Desk) -> HttpResponse:
    """With the controls that follow from what was chosen, added or removed. No files come."""
    desk.draft = desk.draft.with_more(str(desk.form.get("add", "")))
    if part := re.fullmatch(r"(columns|keep|tables)-([0-9]{1,4})", str(desk.form.get("remove"))):
        desk.draft = desk.draft.without(part[1], int(part[2]))
    return desk.show(is_editing=True)


@at_desk
def save(desk: Desk) -> HttpResponse:
    assert desk.study is not None  # noqa: S101 - by its address
    recipe = Editor(desk.draft).recipe()
    if not desk.draft.name:
        raise InputError("Give the recipe a name to save it.")
    _save(desk, desk.study, recipe)
    return desk.show(is_editing=True, is_saved=True)


@require_GET
def follow(request: HttpRequest, pk: UUID) -> HttpResponse:
    """An import on a worker, from the page that still holds its files."""
    dataset = find_dataset(request, pk)
    require_role(actor(request), dataset.study.group_id, Role.ANALYST)
    if dataset.status == Dataset.Status.IMPORTING:
        return render(request, "web/data/importing.html", {"dataset": dataset})
    editor = Editor(Draft.of(dataset.recipe))
    if dataset.error:
        return stage(request, dataset.study, editor, refusal=dataset.error["message"])
    version = dataset.meant
    doubts = doubts_of(Traits.model_validate(version.traits).unusable, version.columns)
    if doubts and not dataset.append:  # sent again, appended rows would be there twice
        return stage(request, dataset.study, editor, doubts=doubts, stored=version)
    return _show_version(request, version, is_new=dataset.same_as is None, appended=dataset.append)


def _doubts(table: Table) -> list[str]:
    texts = table.frame.select_dtypes(exclude="number").items()
    strays = {
        str(name): stray_words(str(name), cells.values, table.traits) for name, cells in texts
    }
    reasons = table.unusable | {name: advice for name, advice in strays.items() if advice}
    return doubts_of(reasons, list(table.frame.columns))


def _tried(desk: Desk, table: Table) -> dict[str, Any]:
    editor, report = Editor(desk.draft), Report(table.report)
    return {
        "report": report,
        "warnings": [editor.explain(warning) for warning in report.warnings],
        "cards": column_cards(table.frame.iloc[:, :MOST_COLUMNS_TRIED], table.traits),
        "further_columns": max(0, table.frame.shape[1] - MOST_COLUMNS_TRIED),
    }


def _learn_menus(desk: Desk) -> None:
    """Where even an inventory is refused, sheets and columns are typed and not chosen."""
    with suppress(*REFUSALS):
        if desk.spool.files and rehearsals.is_quick(desk.spool):
            desk.draft = desk.draft.knowing(rehearsals.survey(desk.spool, desk.draft.for_survey))


def _inventory(desk: Desk) -> Inventory:
    if desk.study is None:
        return rehearsals.survey(desk.files, desk.draft.for_survey)
    delivery = Delivery(desk.files, desk.draft.for_survey)
    return inspect_files(actor=actor(desk.request), study=desk.study, delivery=delivery)


def _stacker(desk: Desk, inventory: Inventory) -> HttpResponse:
    """With the design at once, if the suggestions are good enough to give one."""
    desk.draft, tried = desk.draft.for_ratings(inventory).but(is_reviewed=True), None
    with suppress(*REFUSALS):
        tried = _tried(desk, rehearsals.rehearse(desk.files, Editor(desk.draft).recipe()))
    return desk.show(tried=tried, is_surveyed=True)


def _builder(desk: Desk, inventory: Inventory) -> HttpResponse:
    keeps_form = desk.draft.saved and not desk.draft.recipe.get("columns")
    desk.draft = desk.draft.knowing(inventory) if keeps_form else desk.draft.for_events(inventory)
    return desk.show(is_editing=True, is_surveyed=True)


def _begin(desk: Desk, recipe: Mapping[str, Any], key: bytes) -> Study:
    name, group = desk.draft.name or _study_name(desk, recipe), desk.destination.group
    return begin_study(actor=actor(desk.request), group=group, name=name, pseudonym_key=key)


def _import(desk: Desk, study: Study, delivery: Delivery) -> HttpResponse:
    dataset, is_new = import_dataset(actor=actor(desk.request), study=study, delivery=delivery)
    if dataset.status == Dataset.Status.IMPORTING:
        return render(desk.request, "web/data/importing.html", {"dataset": dataset})
    return _show_version(desk.request, dataset, is_new=is_new, appended=delivery.append)


def _study_name(desk: Desk, recipe: Mapping[str, Any]) -> str:
    """From a name that may be stored, which that of a FHIR file may not."""
    first, *others = file_names.discreet(desk.spool.files, check_recipe(recipe))
    if others and recipe.get("readings"):
        return "Reader study"
    if others or recipe.get("format") == "fhir":
        return "Hospital export"
    return ENDINGS.sub("", first["name"])[:NAME_LENGTH].strip() or "New study"


def _save(desk: Desk, study: Study, recipe: Mapping[str, Any]) -> None:
    user, details = actor(desk.request), {**recipe, "name": desk.draft.name}
    saved = study.recipe_set.filter(pk=desk.draft.saved).first() if desk.draft.saved else None
    if saved:
        redefine(actor=user, definition=saved, changes=dict.fromkeys(saved.meaning) | details)
    else:
        saved = define(Recipe, actor=user, study=study, details=details)
    desk.draft = desk.draft.but(saved=saved.pk)


def _show_version(
    request: HttpRequest, version: Dataset, *, is_new: bool, appended: bool
) -> HttpResponse:
    if not is_new and appended:
        messages.warning(request, "These rows had been sent before, so they were not added again.")
    elif not is_new:
        messages.info(request, f"That is the same table as version {version.version}, which stays.")
    return HttpResponseClientRedirect(reverse("dataset", args=[version.pk]))
