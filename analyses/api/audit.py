from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponse
from django_filters import rest_framework as filters
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request

from analyses.api.filters import StrictBackend
from analyses.api.resource import OwnersResource
from analyses.api.serializers import OBJECT, RECORD, OwnedSerializer, json_field
from analyses.attachments import attachment
from analyses.models import AuditEntry
from analyses.services import audit, audit_wording
from analyses.services.audit_export import download_trail
from stats_engine import validated

MOMENT = "A date, or a time in ISO 8601; UTC unless it says otherwise."


@extend_schema_field(OpenApiTypes.STR)
class MomentFilter(filters.IsoDateTimeFilter):  # type: ignore[misc]  # django-filter has no types
    """Described as text, since OpenAPI's "date-time" would rule out a plain date."""


class AuditQuery(filters.FilterSet):  # type: ignore[misc]
    study = filters.UUIDFilter()
    user = filters.CharFilter(help_text="A user name.")
    token = filters.UUIDFilter(help_text="The id of the token that was used.")
    action = filters.CharFilter(help_text="Such as dataset.erased.")
    since = MomentFilter(help_text=f"The first moment. {MOMENT}")
    until = MomentFilter(help_text=f"The first moment that is left out. {MOMENT}")

    def chosen(self) -> audit.AuditFilter:
        given = {key: value for key, value in self.form.cleaned_data.items() if value}
        return validated(audit.AuditFilter, given)

    def filter_queryset(self, queryset: QuerySet[AuditEntry]) -> QuerySet[AuditEntry]:
        return audit.narrowed(queryset, self.chosen())


class AuditEntrySerializer(OwnedSerializer):
    created_by = serializers.CharField(
        source="created_by.username", allow_null=True, help_text="Null for the operator."
    )
    token_name = serializers.CharField(source="token.name", allow_null=True)
    description = serializers.SerializerMethodField()
    details = json_field(OBJECT)

    class Meta:
        model = AuditEntry
        fields = [
            *["id", *RECORD, "action", "description", "group", "study"],
            *["target_id", "target_name", "details", "token", "token_name"],
        ]

    def get_description(self, entry: AuditEntry) -> str:
        return audit_wording.sentence(entry)


@extend_schema(tags=["audit trail"])
@extend_schema_view(list=extend_schema(summary="List who did and downloaded what in a group"))
class AuditTrail(OwnersResource[AuditEntry]):
    """Only a group's owners read its trail, and nobody can change it."""

    queryset = AuditEntry.objects.select_related("created_by", "token")
    serializer_class = AuditEntrySerializer
    filterset_class = AuditQuery


class AuditFile(AuditTrail):
    """The download goes on the trail itself."""

    pagination_class = None

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """`Accept: text/csv` is no reason to refuse."""
        return super().perform_content_negotiation(request, force=True)

    @extend_schema(
        summary="Download the trail as CSV",
        filters=True,
        responses={(200, "text/csv"): OpenApiTypes.BINARY},
    )
    def download(self, request: Request, **address: UUID) -> HttpResponse:
        group = self.get_group()
        only = StrictBackend().checked(request, self.queryset, self).chosen()
        return attachment(download_trail(actor=self.actor, group=group, only=only))
