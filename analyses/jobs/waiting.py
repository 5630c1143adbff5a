"""Holding a request until an analysis has finished."""

import threading
import time
from collections.abc import Iterator
from uuid import UUID
from weakref import WeakValueDictionary

from django.conf import settings

from analyses.models import Analysis, Status

# A waiter holds one of a web process's 32 threads. The rest stay free for other requests.
MOST_WAITERS = 24
FIRST_PAUSE = 0.005
LONGEST_PAUSE = 0.25

_places = threading.BoundedSemaphore(MOST_WAITERS)
_awaited: WeakValueDictionary[UUID, threading.Event] = WeakValueDictionary()


def wait_for(analysis_id: UUID, seconds: float) -> None:
    """Return when the analysis is final or the time is up, or at once if too many are waiting."""
    if not _places.acquire(blocking=False):
        return
    try:
        _poll(analysis_id, deadline=time.monotonic() + seconds)
    finally:
        _places.release()


def announce_final(analysis_id: UUID) -> None:
    """A short cut for waiters in this process. They poll too, so none depends on it."""
    if is_final := _awaited.get(analysis_id):
        is_final.set()


def _poll(analysis_id: UUID, deadline: float) -> None:
    is_final = _awaited.setdefault(analysis_id, threading.Event())
    unfinished = Analysis.objects.filter(pk=analysis_id, status__in=Status.unfinished())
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
