"""How objects look in replies. Request bodies are the services' pydantic models."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from analyses.api.openapi import SHOWN_TRAITS, component, nullable
from analyses.importing import Traits
from analyses.models import Dataset, Definition, Membership, ResearchGroup, Study
from analyses.services.definitions import details_of

RECORD = ["created_by", "created_at"]
OBJECT = {"type": "object"}
WARNINGS = {"type": "array", "items": component("Caution")}


def json_field(schema: dict[str, Any]) -> serializers.ReadOnlyField:
    """A value that is served as it is stored, and that `schema` describes."""

    @extend_schema_field(schema)
    class Described(serializers.ReadOnlyField):
        pass

    return Described()


class OwnedSerializer(serializers.ModelSerializer[Any]):
    created_by = serializers.CharField(source="created_by.username")

    def get_fields(self) -> dict[str, Any]:
        """A reply has every field, even one that the model has a default for."""
        fields = super().get_fields()
        for field in fields.values():
            field.required = not field.read_only  # the schema requires read-only ones anyway
        return fields


class ResearchGroupSerializer(OwnedSerializer):
    class Meta:
        model = ResearchGroup
        fields = ["id", "name", *RECORD]


class MemberSerializer(OwnedSerializer):
    user = serializers.CharField(source="user.username")
    is_service = serializers.BooleanField(source="user.is_service")
    is_active = serializers.BooleanField(source="user.is_active")

    class Meta:
        model = Membership
        fields = ["id", "group", "user", "role", "is_service", "is_active", *RECORD]


class StudySerializer(OwnedSerializer):
    class Meta:
        model = Study
        fields = ["id", "group", "name", "description", *RECORD]


class DefinitionSerializer(serializers.Serializer[Definition]):
    id = serializers.UUIDField()
    study = serializers.UUIDField(source="study_id")
    created_by = serializers.CharField(source="created_by.username")
    created_at = serializers.DateTimeField()
    updated_at = serializers.DateTimeField()

    def to_representation(self, instance: Definition) -> dict[str, Any]:
        return super().to_representation(instance) | details_of(instance)


class StudyMarkerSerializer(DefinitionSerializer):
    """A marker that a study has named."""


class StudyReferenceSerializer(DefinitionSerializer):
    """A reference standard that a study has named."""


class StudyRecipeSerializer(DefinitionSerializer):
    """A recipe that a study has named."""


class DatasetSummarySerializer(OwnedSerializer):
    columns = serializers.ListField(child=serializers.CharField())
    error = json_field(nullable(component("Error")))
    erased_by = serializers.SlugRelatedField[Any]("username", read_only=True, allow_null=True)

    class Meta:
        model = Dataset
        fields = [
            *["id", "study", "version", "status", "progress", "error", "extends"],
            *["sha256", "rows", "columns", *RECORD, "finished_at", "erased_by", "erased_at"],
        ]


class SourceFileSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    bytes = serializers.IntegerField()
    sha256 = serializers.CharField()


class DatasetSerializer(DatasetSummarySerializer):
    files = SourceFileSerializer(many=True)
    recipe = json_field(nullable(component("Recipe")))
    warnings = json_field(WARNINGS)
    report = json_field(OBJECT)
    origin = json_field(nullable(OBJECT))

    class Meta(DatasetSummarySerializer.Meta):
        fields = [
            *DatasetSummarySerializer.Meta.fields,
            "warnings",
            "files",
            "recipe",
            "report",
            "origin",
        ]

    def to_representation(self, instance: Dataset) -> dict[str, Any]:
        traits = Traits.model_validate(instance.traits)
        shown = traits.model_dump(mode="json", include=set(SHOWN_TRAITS))
        return super().to_representation(instance) | shown
