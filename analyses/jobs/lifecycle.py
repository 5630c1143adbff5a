"""Every change to the status of an analysis and its units.

Each is a conditional UPDATE, made after locking the analysis: always the analysis first and its
units second, so that no two transactions deadlock. Leases use the database's clock.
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
from analyses.models import Analysis, Answer, Queue, Status, Unit, writing

logger = logging.getLogger(__name__)

MOST_LOSSES = 5


@dataclass(frozen=True)
class Failure:
    code: str
    message: str


WORKER_KEEPS_DYING = Failure(
    "worker_lost",
    f"The worker died {MOST_LOSSES} times while running this analysis. It may need more memory"
    " than the server has: try fewer markers, rows or replicates.",
)


@dataclass(frozen=True)
class Claim:
    """One worker's right to run a unit, until it is cancelled or given to another."""

    analysis_id: UUID
    unit_id: UUID
    attempt: int

    def fenced(self) -> QuerySet[Unit]:
        """The unit while this claim holds, and no row afterwards."""
        return Unit.objects.filter(pk=self.unit_id, status=Status.RUNNING, attempt=self.attempt)


def accept(analysis: Analysis, queue: Queue) -> None:
    """Queue a new analysis. Call it in the transaction that creates the analysis."""
    unit = Unit.objects.create(analysis=analysis, queue=queue, resend_at=Now() + settings.LEASE)
    transaction.on_commit(lambda: messages.publish(unit))


def claim(unit_id: UUID, worker: str) -> Claim | None:
    """Take a queued unit. None means that the message was a repeat, or came too late."""
    queued = Unit.objects.filter(pk=unit_id, status=Status.QUEUED)
    found = queued.values_list("analysis", "attempt").first()
    if found is None:
        return None
    analysis_id, attempts = found
    with _locked(analysis_id) as analysis:
        if not queued.filter(attempt=attempts).update(
            status=Status.RUNNING,
            attempt=attempts + 1,
            worker=worker,
            lease_until=Now() + settings.LEASE,
        ):
            return None
        analysis.update(
            status=Status.RUNNING, started_at=Coalesce("started_at", Value(timezone.now()))
        )
    return Claim(analysis_id, unit_id, attempts + 1)


def renew(claim: Claim, progress: float) -> bool:
    """Extend the lease. False means that the work is no longer wanted from this worker."""
    with _locked(claim.analysis_id) as analysis:
        if not claim.fenced().update(lease_until=Now() + settings.LEASE):
            return False
        analysis.update(progress=progress)
    return True


def succeed(claim: Claim, document: bytes, result_sha256: str) -> None:
    with _locked(claim.analysis_id):
        if claim.fenced().update(status=Status.SUCCEEDED):
            Answer.objects.create(analysis_id=claim.analysis_id, document=document)
            _finalise(claim.analysis_id, Status.SUCCEEDED, progress=1, result_sha256=result_sha256)


def fail(claim: Claim, failure: Failure) -> None:
    with _locked(claim.analysis_id):
        if claim.fenced().update(status=Status.FAILED):
            _finalise(claim.analysis_id, Status.FAILED, error=asdict(failure))


def cancel(analysis_id: UUID) -> bool:
    """False means that it had already finished. Its worker stops at the next heartbeat."""
    with _locked(analysis_id):
        units = Unit.objects.filter(analysis=analysis_id, status__in=Status.unfinished())
        units.update(status=Status.CANCELLED)
        return _finalise(analysis_id, Status.CANCELLED)


def requeue(units: QuerySet[Unit], *, lost: bool) -> None:
    """Take running units from their workers, and mark their messages as due.

    `lost` counts against a unit, which fails in the end if it kills every worker that tries it.
    """
    running = units.filter(status=Status.RUNNING)
    for unit_id, analysis_id in list(running.values_list("pk", "analysis")):
        with _locked(analysis_id) as analysis:
            unit = running.filter(pk=unit_id)  # asks again, now that nobody else can change it
            if lost and unit.filter(n_lost__gte=MOST_LOSSES - 1).update(
                status=Status.FAILED, n_lost=MOST_LOSSES
            ):
                _finalise(analysis_id, Status.FAILED, error=asdict(WORKER_KEEPS_DYING))
                logger.error("Analysis %s failed: it keeps losing its worker", analysis_id)
            elif unit.update(
                status=Status.QUEUED, n_lost=F("n_lost") + int(lost), resend_at=Now(), n_resent=0
            ):
                analysis.update(status=Status.QUEUED, progress=0)
                logger.info("Analysis %s is back in the queue", analysis_id)


@contextmanager
def _locked(analysis_id: UUID) -> Iterator[QuerySet[Analysis]]:
    analysis = Analysis.objects.filter(pk=analysis_id)
    with writing():
        if connection.features.has_select_for_update:  # in SQLite, writing locks everything
            analysis.select_for_update(no_key=True).values_list("pk").get()
        yield analysis


def _finalise(analysis_id: UUID, status: Status, **outcome: object) -> bool:
    unfinished = Analysis.objects.filter(pk=analysis_id, status__in=Status.unfinished())
    transaction.on_commit(lambda: waiting.announce_final(analysis_id))
    return bool(unfinished.update(status=status, finished_at=timezone.now(), **outcome))
