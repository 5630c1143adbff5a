"""One analysis on several machines, with a result that is the same bit for bit.

Each shard runs the whole method, but computes only its slice of every resampling, and puts that on
a shelf. A last run reads the slices back, and computes whatever it does not find. So methods never
hear of shards, and a shard that goes astray can cost time but cannot change a result.
"""

import hashlib
import pickle
from collections.abc import Callable
from itertools import count
from typing import NamedTuple, Protocol

import numpy as np

from stats_engine.core.draws import Key
from stats_engine.core.driver import Driver, Resampling
from stats_engine.core.kernels import Floats

MAX_SHELF_BYTES = 2_000_000_000


class Shelf(Protocol):
    """Where the shards of one analysis leave their values."""

    def put(self, name: str, place: int, values: bytes) -> None: ...

    def get(self, name: str) -> list[bytes]:
        """All that was put under the name, in the order of the places."""


class Shard(NamedTuple):
    number: int
    """From 0."""
    stage: int = 0
    """How many of the method's resamplings earlier shards have done."""


class StageOver(Exception):
    def __init__(self, next_stage: int | None) -> None:
        self.next_stage = next_stage


class Gathering(Driver):
    """The driver of the last run."""

    def __init__(
        self,
        shelf: Shelf,
        n_shards: int,
        threads: int | None = None,
        on_progress: Callable[[float], None] | None = None,
        cancelled: Callable[[], bool] | None = None,
    ) -> None:
        super().__init__(threads, on_progress, cancelled)
        self.shelf, self.n_shards = shelf, n_shards
        self._calls = count()

    def replicate(self, resampling: Resampling, key: Key, replicates: range) -> Floats:
        name = _name(next(self._calls), resampling, key, replicates)
        found = self._from_shelf(name, resampling)
        return super().replicate(resampling, key, replicates) if found is None else found

    def add_up(self, resampling: Resampling, key: Key, replicates: range) -> Floats:
        name = _name(next(self._calls), resampling, key, replicates)
        found = self._from_shelf(name, resampling)
        return super().add_up(resampling, key, replicates) if found is None else found.sum(axis=0)

    def _from_shelf(self, name: str, resampling: Resampling) -> Floats | None:
        self._stop_if_cancelled()
        slices = self.shelf.get(name)
        if len(slices) < self.n_shards:
            return None
        return np.frombuffer(bytearray().join(slices), "<f8").reshape(-1, resampling.n_values)


class Slicing(Driver):
    """The driver of one shard. What earlier stages made, it leaves to `gathering`."""

    def __init__(self, gathering: Gathering, shard: Shard) -> None:
        super().__init__(gathering.threads, gathering.on_progress, gathering.cancelled)
        self._gathering, self._shard = gathering, shard
        self._calls = count()
        self._room = MAX_SHELF_BYTES // gathering.n_shards

    def replicate(self, resampling: Resampling, key: Key, replicates: range) -> Floats:
        call = next(self._calls)
        if call < self._shard.stage:
            return self._gathering.replicate(resampling, key, replicates)
        place, own = self._slice(call, resampling, replicates)
        values = super().replicate(resampling, key, own or replicates[:1])
        self._shelve(_name(call, resampling, key, replicates), place, values[: len(own)])
        # Copies stand in for the other slices, so that the method goes on to its next resampling.
        return np.resize(values, (len(replicates), resampling.n_values))

    def add_up(self, resampling: Resampling, key: Key, replicates: range) -> Floats:
        call = next(self._calls)
        if call < self._shard.stage:
            return self._gathering.add_up(resampling, key, replicates)
        place, own = self._slice(call, resampling, replicates)
        total = super().add_up(resampling, key, own)
        self._shelve(_name(call, resampling, key, replicates), place, total)
        raise StageOver(next_stage=call + 1)  # what follows needs the sum of all

    def _slice(self, call: int, resampling: Resampling, replicates: range) -> tuple[int, range]:
        """Places rotate, so that the same shard does not get the long slice every time."""
        n_shards, size = self._gathering.n_shards, resampling.at_once
        place, n_blocks = (self._shard.number + call) % n_shards, -(-len(replicates) // size)
        first, last = (size * (n_blocks * edge // n_shards) for edge in (place, place + 1))
        return place, replicates[first:last]

    def _shelve(self, name: str, place: int, values: Floats) -> None:
        self._room -= values.nbytes
        if self._room < 0:
            raise StageOver(next_stage=None)
        self._gathering.shelf.put(name, place, values.astype("<f8").tobytes())


def _name(call: int, resampling: Resampling, key: Key, replicates: range) -> str:
    """It covers the kernel's input, so that nothing made from stand-ins is ever read back."""
    digest = hashlib.sha256()
    pickler = pickle.Pickler(_Digesting(digest.update), protocol=5)
    pickler.fast = True  # equal values must pickle alike, whether or not they are one object
    pickler.dump((call, int(key), replicates, resampling.n_values, resampling.arguments))
    return digest.hexdigest()


class _Digesting(NamedTuple):
    write: Callable[[bytes], object]
