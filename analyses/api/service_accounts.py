from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.filters import NameFilter
from analyses.api.resource import OwnersResource
from analyses.api.serializers import RECORD, OwnedSerializer
from analyses.models import ServiceAccount
from analyses.services.service_accounts import (
    NewServiceAccount,
    create_service_account,
    deactivate_service_account,
)


class ServiceAccountSerializer(OwnedSerializer):
    user = serializers.CharField(source="user.username", help_text="Its name in provenance.")
    member = serializers.UUIDField(
        source="membership_id", allow_null=True, help_text="Change its role there."
    )
    role = serializers.CharField(allow_null=True, help_text="Null once it is deactivated.")

    class Meta:
        model = ServiceAccount
        fields = ["id", "group", "name", "user", "member", "role", *RECORD, "deactivated_at"]


@extend_schema(tags=["service accounts"])
@extend_schema_view(
    list=extend_schema(summary="List a group's service accounts"),
    retrieve=extend_schema(summary="Get a service account"),
)
class ServiceAccounts(OwnersResource[ServiceAccount]):
    """A service account is a program's identity in one group. The owners manage it."""

    queryset = ServiceAccount.objects.select_related("created_by", "user", "membership")
    serializer_class = ServiceAccountSerializer
    filterset_class = NameFilter

    @extend_schema(summary="Create a service account", request=NewServiceAccount)
    def create(self, request: Request, **address: UUID) -> Response:
        group, details = self.get_group(), self.body(NewServiceAccount)
        return self.created(
            lambda receipt: create_service_account(
                actor=self.actor, group=group, details=details, receipt=receipt
            )
        )

    @extend_schema(summary="Deactivate a service account, and revoke its tokens", request=None)
    def deactivate(self, request: Request, id: UUID) -> Response:
        deactivate_service_account(actor=self.actor, account=self.get_object())
        return self.show(self.get_object())
