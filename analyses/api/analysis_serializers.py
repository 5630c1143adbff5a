"""How an analysis looks in a reply, and the query parameters that narrow a list of them."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from rest_framework import serializers

from analyses.api.openapi import component, nullable
from analyses.api.serializers import RECORD, WARNINGS, OwnedSerializer, json_field
from analyses.models import Analysis, Purpose, Status
from analyses.models.analyses import LONGEST_SEARCH, matching

NO_ANSWER = dict.fromkeys(["result", "warnings", "provenance"])


class ReproductionSerializer(serializers.Serializer[Analysis]):
    analysis = serializers.UUIDField(source="original_id")
    identical = serializers.BooleanField(source="is_identical", allow_null=True)

    def get_attribute(self, instance: Analysis) -> Analysis | None:
        return instance if instance.original_id else None


class AnalysisSummarySerializer(OwnedSerializer):
    spec = json_field(component("Spec"))
    error = json_field(nullable(component("Error")))
    reproduces = ReproductionSerializer(allow_null=True)

    class Meta:
        model = Analysis
        fields = [
            *["id", "study", "dataset", "method", "status", "progress", "error", "reproduces"],
            *[*RECORD, "started_at", "finished_at", "spec"],
            *["estimated_seconds", "estimated_bytes"],
            *["title", "notes", "purpose", "purpose_changed_at"],
        ]


class AnalysisSerializer(AnalysisSummarySerializer):
    result = json_field(nullable(component("AnyResult")))
    warnings = json_field(nullable(WARNINGS))
    provenance = json_field(nullable(component("Provenance")))

    class Meta(AnalysisSummarySerializer.Meta):
        fields = [*AnalysisSummarySerializer.Meta.fields, "result", "warnings", "provenance"]

    def to_representation(self, instance: Analysis) -> dict[str, Any]:
        answer: dict[str, Any] = self.context.get("answer", NO_ANSWER)
        return super().to_representation(instance) | answer


class AnalysisFilter(filters.FilterSet):  # type: ignore[misc]
    status = filters.ChoiceFilter(choices=Status.choices)
    method = filters.CharFilter()
    dataset = filters.UUIDFilter()
    reproduces = filters.UUIDFilter(field_name="original")
    created_by = filters.CharFilter(field_name="created_by__username")
    purpose = filters.ChoiceFilter(choices=Purpose.choices)
    search = filters.CharFilter(
        method="narrow",
        max_length=LONGEST_SEARCH,
        help_text="Words that must all be in the title, notes, markers or method.",
    )

    def narrow(self, rows: QuerySet[Analysis], name: str, words: str) -> QuerySet[Analysis]:
        return rows.filter(matching(words))
