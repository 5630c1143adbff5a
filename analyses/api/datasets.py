from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.filters import DatasetFilter
from analyses.api.parsers import UploadParser, json_object
from analyses.api.resource import Resource
from analyses.api.serializers import DatasetSerializer, DatasetSummarySerializer
from analyses.models import Dataset
from analyses.models.base import OwnedQuerySet
from analyses.services.datasets import SourceFile, import_dataset
from stats_engine import InputError
from stats_engine.errors import unknown

FIELDS = {
    "file": {"type": "array", "items": {"type": "string", "format": "binary"}},
    "recipe": {"type": "string", "description": "JSON: how to read the files.", "examples": ["{}"]},
}
FORM = {"type": "object", "properties": FIELDS, "required": ["file"]}


@extend_schema(tags=["datasets"])
@extend_schema_view(
    list=extend_schema(summary="List a study's dataset versions"),
    retrieve=extend_schema(summary="Get a dataset version, with its import report"),
)
class Datasets(Resource[Dataset]):
    """Each upload becomes a new version, which never changes."""

    queryset = Dataset.objects.select_related("created_by")
    parser_classes = [UploadParser]
    filterset_class = DatasetFilter

    def get_queryset(self) -> OwnedQuerySet[Dataset]:
        return super().get_queryset().defer("files", "recipe", "report", "unusable")

    def get_serializer_class(self) -> type[DatasetSummarySerializer]:
        return DatasetSummarySerializer if self.action == "list" else DatasetSerializer

    @extend_schema(summary="Upload a table", request={UploadParser.media_type: FORM})
    def create(self, request: Request, **address: UUID) -> Response:
        study = self.get_study()
        files, recipe = _read_form(request)
        return self.created(
            lambda receipt: import_dataset(
                actor=self.actor, study=study, files=files, recipe=recipe, receipt=receipt
            ),
            content=[[file.description for file in files], recipe],
        )


def _read_form(request: Request) -> tuple[list[SourceFile], dict[str, Any] | None]:
    for field in request.data:
        if field not in FIELDS:
            raise InputError(unknown("form field", field, FIELDS))
    files = [SourceFile(str(file.name), file.read()) for file in request.FILES.getlist("file")]
    if not files:
        raise InputError('Send the table as a file in the form field "file": curl -F file=@my.csv')
    attached = request.FILES.get("recipe")
    recipe = attached.read() if attached else request.POST.get("recipe")
    return files, json_object(recipe, "The recipe") if recipe else None
