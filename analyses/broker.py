"""The broker, which only wakes workers and is allowed to fail: beat's ticks make up for it."""

import logging
import time

from rocservice.celery import app

logger = logging.getLogger(__name__)

PAUSE_AFTER_FAILURE = 1.0  # seconds; spares each request the wait for a dead broker

_paused_until = 0.0


def publish(task: str, *arguments: str, queue: str) -> None:
    global _paused_until
    if time.monotonic() < _paused_until:
        return
    try:
        app.send_task(task, args=arguments, queue=queue, ignore_result=True)
    except Exception as error:  # the work is committed, so no failure may reach the caller
        _paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
        logger.warning("Could not wake the %s queue, and will try again: %r", queue, error)
