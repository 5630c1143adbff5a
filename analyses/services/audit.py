"""The trail of who did and downloaded what."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils import timezone
from pydantic import AfterValidator, AwareDatetime

from analyses.models import AuditEntry, Job, Owned, ResearchGroup, Role, Study, User, writing
from analyses.models.base import NAME_LENGTH
from analyses.services.roles import require_role_to_read
from stats_engine import Frozen

ONE_VIEWING = timedelta(hours=1)
OPERATOR = None
"""The actor of what is done by a command on the server."""


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC)
    except OverflowError:
        raise ValueError("Give a time between the years 1 and 9999.") from None


Moment = Annotated[AwareDatetime, AfterValidator(_in_utc)]


class AuditFilter(Frozen):
    study: UUID | None = None
    user: str | None = None
    token: UUID | None = None
    action: str | None = None
    since: Moment | None = None
    until: Moment | None = None
    """The first moment that is left out."""


def record(actor: User | None, action: str, target: Owned, /, **details: Any) -> None:
    """Call it in the transaction that does the deed, with an action such as "marker.deleted".

    An entry outlives the erasure of a dataset. So `details` hold counts, and never a cell, a label,
    or the name of a column or of an uploaded file.
    """
    place: Any = getattr(target, "study", target)
    if isinstance(place, ResearchGroup):
        record_in(place.pk, None, actor, action, target, **details)
    else:
        study_id = place.pk if isinstance(place, Study) else None
        record_in(place.group_id, study_id, actor, action, target, **details)


def record_viewing(actor: User, action: str, target: Job) -> None:
    """One entry an hour for each reader, however often the same thing is asked for."""
    lately = AuditEntry.objects.filter(
        group=target.study.group_id,
        target_id=target.pk,
        action=action,
        created_by=actor,
        created_at__gt=timezone.now() - ONE_VIEWING,
    )
    if not lately.exists():
        record(actor, action, target)


@writing()
def record_in(
    group_id: UUID,
    study_id: UUID | None,
    actor: User | None,
    action: str,
    target: Owned | User,
    /,
    **details: Any,
) -> None:
    """For a target that no one group owns."""
    AuditEntry.objects.create(
        created_by=actor,
        token=actor.token if actor else None,
        group_id=group_id,
        study_id=study_id,
        action=action,
        target_id=target.pk,
        target_name=str(target)[:NAME_LENGTH],
        details=details,
    )


def record_in_groups_of(
    user: User, actor: User | None, action: str, target: Owned | User, /, **details: Any
) -> None:
    for group_id in user.memberships.values_list("group", flat=True):
        record_in(group_id, None, actor, action, target, **details)


def trail(*, actor: User, group: ResearchGroup, only: AuditFilter) -> QuerySet[AuditEntry]:
    """Newest first. Page through it by `created_at`, and never count it."""
    require_role_to_read(actor, group, Role.OWNER)
    entries = narrowed(group.audit_entries.all(), only)
    return entries.select_related("created_by", "study", "token").order_by("-created_at")


def narrowed(entries: QuerySet[AuditEntry], only: AuditFilter) -> QuerySet[AuditEntry]:
    if only.user:  # looked up first, since with a join PostgreSQL would read the whole trail
        entries = entries.filter(created_by__in=list(User.objects.filter(username=only.user)))
    wanted: dict[str, UUID | str | datetime | None] = {
        "study": only.study,
        "token": only.token,
        "action": only.action,
        "created_at__gte": only.since,
        "created_at__lt": only.until,
    }
    return entries.filter(**{key: value for key, value in wanted.items() if value})


def actions_in(*, actor: User, group: ResearchGroup) -> list[str]:
    """Those that the trail holds. One step along an index each, where DISTINCT would read all."""
    require_role_to_read(actor, group, Role.OWNER)
    in_order = group.audit_entries.order_by("action").values_list("action", flat=True)
    actions = [""]
    while following := in_order.filter(action__gt=actions[-1]).first():
        actions.append(following)
    return actions[1:]
