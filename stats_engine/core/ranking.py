"""A marker is sorted once, into blocks of tied scores. All else is a pass over those."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.curves import Curve, area
from stats_engine.core.kernels import Counts, Floats, Positions, kernel

SECONDS_PER_ROW = 1e-7  # to sort a marker and go over it a few times, roughly


@dataclass(frozen=True)
class Ranking:
    """Block k holds the k-th highest score, and lies between points k and k + 1 of the curve."""

    scores: Floats
    """The score of each block."""
    curve: Curve
    n_cases: int
    n_controls: int
    auc: float
    orders: tuple[NDArray[np.intp], NDArray[np.intp]] | None
    """Cases and controls by rising score; None where it does not matter who is who."""

    @property
    def n_total(self) -> int:
        return self.n_cases + self.n_controls

    @cached_property
    def blocks(self) -> tuple[Positions, Positions]:
        """The block of each case, and of each control."""
        cases, controls = self.orders or (np.arange(self.n_cases), np.arange(self.n_controls))
        return subject_blocks(self.curve.tp, cases), subject_blocks(self.curve.fp, controls)


def rank(cases: Floats, controls: Floats) -> Ranking:
    """Rank without remembering who is who, which is several times faster."""
    return _ranking(np.sort(cases), np.sort(controls), None)


def rank_subjects(cases: Floats, controls: Floats) -> Ranking:
    """Rank so that `blocks` follows the subjects' given order, as pairing needs."""
    orders = cases.argsort(), controls.argsort()
    return _ranking(cases.take(orders[0]), controls.take(orders[1]), orders)


def _ranking(
    cases: Floats, controls: Floats, orders: tuple[NDArray[np.intp], NDArray[np.intp]] | None
) -> Ranking:
    size = cases.size + controls.size
    scores, tp, fp = np.empty(size), np.empty(size + 1, np.int32), np.empty(size + 1, np.int32)
    n_blocks = tally(cases, controls, scores, tp, fp)
    curve = Curve(tp[: n_blocks + 1], fp[: n_blocks + 1])
    return Ranking(scores[:n_blocks], curve, cases.size, controls.size, area(curve), orders)


@kernel
def tally(cases: Floats, controls: Floats, scores: Floats, tp: Counts, fp: Counts) -> int:
    """Merge two rising lists from the top into `scores`, `tp` and `fp`; return the blocks made."""
    m, n = cases.size, controls.size
    i = j = n_blocks = 0
    previous = np.inf
    tp[0] = fp[0] = 0
    for _ in range(m + n):
        case = cases[np.uint32(m - 1 - i)] if i < m else -np.inf
        control = controls[np.uint32(n - 1 - j)] if j < n else -np.inf
        score = max(case, control)
        # Arithmetic in place of branches, which a random mix of the classes would defeat.
        i += case > control
        j += case <= control
        n_blocks += score != previous
        scores[np.uint32(n_blocks - 1)] = previous = score
        tp[np.uint32(n_blocks)], fp[np.uint32(n_blocks)] = i, j
    return n_blocks


@kernel
def subject_blocks(called: Counts, rising: NDArray[np.intp]) -> Positions:
    """Each subject's block, from one class's side of the curve and its subjects in rising order."""
    n = rising.size
    block_from = np.zeros(n + 1, np.uint32)
    for block in range(called.size - 1):
        block_from[np.uint32(called[block])] = block  # of blocks that start here, the last has any
    blocks = np.empty(n, np.uint32)
    current = np.uint32(0)
    for place in range(n):
        current = max(current, block_from[place])
        blocks[np.uint32(rising[n - 1 - place])] = current
    return blocks
