"""The broker, which carries ids and is allowed to fail: the reconciler makes up for it."""

import logging
import time
from typing import Any

from analyses.models import Queue, Unit
from rocservice.celery import app

logger = logging.getLogger(__name__)

RUN_UNIT = "analyses.run_unit"
PAUSE_AFTER_FAILURE = 1.0  # seconds; spares each request the wait for a dead broker

_paused_until = 0.0


def publish(unit: Unit) -> None:
    global _paused_until
    if time.monotonic() < _paused_until:
        return
    try:
        app.send_task(RUN_UNIT, args=[str(unit.pk)], queue=unit.queue, ignore_result=True)
    except Exception as error:  # the job is committed, so no failure may reach the caller
        _paused_until = time.monotonic() + PAUSE_AFTER_FAILURE
        logger.warning("Could not publish unit %s, and will try again: %r", unit.pk, error)


def empty_queues() -> list[Queue]:
    with app.connection_for_read() as connection:
        channel: Any = connection.default_channel
        return [queue for queue in Queue if not channel.queue_declare(queue.value).message_count]
