"""Every change to the status of a job and its units.

Each is a conditional UPDATE, made after locking the job: always the job first and its units
second, so that no two transactions deadlock. Leases use the database's clock.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Avg, F, QuerySet, Value
from django.db.models.functions import Coalesce, Greatest, Now
from django.utils import timezone

from analyses.jobs import line, messages, waiting
from analyses.jobs.failures import Failure, failure_of
from analyses.jobs.kinds import kind_of
from analyses.models import Job, Queue, Status, Unit, writing
from stats_engine import Cancelled

logger = logging.getLogger(__name__)

MOST_LOSSES = 5
NEARLY_DONE = 0.99
PAUSE_FOR_LOCK = 0.02  # seconds


@dataclass(frozen=True)
class Claim:
    """One worker's right to run a unit, until it is cancelled or given to another."""

    unit: Unit
    attempt: int

    @property
    def job(self) -> Job:
        return self.unit.job

    def fenced(self) -> QuerySet[Unit]:
        """The unit while this claim holds, and no row afterwards."""
        return Unit.objects.filter(pk=self.unit.pk, status=Status.RUNNING, attempt=self.attempt)


def claim_next(queue: Queue, worker: str) -> Claim | None:
    """Take the unit whose turn it is, if there is one, and wake a worker for the next.

    A locked job is passed over, since a frozen worker may hold the lock. No message tells when it
    is free again, so a worker that finds nothing else keeps looking.
    """
    while True:
        met_a_lock = False
        for unit, is_last in line.in_turn(queue):
            if not kind_of(unit.job).may_start(unit.job) or line.is_kept_apart(unit):
                continue
            with _locked(unit.job, skip_locked=True) as has_lock:
                claim = _take(unit, worker) if has_lock else None
            met_a_lock |= not has_lock
            if claim:
                if met_a_lock or not is_last:
                    messages.wake(queue)
                return claim
        if not met_a_lock:
            return None
        time.sleep(PAUSE_FOR_LOCK)


def _take(unit: Unit, worker: str) -> Claim | None:
    if not Unit.objects.filter(pk=unit.pk, status=Status.QUEUED, attempt=unit.attempt).update(
        status=Status.RUNNING,
        attempt=unit.attempt + 1,
        worker=worker,
        lease_until=Now() + settings.LEASE,
    ):
        return None
    _move(unit.job, Status.RUNNING, started_at=Coalesce("started_at", Value(timezone.now())))
    return Claim(unit, unit.attempt + 1)


def renew(claim: Claim, progress: float) -> bool:
    """Extend the lease. False means that the work is no longer wanted from this worker."""
    with _locked(claim.job):
        if not claim.fenced().update(
            lease_until=Now() + settings.LEASE, progress=Greatest("progress", progress)
        ):
            return False
        _sum_up_progress(claim.unit)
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


def finish_shard(claim: Claim, progress: float, next_stage: int | None) -> None:
    """Call it while `holding` the claim. The last of a stage queues what comes next."""
    claim.fenced().update(status=Status.SUCCEEDED, progress=progress)
    progress = _sum_up_progress(claim.unit)
    if not claim.job.units.filter(status__in=Status.unfinished()).exists():
        line.follow(claim.unit, next_stage, progress)


def fail(claim: Claim, failure: Failure) -> None:
    with _locked(claim.job):
        if claim.fenced().update(status=Status.FAILED):
            _call_off(claim.job)
            _finalise(claim.job, Status.FAILED, error=asdict(failure))


def cancel(job: Job, **outcome: object) -> bool:
    """False means that it had no work left. Its worker stops at the next heartbeat."""
    with _locked(job):
        if not _call_off(job):
            return False
        _finalise(job, Status.CANCELLED, **outcome)
    return True


def requeue(units: QuerySet[Unit], *, lost: bool) -> None:
    """Take running units from their workers, and put them back at the front of the line.

    `lost` counts against a unit, which fails in the end if it kills every worker that tries it.
    A lost worker may be frozen with the job's lock in hand. That job is left for the next call.
    """
    running = units.filter(status=Status.RUNNING)
    for taken in running:
        job = taken.job
        with _locked(job, skip_locked=lost) as has_lock:
            if not has_lock:
                continue
            unit = running.filter(pk=taken.pk)  # asks again, now that nobody else can change it
            if lost and unit.filter(n_lost__gte=MOST_LOSSES - 1).update(
                status=Status.FAILED, n_lost=MOST_LOSSES
            ):
                _call_off(job)
                _finalise(job, Status.FAILED, error=asdict(failure_of(job, "worker_lost")))
                logger.error("Job %s failed: it keeps losing its worker", job.pk)
            elif unit.update(
                status=Status.QUEUED,
                n_lost=F("n_lost") + int(lost),
                progress=0,
                turn=line.front(Queue(taken.queue)),
            ):
                if taken.n_shards == 1:
                    _move(job, Status.QUEUED, progress=0)
                logger.info("Unit %s of job %s is back in the queue", taken.index, job.pk)


@contextmanager
def _locked(job: Job, *, skip_locked: bool = False) -> Iterator[bool]:
    with writing():
        if connection.features.has_select_for_update:
            row = job.while_unfinished().select_for_update(no_key=True, skip_locked=skip_locked)
            yield row.values_list("pk").first() is not None
        else:
            yield True  # in SQLite, writing locks everything


def _sum_up_progress(unit: Unit) -> float:
    """A job is as far as the mean of the units that run side by side."""
    peers = unit.job.units.filter(stage=unit.stage, shard__isnull=unit.shard is None)
    progress: float = min(peers.aggregate(mean=Avg("progress"))["mean"], NEARLY_DONE)
    unit.job.while_unfinished().update(progress=progress)
    return progress


def _call_off(job: Job) -> int:
    return job.units.filter(status__in=Status.unfinished()).update(status=Status.CANCELLED)


def _move(job: Job, status: Status, **changes: object) -> None:
    job.while_unfinished().update(**kind_of(job).fields(status), **changes)


def _finalise(job: Job, status: Status, **outcome: object) -> None:
    _move(job, status, finished_at=timezone.now(), **outcome)
    kind_of(job).at_end(job, status)
    transaction.on_commit(lambda: waiting.announce_final(job.pk))
    transaction.on_commit(lambda: logger.info("Job %s %s", job.pk, status.value))
    transaction.on_commit(lambda: kind_of(job).after_end(job), robust=True)
