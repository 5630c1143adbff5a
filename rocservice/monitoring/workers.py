"""What Celery's processes check at their start, and the signs of life that they give."""

import logging
import time
from typing import Any

from celery import bootsteps, signals
from django.conf import settings
from django.core.cache import cache
from django.db import connection

from analyses.jobs.outages import OUTAGE, through_outages
from rocservice import installation, logs, migration_state
from rocservice.celery import app
from rocservice.healthcheck import give_pulse
from rocservice.monitoring.metrics import OUTBOUND_SEEN_AT, RECONCILED_AT

logger = logging.getLogger(__name__)

PULSE_EVERY = settings.RECONCILE_EVERY.total_seconds()
PULSE_LASTS = 3 * PULSE_EVERY
NOTED_AS = {
    settings.CELERY_BEAT_SCHEDULE[entry]["task"]: key
    for entry, key in [("reconcile", RECONCILED_AT), ("prune deliveries", OUTBOUND_SEEN_AT)]
}

_next_look = 0.0


class Pulse(bootsteps.StartStopStep):
    """Runs in the loop that takes messages, so it stops with that loop or with the broker."""

    timer: Any = None

    def start(self, parent: Any) -> None:
        self.timer = parent.timer.call_repeatedly(PULSE_EVERY, give_pulse, (PULSE_LASTS,))

    def stop(self, parent: Any) -> None:
        if self.timer:
            self.timer.cancel()


@signals.celeryd_init.connect  # `serve` starts its workers without this signal
def prepare_worker(**_: object) -> None:
    logs.capture_python_output()
    with installation.or_exit():
        through_outages(migration_state.require_current)
    connection.close()  # a child forked from here must not share it
    app.steps["consumer"].add(Pulse)
    signals.task_prerun.connect(watch_migrations)


def watch_migrations(**_: object) -> None:
    """Somebody may upgrade the database under a running worker. It looks once a lease."""
    global _next_look
    if time.monotonic() < _next_look:
        return
    _next_look = time.monotonic() + settings.LEASE.total_seconds()
    try:
        migration_state.require_current()
    except installation.Unusable as error:
        logger.error("%s", str(error))
    except OUTAGE:
        connection.close()  # the task will meet the outage too, and report it


@signals.beat_init.connect
def prepare_beat(**_: object) -> None:
    if not settings.EMBEDDED:
        logs.capture_python_output()
        signals.after_task_publish.connect(lambda **_: give_pulse(PULSE_LASTS), weak=False)


@signals.task_success.connect
def note_sign_of_life(sender: Any, **_: object) -> None:
    if key := NOTED_AS.get(sender.name):
        cache.set(key, int(time.time()), timeout=None)
