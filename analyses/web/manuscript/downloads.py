"""What the buttons under a result's figures and tables lead to."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from analyses.attachments import attachment
from analyses.models import Analysis
from analyses.services.downloads import FigureChoice, TableChoice, download_figure, download_tables
from analyses.web.pages import actor, find
from stats_engine import validated


@require_safe
def figure(request: HttpRequest, pk: UUID) -> HttpResponse:
    analysis, choice = _analysis(request, pk), validated(FigureChoice, request.GET.dict())
    return attachment(download_figure(actor=actor(request), analysis=analysis, choice=choice))


@require_safe
def tables(request: HttpRequest, pk: UUID) -> HttpResponse:
    given = {key: value for key, value in request.GET.items() if value}  # "All" blanks the number
    analysis, choice = _analysis(request, pk), validated(TableChoice, given)
    return attachment(download_tables(actor=actor(request), analysis=analysis, choice=choice))


def _analysis(request: HttpRequest, pk: UUID) -> Analysis:
    return find(request, Analysis.objects.select_related("study", "created_by", "dataset"), pk)
