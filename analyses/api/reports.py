from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from analyses.api.downloads import Downloads
from analyses.attachments import attachment
from analyses.reports.documents import CHECKLISTS, FORMATS, Style
from analyses.services.reports import (
    MOST_ANALYSES,
    StudyReportChoice,
    report_analysis,
    report_study,
)
from stats_engine import validated

STYLE = [
    OpenApiParameter("format", enum=list(FORMATS), default="docx", description="Word or PDF."),
    OpenApiParameter(
        "checklist", enum=list(CHECKLISTS), default="stard", description="STARD 2015 or TRIPOD+AI."
    ),
]
ANALYSES = OpenApiParameter(
    "analyses",
    {"type": "array", "items": {"type": "string", "format": "uuid"}, "minItems": 1},
    style="form",
    explode=False,
    description=f"Up to {MOST_ANALYSES}, in the order wanted. By default all that succeeded and "
    "are no reproductions, oldest first.",
)
FILES = {(200, each.media_type): OpenApiTypes.BINARY for each in FORMATS.values()}


class Reports(Downloads):
    """A document for a manuscript's authors. Each download goes on the audit trail."""

    @extend_schema(summary="Download the report of an analysis", parameters=STYLE, responses=FILES)
    def of_analysis(self, request: Request, id: UUID) -> HttpResponse:
        analysis, choice = self.get_object(), validated(Style, request.query_params.dict())
        return attachment(report_analysis(actor=self.actor, analysis=analysis, choice=choice))

    @extend_schema(
        summary="Download the report of a study", parameters=[*STYLE, ANALYSES], responses=FILES
    )
    def of_study(self, request: Request, **address: UUID) -> HttpResponse:
        study, query = self.get_study(), request.query_params
        ids = [pk for some in query.getlist("analyses") for pk in some.split(",")]
        choice = validated(StudyReportChoice, query.dict() | {"analyses": ids or None})
        return attachment(report_study(actor=self.actor, study=study, choice=choice))
