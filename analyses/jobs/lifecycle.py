"""Every change to the status of a job and its units.

Each is a conditional UPDATE, made after locking the job: always the job first and its units
second, so that no two transactions deadlock. Leases use the database's clock.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from uuid import UUID

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, QuerySet, Value
from django.db.models.functions import Coalesce, Now
from django.utils import timezone

from analyses.jobs import messages, waiting
from analyses.jobs.failures import Failure, failure_of
from analyses.jobs.kinds import kind_of
from analyses.models import Job, Queue, Status, Unit, writing
from stats_engine import Cancelled

logger = logging.getLogger(__name__)

MOST_LOSSES = 5


@dataclass(frozen=True)
class Claim:
    """One worker's right to run a unit, until it is cancelled or given to another."""

    job: Job
    unit_id: UUID
    attempt: int

    def fenced(self) -> QuerySet[Unit]:
        """The unit while this claim holds, and no row afterwards."""
        return Unit.objects.filter(pk=self.unit_id, status=Status.RUNNING, attempt=self.attempt)


def accept(job: Job, queue: Queue) -> None:
    """Queue a new job. Call it in the transaction that completes the job's row."""
    unit = job.units.create(queue=queue, resend_at=Now() + settings.LEASE)
    transaction.on_commit(lambda: messages.publish(unit))


def claim(unit_id: UUID, worker: str) -> Claim | None:
    """Take a queued unit. None means that the message was a repeat, or came too late or early."""
    queued = Unit.objects.filter(pk=unit_id, status=Status.QUEUED)
    unit = queued.first()
    if unit is None or not kind_of(unit.job).may_start(unit.job):
        return None
    with _locked(unit.job):
        if not queued.filter(attempt=unit.attempt).update(
            status=Status.RUNNING,
            attempt=unit.attempt + 1,
            worker=worker,
            lease_until=Now() + settings.LEASE,
        ):
            return None
        _move(unit.job, Status.RUNNING, started_at=Coalesce("started_at", Value(timezone.now())))
    return Claim(unit.job, unit_id, unit.attempt + 1)


def renew(claim: Claim, progress: float) -> bool:
    """Extend the lease. False means that the work is no longer wanted from this worker."""
    with _locked(claim.job):
        if not claim.fenced().update(lease_until=Now() + settings.LEASE):
            return False
        claim.job.while_unfinished().update(progress=progress)
    return True


@contextmanager
def holding(claim: Claim) -> Iterator[None]:
    """The transaction for whatever a worker writes. Raises `Cancelled` if the claim is gone."""
    with _locked(claim.job):
        if not claim.fenced().exists():
            raise Cancelled
        yield


def succeed(claim: Claim, **outcome: object) -> None:
    """Call it while `holding` the claim."""
    claim.fenced().update(status=Status.SUCCEEDED)
    _finalise(claim.job, Status.SUCCEEDED, progress=1, **outcome)


def fail(claim: Claim, failure: Failure) -> None:
    with _locked(claim.job):
        if claim.fenced().update(status=Status.FAILED):
            _finalise(claim.job, Status.FAILED, error=asdict(failure))


def cancel(job: Job, **outcome: object) -> bool:
    """False means that it had no work left. Its worker stops at the next heartbeat."""
    with _locked(job):
        if not job.units.filter(status__in=Status.unfinished()).update(status=Status.CANCELLED):
            return False
        _finalise(job, Status.CANCELLED, **outcome)
    return True


def requeue(units: QuerySet[Unit], *, lost: bool) -> None:
    """Take running units from their workers, and mark their messages as due.

    `lost` counts against a unit, which fails in the end if it kills every worker that tries it.
    """
    running = units.filter(status=Status.RUNNING)
    for job, unit_id in [(unit.job, unit.pk) for unit in running]:
        with _locked(job):
            unit = running.filter(pk=unit_id)  # asks again, now that nobody else can change it
            if lost and unit.filter(n_lost__gte=MOST_LOSSES - 1).update(
                status=Status.FAILED, n_lost=MOST_LOSSES
            ):
                _finalise(job, Status.FAILED, error=asdict(failure_of(job, "worker_lost")))
                logger.error("Job %s failed: it keeps losing its worker", job.pk)
            elif unit.update(
                status=Status.QUEUED, n_lost=F("n_lost") + int(lost), resend_at=Now(), n_resent=0
            ):
                _move(job, Status.QUEUED, progress=0)
                logger.info("Job %s is back in the queue", job.pk)


@contextmanager
def _locked(job: Job) -> Iterator[None]:
    with writing():
        if connection.features.has_select_for_update:  # in SQLite, writing locks everything
            job.while_unfinished().select_for_update(no_key=True).values_list("pk").first()
        yield


def _move(job: Job, status: Status, **changes: object) -> None:
    job.while_unfinished().update(**kind_of(job).fields(status), **changes)


def _finalise(job: Job, status: Status, **outcome: object) -> None:
    _move(job, status, finished_at=timezone.now(), **outcome)
    transaction.on_commit(lambda: waiting.announce_final(job.pk))
    transaction.on_commit(lambda: kind_of(job).after_end(job), robust=True)
