"""What a worker does with a message."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

import pandas as pd
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection
from pydantic_core import to_json

import stats_engine
from analyses import storage
from analyses.jobs import lifecycle
from analyses.jobs.heartbeat import Heartbeat
from analyses.jobs.lifecycle import Claim, Failure
from analyses.models import Analysis

logger = logging.getLogger(__name__)

T = TypeVar("T")

OUTAGE = (InterfaceError, OperationalError)
LONGEST_OUTAGE = 600  # seconds; past it the work is dropped, and its lease runs out
RETRY_PAUSE = 1.0
# Near 512 MB PostgreSQL drops the connection, which would pass for an outage and be retried.
MAX_ANSWER_BYTES = 250_000_000

OUT_OF_MEMORY = Failure(
    "out_of_memory", "The server ran out of memory. Try fewer markers, rows or replicates."
)
TOO_LARGE = Failure(
    "result_too_large",
    f"The result is over the limit of {MAX_ANSWER_BYTES:,} bytes. Try fewer markers or groups.",
)
BUG = Failure(
    "internal_error",
    "The analysis stopped on a fault in rocservice. The server's log has the details, under this"
    " analysis's id.",
)


def run_unit(unit_id: UUID, worker: str) -> None:
    claim = lifecycle.claim(unit_id, worker)
    if claim is None:
        return
    with Heartbeat(claim) as heartbeat:
        try:
            _compute_and_store(claim, heartbeat)
        except stats_engine.Cancelled:
            pass  # whoever took the claim away has recorded why
        except OUTAGE:
            raise
        except Exception as error:
            failure = _explain(error, claim)
            _through_outages(lambda: lifecycle.fail(claim, failure))


def _compute_and_store(claim: Claim, heartbeat: Heartbeat) -> None:
    frame, spec = _through_outages(lambda: _load(claim.analysis_id))
    driver = stats_engine.Driver(
        threads=settings.ANALYSIS_THREADS,
        on_progress=heartbeat.report,
        cancelled=heartbeat.dismissed.is_set,
    )
    answer = stats_engine.run(frame, spec, driver).to_dict()
    document, result_sha256 = to_json(answer), answer["provenance"]["result_sha256"]
    if len(document) > MAX_ANSWER_BYTES:
        _through_outages(lambda: lifecycle.fail(claim, TOO_LARGE))
    else:
        _through_outages(lambda: lifecycle.succeed(claim, document, result_sha256))


def _load(analysis_id: UUID) -> tuple[pd.DataFrame | None, stats_engine.Spec]:
    analyses = Analysis.objects.select_related("dataset").only("spec", "dataset__columns")
    analysis = analyses.get(pk=analysis_id)
    if analysis.dataset is None:
        return None, stats_engine.complete_spec(analysis.spec, [])
    spec = stats_engine.complete_spec(analysis.spec, analysis.dataset.columns)
    return storage.load_columns(analysis.dataset, spec.used_columns), spec


def _explain(error: Exception, claim: Claim) -> Failure:
    if isinstance(error, stats_engine.InputError):
        return Failure("invalid", str(error))
    logger.error("Analysis %s failed", claim.analysis_id, exc_info=error)
    return OUT_OF_MEMORY if isinstance(error, MemoryError) else BUG


def _through_outages(step: Callable[[], T]) -> T:
    """Repeat a step until the database answers, so that its restart discards no work."""
    deadline = time.monotonic() + LONGEST_OUTAGE
    while True:
        try:
            return step()
        except OUTAGE:
            if time.monotonic() > deadline:
                raise
            logger.warning("The database is not answering; trying again")
            connection.close()
            time.sleep(RETRY_PAUSE)
