"""The Report page of a study, and the report of one analysis."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.urls import path


def report(request: HttpRequest, pk: UUID) -> HttpResponse:
    raise NotImplementedError


urlpatterns = [
    path("studies/<uuid:pk>/report/", report, name="report"),
    path("analyses/<uuid:pk>/report/", report, name="analysis-report"),
]
