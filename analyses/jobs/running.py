"""What a worker does with a message."""

import logging

from analyses.jobs import lifecycle
from analyses.jobs.failures import Failure, failure_of
from analyses.jobs.heartbeat import Heartbeat
from analyses.jobs.outages import OUTAGE, through_outages
from analyses.jobs.work import WORK
from analyses.models import Job, Queue
from analyses.storage import Erased
from stats_engine import Cancelled, InputError

logger = logging.getLogger(__name__)


def run_next(queue: Queue, worker: str) -> None:
    claim = lifecycle.claim_next(queue, worker)
    if claim is None:
        return
    with Heartbeat(claim) as heartbeat:
        try:
            WORK[type(claim.job)](claim.job, claim, heartbeat)
        except Cancelled:
            pass  # whoever took the claim away has recorded why
        except OUTAGE:
            raise
        except Exception as error:
            failure = _explain(error, claim.job)
            through_outages(lambda: lifecycle.fail(claim, failure))


def _explain(error: Exception, job: Job) -> Failure:
    if isinstance(error, InputError):
        return Failure("invalid", str(error))
    if isinstance(error, Erased):
        return Failure("erased", str(error))
    logger.error("Job %s failed", job.pk, exc_info=error)
    return failure_of(job, "out_of_memory" if isinstance(error, MemoryError) else "internal_error")
