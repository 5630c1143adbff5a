"""A marker is sorted once, into blocks of tied scores. All else is a pass over those."""

from dataclasses import dataclass

import numpy as np

from stats_engine.core.curves import Curve, area
from stats_engine.core.kernels import Counts, Floats, Positions, kernel
from stats_engine.core.sorting import Order, sort
from stats_engine.data.clusters import Clusters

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
    orders: tuple[Order, Order]
    """The cases, and the controls, by rising score."""
    clusters: Clusters | None = None
    """Of the cases and of the controls by falling score, as `clusters.clustered` numbers them."""

    @property
    def n_total(self) -> int:
        return self.n_cases + self.n_controls

    @property
    def n_independent(self) -> tuple[int, int]:
        """The cases and the controls, or else the clusters that have one."""
        return self.clusters.n_by_class if self.clusters else (self.n_cases, self.n_controls)

    @property
    def rows_per_cluster(self) -> float:
        """In the class that has more: about the most by which clusters can inflate a variance."""
        with_case, with_control = self.n_independent
        return max(self.n_cases / with_case, self.n_controls / with_control)

    def blocks(self) -> tuple[Positions, Positions]:
        """The block of each case, and of each control."""
        cases, controls = self.orders
        return subject_blocks(self.curve.tp, cases), subject_blocks(self.curve.fp, controls)


def rank(cases: Floats, controls: Floats) -> Ranking:
    (cases, case_order), (controls, control_order) = sort(cases), sort(controls)
    size = cases.size + controls.size
    scores, tp, fp = np.empty(size), np.empty(size + 1, np.int32), np.empty(size + 1, np.int32)
    n_blocks = tally(cases, controls, scores, tp, fp)
    curve = Curve(tp[: n_blocks + 1], fp[: n_blocks + 1])
    orders = case_order, control_order
    return Ranking(scores[:n_blocks], curve, cases.size, controls.size, area(curve), orders)


def subject_order(blocks: Positions) -> Order:
    """From a row of blocks for each marker, an order of subjects that row order cannot change."""
    order = blocks[0].argsort()
    first = blocks[0].take(order)
    tied = len(blocks) > 1 and np.count_nonzero(first[1:] == first[:-1])
    return np.lexsort(blocks[::-1]) if tied else order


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
def subject_blocks(called: Counts, rising: Order) -> Positions:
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
