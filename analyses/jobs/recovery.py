"""Making up for dead workers, lost messages and restarts. Every step is safe to repeat."""

from datetime import UTC, datetime, timedelta

from django.conf import settings
from django.db import connection
from django.db.models.functions import Now
from django.utils import timezone

from analyses import storage
from analyses.importing.scratch import remove_abandoned_folders
from analyses.jobs import lifecycle, messages
from analyses.jobs.outages import OUTAGE
from analyses.models import Dataset, Queue, Slice, Status, Unit, writing

ABANDONED_AFTER = timedelta(hours=6)


class Wakefulness:
    """Tells from the gaps between calls whether this machine has lately been asleep."""

    def __init__(self) -> None:
        self._last_seen = self._awake_since = timezone.now()

    def awake_for(self, now: datetime) -> timedelta:
        if now - self._last_seen > settings.LEASE / 2:
            self._awake_since = now
        self._last_seen = now
        return now - self._awake_since


_wakefulness = Wakefulness()
_last_unanswered = datetime.min.replace(tzinfo=UTC)


def reconcile() -> None:
    # Healthy workers cannot renew while the database is away, so give them one lease to do so.
    if database_uptime() >= settings.LEASE:
        lifecycle.requeue(Unit.objects.filter(lease_until__lt=Now()), lost=True)
    _wake_workers()
    _clear_up(abandoned_after=ABANDONED_AFTER)


def resume() -> None:
    """At the start of an embedded server: its workers and messages all ended with the last."""
    lifecycle.requeue(Unit.objects.all(), lost=True)
    _wake_workers()
    _clear_up(abandoned_after=timedelta(0))
    storage.flush_deleted()  # an erasure may have been cut short


def suspend() -> None:
    """At the clean end of an embedded server: requeue its work, without counting a loss."""
    lifecycle.requeue(Unit.objects.all(), lost=False)


def hand_back(worker: str) -> None:
    """At the clean end of one worker: requeue its work, without counting a loss."""
    lifecycle.requeue(Unit.objects.filter(worker=worker), lost=False)
    _wake_workers()


def database_uptime() -> timedelta:
    """PostgreSQL's own count includes its recovery, which is long after a large upload."""
    global _last_unanswered
    if connection.vendor == "sqlite":
        return _wakefulness.awake_for(timezone.now())
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT now() - pg_postmaster_start_time()")
            uptime: timedelta = cursor.fetchone()[0]
    except OUTAGE:
        _last_unanswered = timezone.now()
        raise
    return min(uptime, timezone.now() - _last_unanswered)


def _wake_workers() -> None:
    """One message for each queue makes up for any number of lost ones."""
    for queue in Queue:
        if Unit.objects.filter(status=Status.QUEUED, queue=queue).exists():
            messages.wake(queue)


def _clear_up(abandoned_after: timedelta) -> None:
    """Remove what dead processes left. An upload without a unit was never answered."""
    if (spent := Slice.objects.exclude(analysis__finished_at=None)).exists():
        with writing():
            spent.delete()
    remove_abandoned_folders()
    storage.delete_leftovers(Dataset.objects.all())
    for dataset in Dataset.objects.filter(
        status=Dataset.Status.IMPORTING,
        units=None,
        created_at__lte=timezone.now() - abandoned_after,
    ):
        storage.discard(dataset)
