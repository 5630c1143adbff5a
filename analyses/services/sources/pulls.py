"""A pull's row: when one begins, whose turn it is to move it on, and the lease on that turn."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from uuid import UUID

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from analyses import broker, outbound, schedules
from analyses.models import Pull, Role, Source, User, lock_study, writing
from analyses.pulling.errors import Failed
from analyses.services import audit

logger = logging.getLogger(__name__)

ADVANCE = "analyses.advance_pull"
LONGEST_BETWEEN_RENEWALS = timedelta(seconds=2)


class Dismissed(Exception):
    """The pull has been cancelled, or handed to another worker."""


def next_time(source: Source) -> datetime | None:
    details = source.details
    if source.paused or not (details["cron"] and details["client_id"]):
        return None
    return schedules.next_due(details["cron"], details["timezone"], timezone.now())


def begin(source: Source, user: User, due_at: datetime | None = None) -> Pull:
    return source.pulls.create(
        study_id=source.study_id,
        created_by=user,
        due_at=due_at,
        details=source.details,
        step_at=timezone.now(),
    )


def begin_due() -> None:
    """Times that were missed make one pull. One that comes during a pull waits for its end."""
    busy = Pull.objects.filter(finished_at=None).values("study")
    due = Source.objects.filter(next_pull_at__lte=timezone.now()).exclude(study__in=busy)
    for source_id, study_id in due.values_list("pk", "study"):
        try:
            with writing():
                lock_study(study_id)
                if source := due.filter(pk=source_id).first():
                    _begin_on_schedule(source)
        except Exception:
            logger.exception("Could not begin the pull of source %s", source_id)


def wake_workers() -> None:
    for pull_id in Pull.objects.filter(step_at__lte=timezone.now()).values_list("pk", flat=True):
        _wake(pull_id)


def hurry(pull: Pull) -> None:
    """Somebody is watching, so do not leave it for the next tick."""
    transaction.on_commit(partial(_wake, pull.pk))


def require_owner(pull: Pull) -> None:
    owners = pull.study.group.memberships.filter(role=Role.OWNER, user__is_active=True)
    if not owners.filter(user=pull.created_by).exists():
        raise Failed(
            "not_an_owner",
            f"It runs for {pull.created_by}, who is no longer an owner of the group. Another owner"
            " can take the source over by saving it.",
        )


def _wake(pull_id: UUID) -> None:
    broker.publish(ADVANCE, str(pull_id), queue=outbound.QUEUE)


def _begin_on_schedule(source: Source) -> None:
    # A clock that was set back can bring a time round again.
    if not source.pulls.filter(due_at=source.next_pull_at).exists():
        pull = begin(source, source.runs_as, source.next_pull_at)
        audit.record(source.runs_as, "pull.scheduled", pull)
    source.next_pull_at = next_time(source)
    source.save(update_fields=["next_pull_at"])


class Turn:
    """The right to move a pull on. Every write is fenced by it."""

    def __init__(self, pull: Pull) -> None:
        self.pull = pull
        self.is_lost = threading.Event()

    @classmethod
    def claim(cls, pull_id: UUID) -> "Turn | None":
        """A step counts as a setback until it says otherwise, so that a crash counts as one."""
        now = timezone.now()
        with writing():
            is_ours = Pull.objects.filter(pk=pull_id, step_at__lte=now).update(
                step_at=now + settings.LEASE, turn=F("turn") + 1, n_setbacks=F("n_setbacks") + 1
            )
            found = Pull.objects.select_related("study", "created_by")
            return cls(found.get(pk=pull_id)) if is_ours else None

    @writing()
    def save(self, **fields: object) -> None:
        if not self._row().update(**fields):
            raise Dismissed
        for name, value in fields.items():
            setattr(self.pull, name, value)

    def give_up(self, *, step_at: datetime | None, **fields: object) -> None:
        self.save(step_at=step_at, turn=self.pull.turn + 1, **fields)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew the lease, however long the server is silent."""
        is_over = threading.Event()
        renewing = threading.Thread(
            target=self._keep_renewing, args=[self._row(), is_over], name="pull", daemon=True
        )
        renewing.start()
        try:
            yield
        finally:
            is_over.set()
            renewing.join()

    def _row(self) -> QuerySet[Pull]:
        return Pull.objects.filter(pk=self.pull.pk, turn=self.pull.turn)

    def _keep_renewing(self, row: QuerySet[Pull], is_over: threading.Event) -> None:
        interval = min(LONGEST_BETWEEN_RENEWALS, settings.LEASE / 4)
        while not (self.is_lost.is_set() or is_over.wait(interval.total_seconds())):
            try:
                with writing():
                    if not row.update(step_at=timezone.now() + settings.LEASE):
                        self.is_lost.set()
            except DatabaseError:  # an outage is not a lost lease
                logger.warning("Could not renew the lease on pull %s", self.pull.pk)
                connection.close()
        connection.close()
