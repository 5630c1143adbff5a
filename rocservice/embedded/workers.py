"""Celery workers and beat as threads, on the in-memory broker."""

import threading

from celery.beat import EmbeddedService

from rocservice.celery import app

THREADS_BY_QUEUE = {"short": 2, "long": 1, "control": 1, "outbound": 8}
LONGEST_START = 60  # seconds


def start() -> None:
    for queue, threads in THREADS_BY_QUEUE.items():
        _start_worker(queue, threads)
    beat = EmbeddedService(app, thread=True, scheduler_cls=app.conf.beat_scheduler)
    beat.start()  # type: ignore[union-attr]  # it is a Thread


def _start_worker(queue: str, threads: int) -> None:
    """Workers share the app's choice of queues, so each must be ready before the next is made."""
    ready = threading.Event()
    worker = app.WorkController(
        hostname=f"{queue}@embedded",
        queues=[queue],
        pool_cls="threads",
        concurrency=threads,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
        ready_callback=lambda _: ready.set(),
    )
    threading.Thread(target=worker.start, name=queue, daemon=True).start()
    if not ready.wait(LONGEST_START):
        raise RuntimeError(f"The {queue} worker did not start.")
