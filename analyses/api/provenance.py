"""Across versions: reruns, the difference of two tables, and what an erasure would leave."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.openapi import component, nullable, page_of
from analyses.api.resource import Resource
from analyses.api.serializers import RECORD, DatasetSerializer, OwnedSerializer, json_field
from analyses.models import Dataset, Rerun
from analyses.models.base import OwnedQuerySet
from analyses.services.comparisons import compare_versions, reruns_on, results_beside
from analyses.services.datasets import find_version, version_before
from analyses.services.erasing import ErasureChoice, erase_dataset, traces_of
from analyses.services.reruns import RerunChoice, rerun_analyses
from stats_engine import Frozen, validated


class RerunSerializer(OwnedSerializer):
    status = serializers.CharField(help_text="That of the new analysis, or `refused`.")
    old_dataset = serializers.UUIDField(source="old.dataset_id", allow_null=True)
    title = serializers.CharField(source="old.shown_title")
    comparison = json_field(nullable(component("Beside")))

    class Meta:
        model = Rerun
        fields = [
            *["id", "title", "old_dataset", "dataset", "old", "new", "status", "refusal"],
            *[*RECORD, "comparison"],
        ]

    def to_representation(self, instance: Rerun) -> dict[str, Any]:
        found = self.context.get("comparisons", {}).get(instance.pk)
        return super().to_representation(instance) | {"comparison": found and found.model_dump()}


class RerunFilter(filters.FilterSet):  # type: ignore[misc]
    source = filters.UUIDFilter(field_name="old__dataset")
    analysis = filters.UUIDFilter(method="either", help_text="The old one or the new.")

    def either(self, rows: QuerySet[Rerun], name: str, pk: UUID) -> QuerySet[Rerun]:
        return rows.filter(Q(old=pk) | Q(new=pk))


@extend_schema(tags=["datasets"])
class Reruns(Resource[Rerun]):
    """The analyses of other versions, run again on this one."""

    queryset = Rerun.objects.all()
    serializer_class = RerunSerializer
    filterset_class = RerunFilter

    def narrow(self, rows: OwnedQuerySet[Rerun]) -> Any:
        return reruns_on(self._version())

    @extend_schema(summary="List the reruns on a version, old beside new")
    def list(self, request: Request, **address: UUID) -> Response:
        page = self.paginate_queryset(self.filter_queryset(self.get_queryset())) or []
        found = results_beside(actor=self.actor, dataset=self._version(), reruns=page)
        shown = RerunSerializer(page, many=True, context={"comparisons": found})
        return self.get_paginated_response(shown.data)

    @extend_schema(
        summary="Rerun another version's analyses on this one; asking twice does it once",
        request=RerunChoice,
        responses={200: page_of(component("Rerun"))},
    )
    def rerun(self, request: Request, id: UUID) -> Response:
        version = self._version()
        ids = rerun_analyses(actor=self.actor, target=version, choice=self.body(RerunChoice))
        reruns = reruns_on(version).in_bulk(ids)
        shown = RerunSerializer([reruns[pk] for pk in ids], many=True)
        return Response({"results": shown.data, "next": None})

    def _version(self) -> Dataset:
        return self.find(Dataset.objects.defer("report", "recipe"), self.kwargs["id"]).meant


class DifferenceQuery(Frozen):
    source: UUID | None = None


class VersionSerializer(serializers.Serializer[Dataset]):
    id = serializers.UUIDField()
    version = serializers.IntegerField()


class TracesSerializer(serializers.Serializer[Any]):
    analyses = serializers.IntegerField(source="n_analyses")
    appended = VersionSerializer(many=True)
    appended_analyses = serializers.IntegerField(source="n_appended_analyses")
    others = VersionSerializer(many=True)


@extend_schema(tags=["datasets"])
class Versions(Resource[Dataset]):
    """A version among the others of its study."""

    queryset = Dataset.objects.defer("report", "recipe")

    @extend_schema(
        summary="Count the columns, rows and cells in which a version differs from another",
        parameters=[
            OpenApiParameter(
                "source",
                UUID,
                description="By default the version before it; for version 1, itself.",
            )
        ],
        responses={200: component("TableDifference")},
    )
    def difference(self, request: Request, id: UUID) -> Response:
        new = self.get_object().meant
        source = validated(DifferenceQuery, request.query_params.dict()).source
        old = find_version(new.study, source) if source else version_before(new) or new
        return Response(compare_versions(actor=self.actor, old=old, new=new).model_dump())

    @extend_schema(
        summary="See what else holds something of a version's patients", responses=TracesSerializer
    )
    def traces(self, request: Request, id: UUID) -> Response:
        return Response(TracesSerializer(traces_of(self.get_object().meant)).data)

    @extend_schema(
        summary="Erase a version's data, and keep its hashes and counts",
        request=ErasureChoice,
        responses=DatasetSerializer,
    )
    def erase(self, request: Request, id: UUID) -> Response:
        dataset = self.get_object().meant
        erase_dataset(actor=self.actor, dataset=dataset, choice=self.body(ErasureChoice))
        return Response(DatasetSerializer(self.find(Dataset.objects.all(), dataset.pk)).data)
