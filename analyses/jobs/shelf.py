"""Shards' replicates in the database, where they outlive any worker."""

import hashlib
from collections.abc import Callable

from analyses.jobs import lifecycle
from analyses.jobs.lifecycle import Claim
from analyses.jobs.outages import through_outages
from analyses.models import Analysis, Slice
from analyses.storage import PIECE_BYTES
from stats_engine.answer import software


class Shelf:
    def __init__(self, analysis: Analysis, claim: Claim) -> None:
        self._analysis, self._claim = analysis, claim
        self._unwritten: list[Slice] = []
        self._size = 0

    def put(self, name: str, place: int, values: bytes) -> None:
        self._unwritten.append(
            Slice(
                analysis=self._analysis, name=_for_this_software(name), place=place, content=values
            )
        )
        self._size += len(values)
        if self._size > PIECE_BYTES:
            self.flush()

    def get(self, name: str) -> list[bytes]:
        slices = self._analysis.slices.filter(name=_for_this_software(name)).order_by("place")
        return through_outages(lambda: list(map(bytes, slices.values_list("content", flat=True))))

    def flush(self, then: Callable[[], None] = lambda: None) -> None:
        """`then` is part of the same transaction."""

        def write() -> None:
            with lifecycle.holding(self._claim):
                # What an earlier attempt left is the same, bit for bit.
                Slice.objects.bulk_create(self._unwritten, ignore_conflicts=True)
                then()

        through_outages(write)
        self._unwritten, self._size = [], 0


def _for_this_software(name: str) -> str:
    """After an upgrade, old slices go unread: an answer names the one software that made it."""
    return hashlib.sha256(f"{name} {software()}".encode()).hexdigest()
