from collections.abc import Callable
from typing import Any
from uuid import UUID

from drf_spectacular.utils import OpenApiExample, extend_schema, extend_schema_view
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.filters import NameFilter
from analyses.api.openapi import component, json_body
from analyses.api.resource import Resource
from analyses.api.serializers import (
    StudyMarkerSerializer,
    StudyRecipeSerializer,
    StudyReferenceSerializer,
)
from analyses.models import Analysis, Definition, Marker, Recipe, ReferenceStandard, Role
from analyses.services.definitions import define, redefine, undefine
from analyses.services.panels import FittedPanel, save_panel
from analyses.services.roles import require_role


def documented(noun: str, body: str, example: dict[str, Any], *others: str) -> Callable[[Any], Any]:
    bodies = [component(name) for name in (f"{body}Details", *others)]
    return extend_schema_view(
        list=extend_schema(summary=f"List a study's {noun}s"),
        retrieve=extend_schema(summary=f"Get a {noun}"),
        create=extend_schema(
            summary=f"Define a {noun}",
            request=json_body({"oneOf": bodies} if others else bodies[0]),
            examples=[OpenApiExample(noun, example, request_only=True)],
        ),
        partial_update=extend_schema(
            summary=f"Edit a {noun}; what used it keeps the old one",
            request=json_body(component(f"{body}Changes")),
        ),
        destroy=extend_schema(summary=f"Delete a {noun}; what used it keeps a copy"),
    )


class Definitions(Resource[Definition]):
    filterset_class = NameFilter

    def create(self, request: Request, **address: UUID) -> Response:
        kind, study = self.queryset.model, self.get_study()
        return self.created(
            lambda receipt: define(
                kind, actor=self.actor, study=study, details=self.data, receipt=receipt
            )
        )

    def partial_update(self, request: Request, id: UUID) -> Response:
        redefine(actor=self.actor, definition=self.get_object(), changes=self.data)
        return self.show(self.get_object())

    def destroy(self, request: Request, id: UUID) -> Response:
        undefine(actor=self.actor, definition=self.get_object())
        return Response(status=status.HTTP_204_NO_CONTENT)


@extend_schema(tags=["markers"])
@documented("marker", "Marker", {"name": "area", "column": "mean_area"}, "FittedPanel")
class Markers(Definitions):
    """A marker is declared once, with its direction. Specs then give only its name."""

    queryset = Marker.objects.select_related("created_by")
    serializer_class = StudyMarkerSerializer

    def create(self, request: Request, **address: UUID) -> Response:
        if "analysis" not in self.data:
            return super().create(request, **address)
        study = self.get_study()
        require_role(self.actor, study.group_id, Role.ANALYST)
        given = self.body(FittedPanel)
        analysis = self.find(Analysis.objects.filter(study=study), given.analysis)
        return self.created(
            lambda receipt: save_panel(
                actor=self.actor, analysis=analysis, naming=given, receipt=receipt
            )
        )


@extend_schema(tags=["reference standards"])
@documented(
    "reference standard",
    "ReferenceStandard",
    {"name": "cancer", "column": "diagnosis", "positive": "malignant"},
)
class ReferenceStandards(Definitions):
    """A reference standard says which column holds the truth, and what its labels mean."""

    queryset = ReferenceStandard.objects.select_related("created_by")
    serializer_class = StudyReferenceSerializer


@extend_schema(tags=["recipes"])
@documented("recipe", "Recipe", {"name": "monthly", "subject": "patient", "missing": [-999]})
class Recipes(Definitions):
    """A recipe says how files become a table. An upload then gives only its name."""

    queryset = Recipe.objects.select_related("created_by")
    serializer_class = StudyRecipeSerializer
