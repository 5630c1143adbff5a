"""Celery's door to the jobs. A task takes an id, and is safe to run twice."""

from typing import Any
from uuid import UUID

from celery import Task, signals
from celery.apps.worker import Worker
from django.db import connection

import stats_engine
from analyses.jobs import messages, recovery, running
from analyses.models import Queue
from rocservice.celery import app


@app.task(name=messages.RUN_UNIT, bind=True)
def run_unit(task: "Task[Any, None]", unit_id: str) -> None:
    running.run_unit(UUID(unit_id), worker=str(task.request.hostname))


@app.task(name="analyses.reconcile")
def reconcile() -> None:
    recovery.reconcile()


@signals.celeryd_after_setup.connect
def warm_up_before_forking(instance: Worker, **_: object) -> None:
    if set(instance.app.amqp.queues.consume_from) & set(Queue.values):
        stats_engine.warm_up()


@signals.worker_shutting_down.connect
def hand_back_running_units(sender: str, **_: object) -> None:
    """The children notice at their next heartbeat, so the worker need not wait for them."""
    recovery.hand_back(sender)
    connection.close()  # a child forked from here must not share it
