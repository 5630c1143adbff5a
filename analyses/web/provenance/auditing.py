"""What an auditor begins and ends with: an id to find, and an archive to take away."""

from uuid import UUID

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from analyses.attachments import streamed_attachment
from analyses.models import Analysis
from analyses.models.analyses import LONGEST_SEARCH
from analyses.services.archives import ArchiveChoice, download_archive
from analyses.services.errors import Missing
from analyses.services.finding import find_analyses
from analyses.web.pages import actor, find
from stats_engine import InputError, validated


class IdForm(forms.Form):
    id = forms.CharField(
        label="The analysis’s id",
        max_length=LONGEST_SEARCH,
        help_text="As it is printed under a figure or a table, or its first eight characters.",
    )


@require_safe
def find_by_id(request: HttpRequest) -> HttpResponse:
    form, found = IdForm(request.GET or None), []
    if form.is_valid():
        try:
            found = find_analyses(actor=actor(request), printed=form.cleaned_data["id"])
        except (InputError, Missing) as error:
            form.add_error("id", str(error))
    if len(found) == 1:
        return redirect(found[0])
    return render(request, "web/provenance/find.html", {"form": form, "analyses": found})


@require_safe
def archive(request: HttpRequest, pk: UUID) -> HttpResponseBase:
    analysis = find(request, Analysis.objects.select_related("study", "created_by", "dataset"), pk)
    choice = validated(ArchiveChoice, request.GET.dict())
    file = download_archive(actor=actor(request), analysis=analysis, choice=choice)
    return streamed_attachment(file.name, file.content)
