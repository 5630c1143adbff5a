from collections.abc import Mapping, Sequence
from typing import Any
from uuid import UUID

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiExample, OpenApiParameter, extend_schema
from pydantic import Field
from pydantic_core import to_json
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

import stats_engine
from analyses.api.analysis_serializers import (
    AnalysisFilter,
    AnalysisSerializer,
    AnalysisSummarySerializer,
    summary,
    summary_values,
)
from analyses.api.jobs import WAIT, JobResource
from analyses.api.openapi import IDEMPOTENCY_KEY, component, json_body, page_of
from analyses.models import Analysis, Status, Study
from analyses.services.admission import refusing_at
from analyses.services.analyses import (
    AnalysisDetails,
    Submission,
    batch_ids,
    cancel_analysis,
    edit_analysis,
    fetch_answer,
    reproduce_analysis,
    submit_analyses,
)
from analyses.services.comparisons import differences_from_original
from analyses.services.finding import find_analyses
from stats_engine.errors import unknown

SUBMISSION_KEYS = [*stats_engine.Spec.model_fields, "dataset", *AnalysisDetails.model_fields]
MOST_SPECS = 1000
SPECS = {"type": "array", "items": component("Submission"), "minItems": 1, "maxItems": MOST_SPECS}
BATCH = {
    "type": "object",
    "properties": {"specs": SPECS},
    "required": ["specs"],
    "additionalProperties": False,
}

PRINTED_ID = OpenApiParameter(
    "printed",
    str,
    OpenApiParameter.PATH,
    description="The id as it is printed, or at least its first eight characters.",
    examples=[OpenApiExample("Whole", "3f2a9c1e-7b40-4d6a-9e55-0c8d2b71a6f3")],
)

DEMO_COMPARISON = {
    "method": "compare",
    "reference": {"column": "diagnosis", "positive": "malignant"},
    "markers": ["mean_radius", "mean_texture"],
    "options": {"test": "bootstrap", "replicates": 10000},
}


class DatasetChoice(stats_engine.Frozen):
    dataset: UUID | None


class Batch(stats_engine.Frozen):
    specs: list[dict[str, Any]] = Field(min_length=1, max_length=MOST_SPECS)


@extend_schema(tags=["analyses"])
class Analyses(JobResource[Analysis]):
    """An analysis freezes a spec and a dataset version, and runs on a worker."""

    queryset = Analysis.objects.select_related("created_by", "original", "rerun")
    filterset_class = AnalysisFilter

    def get_serializer_class(self) -> type[AnalysisSummarySerializer]:
        return AnalysisSummarySerializer if self.action in ("list", "batch") else AnalysisSerializer

    @extend_schema(summary="List a study's analyses, without their results")
    def list(self, request: Request, **address: UUID) -> HttpResponse:  # type: ignore[override]
        rows = summary_values(self.filter_queryset(self.get_queryset()))
        page = self.paginate_queryset(rows) or []
        reply = self.get_paginated_response([summary(values) for values in page])
        # DRF's renderer calls back into Python for each id and time.
        return HttpResponse(to_json(reply.data), content_type="application/json")

    @extend_schema(
        summary="Submit an analysis",
        parameters=[WAIT],
        request=json_body(component("Submission")),
        examples=[OpenApiExample("On the demo study", DEMO_COMPARISON, request_only=True)],
    )
    def create(self, request: Request, **address: UUID) -> Response:
        study, patience = self.get_study(), self.patience()
        analysis = self._submit(study, [_submission(self.data)])
        return self.show(self.awaited(analysis, patience), status.HTTP_201_CREATED)

    @extend_schema(
        summary="Submit many analyses, all or none",
        parameters=[IDEMPOTENCY_KEY],
        request=json_body(BATCH),
        responses={201: page_of(component("AnalysisSummary"))},
        examples=[
            OpenApiExample("On the demo study", {"specs": [DEMO_COMPARISON]}, request_only=True)
        ],
    )
    def batch(self, request: Request, **address: UUID) -> Response:
        study, specs = self.get_study(), self.body(Batch).specs
        submissions = [_submission(spec, f"specs.{place}") for place, spec in enumerate(specs)]
        ids = batch_ids(self._submit(study, submissions).pk, len(specs))
        analyses = self.queryset.visible_to(self.actor).in_bulk(ids)
        shown = self.get_serializer([analyses[pk] for pk in ids], many=True).data
        return Response({"results": shown, "next": None}, status.HTTP_201_CREATED)

    @extend_schema(summary="Get an analysis, with its result and provenance", parameters=[WAIT])
    def retrieve(self, request: Request, id: UUID) -> Response:
        return self.show(self.awaited(self.get_object(), self.patience()))

    @extend_schema(
        summary="Find an analysis in any of your studies, by the id that a figure bears",
        parameters=[PRINTED_ID],
        responses={200: page_of(component("AnalysisSummary"))},
    )
    def by_printed_id(self, request: Request, printed: str) -> Response:
        found = find_analyses(actor=self.actor, printed=printed)
        return Response({"results": AnalysisSummarySerializer(found, many=True).data, "next": None})

    @extend_schema(summary="Edit an analysis's title, notes or purpose", request=AnalysisDetails)
    def partial_update(self, request: Request, id: UUID) -> Response:
        analysis = self.get_object()
        edit_analysis(actor=self.actor, analysis=analysis, changes=self.body(AnalysisDetails))
        return self.show(self.get_object())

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
        answer = fetch_answer(actor=self.actor, analysis=analysis)
        return Response(stats_engine.present(answer).model_dump(mode="json"))

    def show(self, row: Analysis, code: int = status.HTTP_200_OK) -> Response:
        """A result in the reply to its own submission needs no second entry in the trail."""
        context = dict(self.get_serializer_context())
        if row.status == Status.SUCCEEDED:
            is_new = code == status.HTTP_201_CREATED
            answer = row.read_answer() if is_new else fetch_answer(actor=self.actor, analysis=row)
            differences = differences_from_original(row, answer)
            context["answer"] = answer | {"differences": differences and differences.model_dump()}
        elif row.status == Status.ERASED:
            context["answer"] = row.read_answer()
        return Response(AnalysisSerializer(row, context=context).data, code)

    def _submit(self, study: Study, submissions: Sequence[Submission]) -> Analysis:
        return self.make(
            lambda receipt: submit_analyses(
                actor=self.actor, study=study, submissions=submissions, receipt=receipt
            )
        )


def _submission(given: Mapping[str, Any], at: str = "") -> Submission:
    spec = dict(given)
    with refusing_at(at):
        for key in spec:
            if key not in SUBMISSION_KEYS:
                raise stats_engine.InputError(unknown("key", key, SUBMISSION_KEYS))
        choice = stats_engine.validated(DatasetChoice, {"dataset": spec.pop("dataset", None)})
    details = {key: spec.pop(key, None) for key in AnalysisDetails.model_fields}
    said = {key: value for key, value in details.items() if value is not None}
    return Submission(spec, choice.dataset, at, **said)
