from typing import Any
from uuid import UUID

from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.openapi import component
from analyses.api.resource import Resource
from analyses.api.serializers import OBJECT, RECORD, OwnedSerializer, json_field
from analyses.models import Pull, Source
from analyses.services.sources import keys, managing
from analyses.services.sources.details import SourceDetails, request_of


class SourceSerializer(OwnedSerializer):
    details = json_field(component("SourceDetails"))
    runs_as = serializers.CharField(source="runs_as.username")
    jwks = json_field(OBJECT | {"description": "The public keys. The first is in use."})
    scope = serializers.SerializerMethodField(help_text="Null while it could not pull.")

    class Meta:
        model = Source
        fields = [
            *["id", "study", "details", "scope", "jwks"],
            *["paused", "next_pull_at", "runs_as", *RECORD],
        ]

    def get_scope(self, source: Source) -> str | None:
        plan, _ = request_of(source)
        return plan.scopes() if plan else None


class IssueCountSerializer(serializers.Serializer[Any]):
    severity = serializers.CharField()
    code = serializers.CharField()
    count = serializers.IntegerField()


class PullSerializer(OwnedSerializer):
    issues = IssueCountSerializer(many=True)
    dataset = serializers.UUIDField(source="dataset_id", allow_null=True)

    class Meta:
        model = Pull
        fields = [
            *["id", "study", "status", "reason", "error_code", "issues", "due_at"],
            *["transaction_time", "resources", "bytes", "dataset", *RECORD, "finished_at"],
        ]


class PullFilter(filters.FilterSet):  # type: ignore[misc]  # django-filter has no types
    status = filters.ChoiceFilter(choices=Pull.Status.choices)


@extend_schema(tags=["pulling"])
class Sources(Resource[Source]):
    """The FHIR server that a study's data are pulled from. The owners manage it."""

    queryset = Source.objects.all()
    serializer_class = SourceSerializer

    def get_object(self) -> Source:
        return managing.source_of(self.get_study())

    @extend_schema(summary="Get a study's source, with the public keys to register")
    def read(self, request: Request, **address: UUID) -> Response:
        return self.show(self.get_object())

    @extend_schema(summary="Set or replace a study's source", request=SourceDetails)
    def replace(self, request: Request, **address: UUID) -> Response:
        study, details = self.get_study(), self.body(SourceDetails)
        return self.show(managing.set_source(actor=self.actor, study=study, details=details))

    @extend_schema(summary="Remove a study's source and its keys")
    def destroy(self, request: Request, **address: UUID) -> Response:
        managing.remove_source(actor=self.actor, study=self.get_study())
        return Response(status=status.HTTP_204_NO_CONTENT)

    @extend_schema(summary="Stop pulling on schedule", request=None)
    def pause(self, request: Request, **address: UUID) -> Response:
        managing.set_paused(actor=self.actor, study=self.get_study(), paused=True)
        return self.show(self.get_object())

    @extend_schema(summary="Pull on schedule again", request=None)
    def resume(self, request: Request, **address: UUID) -> Response:
        managing.set_paused(actor=self.actor, study=self.get_study(), paused=False)
        return self.show(self.get_object())

    @extend_schema(summary="Generate or supply the next signing key", request=keys.NewKey)
    def add_key(self, request: Request, **address: UUID) -> Response:
        source = self.get_object()
        keys.add_key(actor=self.actor, source=source, details=self.body(keys.NewKey))
        return self.show(source)

    @extend_schema(summary="Sign with the next key, and destroy the old one", request=None)
    def switch_key(self, request: Request, **address: UUID) -> Response:
        source = self.get_object()
        keys.switch_key(actor=self.actor, source=source)
        return self.show(source)


@extend_schema(tags=["pulling"])
@extend_schema_view(
    list=extend_schema(summary="List a study's pulls"),
    retrieve=extend_schema(summary="Get a pull"),
)
class Pulls(Resource[Pull]):
    """Each pull asks for one export, and makes at most one version."""

    queryset = Pull.objects.select_related("created_by").defer("memory")
    serializer_class = PullSerializer
    filterset_class = PullFilter

    @extend_schema(summary="Pull now, or get the pull that is under way", request=None)
    def create(self, request: Request, **address: UUID) -> Response:
        study = self.get_study()
        return self.created(
            lambda receipt: managing.pull_now(actor=self.actor, study=study, receipt=receipt),
            content="",
        )

    @extend_schema(summary="Cancel a pull", request=None)
    def cancel(self, request: Request, id: UUID) -> Response:
        managing.cancel_pull(actor=self.actor, pull=self.get_object())
        return self.show(self.get_object())
