"""A bound on the tables that requests read at once, and so on their memory and threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from analyses.jobs import waiting
from analyses.services.errors import Busy

LONGEST_WAIT = 30  # seconds


class Turns:
    def __init__(self, at_once: int, doing: str = "reading as much") -> None:
        self._doing = doing
        self._free = threading.BoundedSemaphore(at_once)

    @contextmanager
    def take(self) -> Iterator[None]:
        if not (self._free.acquire(blocking=False) or self._wait()):
            raise Busy(f"The server is {self._doing} as it can at once. Try again shortly.")
        try:
            yield
        finally:
            self._free.release()

    def _wait(self) -> bool:
        with waiting.place() as has_place:
            return has_place and self._free.acquire(timeout=LONGEST_WAIT)


SHORT_READS = Turns(3)
LONG_READS = Turns(1)
