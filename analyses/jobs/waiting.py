"""Holding a request until a job has finished."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID
from weakref import WeakValueDictionary

from django.conf import settings

from analyses.models import Job

# A waiter holds one of a web process's 32 threads. The rest stay free for other requests.
MOST_WAITERS = 24
FIRST_PAUSE = 0.005
LONGEST_PAUSE = 0.25

_places = threading.BoundedSemaphore(MOST_WAITERS)
_awaited: WeakValueDictionary[UUID, threading.Event] = WeakValueDictionary()


@contextmanager
def place() -> Iterator[bool]:
    """Whether this request may wait for something."""
    is_free = _places.acquire(blocking=False)
    try:
        yield is_free
    finally:
        if is_free:
            _places.release()


def wait_for(job: Job, seconds: float) -> None:
    """Return when the job is final or the time is up, or at once if too many are waiting."""
    with place() as has_place:
        if has_place:
            _poll(job, deadline=time.monotonic() + seconds)


def announce_final(job_id: UUID) -> None:
    """A short cut for waiters in this process. They poll too, so none depends on it."""
    if is_final := _awaited.get(job_id):
        is_final.set()


def _poll(job: Job, deadline: float) -> None:
    is_final = _awaited.setdefault(job.pk, threading.Event())
    unfinished = job.while_unfinished()
    for pause in _pauses():
        remaining = deadline - time.monotonic()
        if remaining <= 0 or not unfinished.exists() or is_final.wait(min(pause, remaining)):
            return


def _pauses() -> Iterator[float]:
    """Embedded workers announce their results, so quick polling would only slow them down."""
    pause = LONGEST_PAUSE if settings.EMBEDDED else FIRST_PAUSE
    while True:
        yield pause
        pause = min(pause * 1.5, LONGEST_PAUSE)
