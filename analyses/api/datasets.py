from contextlib import closing
from typing import Annotated
from uuid import UUID

from drf_spectacular.utils import (
    OpenApiExample,
    OpenApiParameter,
    extend_schema,
    extend_schema_view,
)
from pydantic import Field, NonNegativeInt, PositiveInt
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param

from analyses.api.filters import DatasetFilter
from analyses.api.jobs import WAIT, JobResource
from analyses.api.openapi import (
    TEXT,
    JSONSchema,
    at_least,
    closed_object,
    component,
    nullable,
    page_of,
)
from analyses.api.serializers import DatasetSerializer, DatasetSummarySerializer
from analyses.api.uploads import NO_FILE, FormParser, RowsParser
from analyses.models import Dataset, Receipt, Role, Study
from analyses.models.base import OwnedQuerySet
from analyses.services.datasets import hand_out_summaries, with_data
from analyses.services.imports import Delivery, cancel_import, import_dataset, inspect_files
from analyses.services.monitors.alerts import reporting_refusal
from analyses.services.roles import require_role
from stats_engine import Frozen, InputError, validated
from stats_engine.labels import ColumnNames

MOST_SUMMARIES = 1000

NOTHING_ADDED = {
    "code": "nothing_added",
    "message": (
        "These rows had been sent before, so they were not added again. If they are new rows that"
        " happen to equal earlier ones, send them with an Idempotency-Key of their own."
    ),
}
APPEND = {
    "type": "boolean",
    "default": False,
    "description": "Add the rows to the newest version's.",
}
AS_OF = TEXT | {"format": "date", "description": "In place of the recipe's own."}
FILES: JSONSchema = {
    "file": {"type": "array", "items": {"type": "string", "format": "binary"}},
    "recipe": TEXT | {"description": "JSON, or a recipe's name.", "examples": ["{}"]},
}
ROWS: JSONSchema = {
    "rows": {"type": "array", "items": {"type": "object"}},
    "recipe": nullable({"anyOf": [component("Recipe"), TEXT]}),
}
TWO_ROWS = OpenApiExample(
    "Two rows",
    {"rows": [{"outcome": "poor", "score": 9}, {"outcome": "good", "score": 2}]},
    media_type=RowsParser.media_type,
    request_only=True,
)


def bodies(**more: object) -> dict[str, object]:
    return {
        parser.media_type: closed_object(fields | more, needed)
        for parser, fields, needed in [(FormParser, FILES, "file"), (RowsParser, ROWS, "rows")]
    }


class SummaryQuery(Frozen):
    column: Annotated[list[str], Field(max_length=MOST_SUMMARIES)]
    offset: NonNegativeInt = 0
    limit: PositiveInt = 200


@extend_schema(tags=["datasets"])
@extend_schema_view(list=extend_schema(summary="List a study's versions, and its other uploads"))
class Datasets(JobResource[Dataset]):
    """Each upload becomes a new version, which never changes."""

    queryset = Dataset.objects.select_related("created_by", "erased_by")
    parser_classes = [FormParser, RowsParser]
    filterset_class = DatasetFilter

    def get_queryset(self) -> OwnedQuerySet[Dataset]:
        return (
            super().get_queryset().filter(same_as=None).defer("files", "recipe", "report", "traits")
        )

    def get_serializer_class(self) -> type[DatasetSummarySerializer]:
        return DatasetSummarySerializer if self.action == "list" else DatasetSerializer

    def show(self, row: Dataset, code: int = status.HTTP_200_OK) -> Response:
        if row.same_as:
            return self._show_repeated(row.same_as, appended=row.append)
        return super().show(row, code)

    @extend_schema(
        summary="Upload files or rows",
        parameters=[WAIT],
        request=bodies(append=APPEND, as_of=AS_OF),
        examples=[TWO_ROWS],
        responses={201: DatasetSerializer, 200: DatasetSerializer},
    )
    def create(self, request: Request, **address: UUID) -> Response:
        study, patience = self.get_study(), self.patience()
        delivery, is_new = self._delivery(study), True

        def create(receipt: Receipt | None) -> Dataset:
            nonlocal is_new
            with reporting_refusal(self.actor, study):
                dataset, is_new = import_dataset(
                    actor=self.actor, study=study, delivery=delivery, receipt=receipt
                )
            return dataset

        with closing(delivery.spool):
            content = [delivery.spool.files, delivery.recipe]
            content += [str(delivery.as_of)] if delivery.as_of else []
            dataset = self.make(create, [*content, "append"] if delivery.append else content)
        dataset = self.awaited(dataset, patience)
        if is_new:
            return self.show(dataset, status.HTTP_201_CREATED)
        return self._show_repeated(dataset.meant, appended=delivery.append)

    @extend_schema(summary="Get a dataset version, with its import report", parameters=[WAIT])
    def retrieve(self, request: Request, id: UUID) -> Response:
        return self.show(self.awaited(self.get_object(), self.patience()))

    @extend_schema(summary="Cancel an import", request=None)
    def cancel(self, request: Request, id: UUID) -> Response:
        cancel_import(actor=self.actor, dataset=self.get_object())
        return self.show(self.get_object())

    @extend_schema(
        summary="Summarise a version's columns",
        parameters=[
            OpenApiParameter("column", str, many=True, description="Only these columns."),
            OpenApiParameter("offset", at_least(0), description="How many columns to skip."),
            OpenApiParameter("limit", at_least(1), description=f"At most {MOST_SUMMARIES}."),
        ],
        responses={200: page_of(component("ColumnSummary"))},
    )
    def summary(self, request: Request, id: UUID) -> Response:
        dataset, given = with_data(self.get_object().meant), request.query_params
        query = validated(SummaryQuery, given.dict() | {"column": given.getlist("column")})
        names = dataset.columns
        if query.column:
            names = list(dict.fromkeys(map(ColumnNames(names).find, query.column)))
        end = query.offset + min(query.limit, MOST_SUMMARIES)
        wanted = names[query.offset : end]
        summaries = hand_out_summaries(actor=self.actor, dataset=dataset, names=wanted)
        link = replace_query_param(request.build_absolute_uri(), "offset", end)
        results = [summary.model_dump(mode="json") for summary in summaries]
        return Response({"results": results, "next": link if end < len(names) else None})

    @extend_schema(
        summary="List the tables, codes and units in files, and store nothing",
        request=bodies(),
        examples=[TWO_ROWS],
        responses={200: component("Inventory")},
    )
    def inventory(self, request: Request, **address: UUID) -> Response:
        study = self.get_study()
        delivery = self._delivery(study)
        with closing(delivery.spool):
            inventory = inspect_files(actor=self.actor, study=study, delivery=delivery)
        return Response(inventory.model_dump(mode="json"))

    def _show_repeated(self, earlier: Dataset, *, appended: bool) -> Response:
        reply = super().show(earlier)
        if appended:
            reply.data["warnings"] = [NOTHING_ADDED, *earlier.warnings]
        return reply

    def _delivery(self, study: Study) -> Delivery:
        require_role(self.actor, study.group_id, Role.ANALYST)  # before gigabytes are spooled
        delivery: object = self.request.data
        if not isinstance(delivery, Delivery):  # the body is empty
            raise InputError(NO_FILE)
        return delivery
