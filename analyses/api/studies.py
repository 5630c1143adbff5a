from uuid import UUID

from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.request import Request
from rest_framework.response import Response

from analyses.api.filters import StudyFilter
from analyses.api.resource import Resource
from analyses.api.serializers import StudySerializer
from analyses.models import Study
from analyses.services.studies import NewStudy, StudyChanges, create_study, edit_study


@extend_schema(tags=["studies"])
@extend_schema_view(
    list=extend_schema(summary="List your groups' studies"),
    retrieve=extend_schema(summary="Get a study"),
)
class Studies(Resource[Study]):
    """A study holds dataset versions, markers, reference standards and analyses."""

    queryset = Study.objects.select_related("created_by")
    serializer_class = StudySerializer
    filterset_class = StudyFilter

    @extend_schema(summary="Create a study", request=NewStudy)
    def create(self, request: Request) -> Response:
        details = self.body(NewStudy)
        return self.created(
            lambda receipt: create_study(actor=self.actor, details=details, receipt=receipt)
        )

    @extend_schema(summary="Edit a study", request=StudyChanges)
    def partial_update(self, request: Request, id: UUID) -> Response:
        edit_study(actor=self.actor, study=self.get_object(), changes=self.body(StudyChanges))
        return self.show(self.get_object())
