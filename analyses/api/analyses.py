from uuid import UUID

from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

import stats_engine
from analyses.api.filters import AnalysisFilter
from analyses.api.jobs import WAIT, JobResource
from analyses.api.openapi import component, json_body
from analyses.api.serializers import AnalysisSerializer, AnalysisSummarySerializer
from analyses.models import Analysis, Status
from analyses.services.analyses import cancel_analysis, reproduce_analysis, submit_analysis
from analyses.services.errors import Conflict
from stats_engine.errors import unknown

SUBMISSION_KEYS = [*stats_engine.Spec.model_fields, "dataset"]

DEMO_COMPARISON = {
    "method": "compare",
    "reference": {"column": "diagnosis", "positive": "malignant"},
    "markers": ["mean_radius", "mean_texture"],
    "options": {"test": "bootstrap", "replicates": 10000},
}


class DatasetChoice(stats_engine.Frozen):
    dataset: UUID | None


@extend_schema(tags=["analyses"])
@extend_schema_view(list=extend_schema(summary="List a study's analyses, without their results"))
class Analyses(JobResource[Analysis]):
    """An analysis freezes a spec and a dataset version, and runs on a worker."""

    queryset = Analysis.objects.select_related("created_by", "original")
    filterset_class = AnalysisFilter

    def get_serializer_class(self) -> type[AnalysisSummarySerializer]:
        return AnalysisSummarySerializer if self.action == "list" else AnalysisSerializer

    @extend_schema(
        summary="Submit an analysis",
        parameters=[WAIT],
        request=json_body(component("Submission")),
        examples=[OpenApiExample("On the demo study", DEMO_COMPARISON, request_only=True)],
    )
    def create(self, request: Request, **address: UUID) -> Response:
        study, patience = self.get_study(), self.patience()
        spec = dict(self.data)
        for key in spec:
            if key not in SUBMISSION_KEYS:
                raise stats_engine.InputError(unknown("key", key, SUBMISSION_KEYS))
        choice = stats_engine.validated(DatasetChoice, {"dataset": spec.pop("dataset", None)})
        analysis = self.make(
            lambda receipt: submit_analysis(
                actor=self.actor, study=study, spec=spec, dataset_id=choice.dataset, receipt=receipt
            )
        )
        return self.show(self.awaited(analysis, patience), status.HTTP_201_CREATED)

    @extend_schema(summary="Get an analysis, with its result and provenance", parameters=[WAIT])
    def retrieve(self, request: Request, id: UUID) -> Response:
        return self.show(self.awaited(self.get_object(), self.patience()))

    @extend_schema(summary="Cancel an analysis", request=None)
    def cancel(self, request: Request, id: UUID) -> Response:
        cancel_analysis(actor=self.actor, analysis=self.get_object())
        return self.show(self.get_object())

    @extend_schema(
        summary="Run an analysis again, and compare the results",
        parameters=[WAIT],
        request=None,
        responses={201: AnalysisSerializer},
    )
    def reproduce(self, request: Request, id: UUID) -> Response:
        original, patience = self.get_object(), self.patience()
        analysis = self.make(
            lambda receipt: reproduce_analysis(
                actor=self.actor, original=original, receipt=receipt
            ),
            content={},
        )
        return self.show(self.awaited(analysis, patience), status.HTTP_201_CREATED)

    @extend_schema(
        summary="Get a result as a headline, tables, charts and a methods paragraph",
        parameters=[WAIT],
        responses={200: component("Presentation")},
    )
    def presentation(self, request: Request, id: UUID) -> Response:
        analysis = self.awaited(self.get_object(), self.patience())
        if analysis.status != Status.SUCCEEDED:
            raise Conflict(f"There is no result to present: this analysis is {analysis.status}.")
        return Response(stats_engine.present(analysis.read_answer()).model_dump(mode="json"))
