"""Holding a request until an analysis has finished."""

import threading
import time
from uuid import UUID

from analyses.models import Analysis, Status

# A waiter holds one of a web process's 32 threads. The rest stay free for other requests.
MOST_WAITERS = 24
FIRST_PAUSE = 0.005
LONGEST_PAUSE = 0.25

_places = threading.BoundedSemaphore(MOST_WAITERS)
_something_finished = threading.Condition()


def wait_for(analysis_id: UUID, seconds: float) -> None:
    """Return when the analysis is final or the time is up, or at once if too many are waiting."""
    if not _places.acquire(blocking=False):
        return
    try:
        _poll(analysis_id, deadline=time.monotonic() + seconds)
    finally:
        _places.release()


def wake_waiters() -> None:
    """Only a hint, for waiters in the worker's own process. All of them also poll."""
    with _something_finished:
        _something_finished.notify_all()


def _poll(analysis_id: UUID, deadline: float) -> None:
    unfinished = Analysis.objects.filter(pk=analysis_id, status__in=Status.unfinished())
    pause = FIRST_PAUSE
    while (remaining := deadline - time.monotonic()) > 0 and unfinished.exists():
        with _something_finished:
            _something_finished.wait(min(pause, remaining))
        pause = min(pause * 1.5, LONGEST_PAUSE)
