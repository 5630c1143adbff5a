from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.filters import NameFilter
from analyses.api.resource import Resource
from analyses.api.serializers import MemberSerializer, ResearchGroupSerializer
from analyses.models import Membership, ResearchGroup
from analyses.services import groups
from analyses.services.groups import GroupDetails, NewMember, RoleChange


@extend_schema(tags=["groups"])
@extend_schema_view(
    list=extend_schema(summary="List your groups"), retrieve=extend_schema(summary="Get a group")
)
class Groups(Resource[ResearchGroup]):
    """A research group owns studies, and only its members see them."""

    queryset = ResearchGroup.objects.select_related("created_by")
    serializer_class = ResearchGroupSerializer
    filterset_class = NameFilter

    @extend_schema(summary="Create a group, with you as its owner", request=GroupDetails)
    def create(self, request: Request) -> Response:
        details = self.body(GroupDetails)
        return self.created(
            lambda receipt: groups.create_group(actor=self.actor, details=details, receipt=receipt)
        )

    @extend_schema(summary="Rename a group", request=GroupDetails)
    def partial_update(self, request: Request, id: UUID) -> Response:
        group = self.get_object()
        groups.rename_group(actor=self.actor, group=group, details=self.body(GroupDetails))
        return self.show(self.get_object())


@extend_schema(tags=["members"])
@extend_schema_view(
    list=extend_schema(summary="List a group's members"),
    retrieve=extend_schema(summary="Get a member"),
)
class Members(Resource[Membership]):
    """Viewers read and reproduce, analysts also upload and analyse, and owners manage members."""

    queryset = Membership.objects.select_related("created_by", "user")
    serializer_class = MemberSerializer
    filterset_fields = ["role"]

    @extend_schema(summary="Add a member", request=NewMember)
    def create(self, request: Request, **address: UUID) -> Response:
        group = self.get_group()
        return self.created(
            lambda receipt: groups.add_member(
                actor=self.actor, group=group, details=self.body(NewMember), receipt=receipt
            )
        )

    @extend_schema(summary="Change a member's role", request=RoleChange)
    def partial_update(self, request: Request, id: UUID) -> Response:
        membership = self.get_object()
        groups.change_role(actor=self.actor, membership=membership, role=self.body(RoleChange).role)
        return self.show(self.get_object())

    @extend_schema(summary="Remove a member, or leave a group")
    def destroy(self, request: Request, id: UUID) -> Response:
        groups.remove_member(actor=self.actor, membership=self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)
