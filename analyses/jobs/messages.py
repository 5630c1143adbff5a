"""The broker, which only wakes workers and is allowed to fail: the reconciler makes up for it."""

import logging
import time

from analyses.models import Queue
from rocservice.celery import app

logger = logging.getLogger(__name__)

RUN_NEXT = "analyses.run_next"
PAUSE_AFTER_FAILURE = 1.0  # seconds; spares each request the wait for a dead broker

_paused_until = 0.0


def wake(queue: Queue) -> None:
    """Tell the first worker that is free to look for a unit."""
    global _paused_until
    if time.monotonic() < _paused_until:
        return
    try:
        app.send_task(RUN_NEXT, args=[queue.value], queue=queue.value, ignore_result=True)
    except Exception as error:  # the job is committed, so no failure may reach the caller
        _paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
        logger.warning("Could not wake the %s queue, and will try again: %r", queue.value, error)
