"""What all views of pages share: who asks, the rows that they may reach, and a study's frame."""

from typing import Any, TypeVar, cast
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analyses.models import Owned, Role, Study, User
from analyses.models.base import OwnedQuerySet
from analyses.services.errors import Missing
from analyses.services.roles import role_in

Row = TypeVar("Row", bound=Owned)


def actor(request: HttpRequest) -> User:
    return cast(User, request.user)  # LoginRequiredMiddleware has let nobody else in


def find(request: HttpRequest, rows: OwnedQuerySet[Row], pk: UUID) -> Row:
    try:
        return rows.visible_to(actor(request)).get(pk=pk)
    except rows.model.DoesNotExist:
        raise Missing(f"Your groups have no such {rows.model._meta.verbose_name}.") from None


def find_study(request: HttpRequest, pk: UUID) -> Study:
    return find(request, Study.objects.select_related("group"), pk)


def study_page(
    request: HttpRequest, study: Study, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    """A page that extends `web/study_frame.html`."""
    role = role_in(actor(request), study.group_id)
    frame = {"study": study, "may_edit": role.includes(Role.ANALYST), "owns": role == Role.OWNER}
    return render(request, template, frame | context, status=status)
