from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.resource import OwnersResource
from analyses.api.serializers import RECORD, OwnedSerializer
from analyses.models import Invitation, Receipt
from analyses.services.invitations import NewInvitation, invite, revoke_invitation


class InvitationSerializer(OwnedSerializer):
    email = serializers.CharField(allow_blank=True)
    status = serializers.ChoiceField(Invitation.Status.choices)
    accepted_by = serializers.SlugRelatedField[Any]("username", read_only=True, allow_null=True)

    class Meta:
        model = Invitation
        fields = [
            *["id", "group", "role", "email", "status", *RECORD],
            *["expires_at", "revoked_at", "accepted_by", "accepted_at"],
        ]


class IssuedInvitationSerializer(InvitationSerializer):
    link = serializers.CharField(
        allow_null=True, help_text="Shown only once: null when an Idempotency-Key is repeated."
    )

    class Meta(InvitationSerializer.Meta):
        fields = [*InvitationSerializer.Meta.fields, "link"]


@extend_schema(tags=["invitations"])
@extend_schema_view(
    list=extend_schema(summary="List a group's invitations"),
    retrieve=extend_schema(summary="Get an invitation, without its link"),
)
class Invitations(OwnersResource[Invitation]):
    """An invitation's link lets one person into the group, with or without an account."""

    queryset = Invitation.objects.select_related("created_by", "accepted_by")
    serializer_class = InvitationSerializer
    filterset_fields = ["role"]

    @extend_schema(
        summary="Invite somebody, and get the link to pass on",
        request=NewInvitation,
        responses={201: IssuedInvitationSerializer},
    )
    def create(self, request: Request, **address: UUID) -> Response:
        group, details = self.get_group(), self.body(NewInvitation)

        def issue(receipt: Receipt | None) -> tuple[Invitation, str]:
            issued = invite(actor=self.actor, group=group, details=details, receipt=receipt)
            return issued.invitation, request.build_absolute_uri(issued.path)

        return self.created_with_secret("link", issue)

    @extend_schema(summary="Revoke an invitation", request=None)
    def revoke(self, request: Request, id: UUID) -> Response:
        revoke_invitation(actor=self.actor, invitation=self.get_object())
        return self.show(self.get_object())
