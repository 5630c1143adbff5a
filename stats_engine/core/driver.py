"""The one home of seeds, threads, batches, progress and cancelling."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock
from typing import Any, TypeVar

import numba
import numpy as np

from stats_engine.core.draws import Key, word
from stats_engine.core.kernels import Floats
from stats_engine.errors import Cancelled
from stats_engine.results import Caution

BATCH_SECONDS = 0.05  # how long a cancellation may go unnoticed
THREADED_SECONDS = 0.002  # below this, starting threads costs more than it saves
VALUES_IN_CACHE = 2**16

Item = TypeVar("Item")
Done = TypeVar("Done")


@dataclass(frozen=True)
class Resampling:
    """What a method wants replicated.

    `kernel(key, first, out, *arguments)` fills each row r of `out` with replicate `first + r`,
    whose random numbers depend on `key` and that index alone.
    """

    kernel: Callable[..., None]
    arguments: tuple[Any, ...]
    n_values: int
    """Per replicate."""
    nanoseconds: float
    """Per replicate, roughly. It sizes the batches, and never changes a result."""
    at_once: int = 1
    """The kernel makes this many replicates together, so batches are multiples of it."""
    mostly_python: bool = False
    """Threads would then only fight over the interpreter, so one does the work."""


class Driver:
    """Runs one analysis on this machine's threads, by default one for each processor."""

    def __init__(
        self,
        threads: int | None = None,
        on_progress: Callable[[float], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> None:
        self.threads: int = threads or numba.config.NUMBA_NUM_THREADS
        self.on_progress = on_progress
        self.cancelled = cancelled
        self._done, self._stage_end = 0.0, 1.0

    def replicate(self, resampling: Resampling, key: Key, replicates: range) -> Floats:
        """A row of values for each replicate; this takes up the rest of the current stage."""
        values = np.empty((len(replicates), resampling.n_values))

        def fill(batch: range) -> None:
            rows = values[batch.start - replicates.start : batch.stop - replicates.start]
            resampling.kernel(key, batch.start, rows, *resampling.arguments)

        self._in_batches(fill, resampling, replicates)
        return values

    def add_up(self, resampling: Resampling, key: Key, replicates: range) -> Floats:
        """The sum of those rows. They must hold whole numbers, so that order plays no part."""
        total, adding = np.zeros(resampling.n_values), Lock()
        at_once = max(VALUES_IN_CACHE // resampling.n_values, 1)

        def add(batch: range) -> None:
            for first in batch[::at_once]:
                rows = np.empty((min(at_once, batch.stop - first), resampling.n_values))
                resampling.kernel(key, first, rows, *resampling.arguments)
                subtotal = rows.sum(axis=0)
                with adding:
                    np.add(total, subtotal, out=total)

        if replicates:
            self._in_batches(add, resampling, replicates)
        return total

    def _in_batches(
        self, work: Callable[[range], None], resampling: Resampling, replicates: range
    ) -> None:
        seconds = len(replicates) * resampling.nanoseconds * 1e-9
        parallel_seconds = 0 if resampling.mostly_python else seconds
        threads = self._threads_for(parallel_seconds)
        n_batches = threads * math.ceil(seconds / BATCH_SECONDS / threads)
        size = resampling.at_once * math.ceil(len(replicates) / n_batches / resampling.at_once)
        batches = [replicates[first : first + size] for first in range(0, len(replicates), size)]
        start, span = self._done, self._stage_end - self._done
        for n_done, _ in enumerate(self.map(work, batches, parallel_seconds), start=1):
            self._advance(start + span * n_done / len(batches))

    def map(
        self, work: Callable[[Item], Done], items: Sequence[Item], seconds: float
    ) -> Iterator[Done]:
        """Do `work` on each item, side by side if all of it takes `seconds` enough to pay."""

        def unless_cancelled(item: Item) -> Done:
            self._stop_if_cancelled()
            return work(item)

        threads = min(self._threads_for(seconds), len(items))
        if threads <= 1:
            yield from map(unless_cancelled, items)
            return
        with ThreadPoolExecutor(threads, thread_name_prefix="stats_engine") as pool:
            yield from pool.map(unless_cancelled, items)

    @contextmanager
    def stage(self, share: float) -> Iterator[None]:
        """Let what happens inside count for `share` of the progress still to be made."""
        outer_end = self._stage_end
        self._stage_end = self._done + share * (outer_end - self._done)
        self._stop_if_cancelled()
        yield
        self._advance(self._stage_end)
        self._stage_end = outer_end

    def _threads_for(self, seconds: float) -> int:
        return self.threads if seconds > THREADED_SECONDS else 1

    def _advance(self, done: float) -> None:
        self._done = min(max(done, self._done), 1.0)
        if self.on_progress:
            self.on_progress(self._done)

    def _stop_if_cancelled(self) -> None:
        if self.cancelled and self.cancelled():
            raise Cancelled


class Run:
    """A method's handle on the analysis under way."""

    def __init__(self, seed: int, driver: Driver) -> None:
        self.seed = seed
        self.driver = driver
        self.cautions: list[Caution] = []

    def warn(self, code: str, message: str) -> None:
        self.cautions.append(Caution(code=code, message=message))

    def replicate(self, resampling: Resampling, replicates: int, stream: int = 0) -> Floats:
        """Resamplings that must be independent of each other, as groups are, differ in `stream`."""
        return self.driver.replicate(resampling, self._key(stream), range(replicates))

    def add_up(self, resampling: Resampling, replicates: int, stream: int = 0) -> Floats:
        """The sum of replicates of whole numbers, for a later resampling to build on."""
        return self.driver.add_up(resampling, self._key(stream), range(replicates))

    def track(self, items: Sequence[Item]) -> Iterator[Item]:
        """Go through `items`, each an equal part of the progress still to be made."""
        for n_done, item in enumerate(items):
            with self.driver.stage(1 / (len(items) - n_done)):
                yield item

    def _key(self, stream: int) -> Key:
        return Key(word(Key(word(Key(self.seed), 0)), stream))
