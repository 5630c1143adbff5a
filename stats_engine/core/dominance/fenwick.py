"""One sweep with a Fenwick (1994) tree: O(N log K) for N subjects with K ranks."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats, kernel

Ranks = NDArray[np.intp]


class Earlier(NamedTuple):
    """For each subject, the weight of those at earlier stages, by how their rank compares."""

    lower: Floats
    tied: Floats
    total: Floats

    @property
    def higher(self) -> Floats:
        return self.total - self.lower - self.tied


def weigh_earlier(stages: Ranks, ranks: Ranks, weights: Floats | None = None) -> Earlier:
    """Subjects come in the order of the sweep, and a run of equal `stages` is one stage.

    `ranks` are small whole numbers from 0. Without `weights`, subjects are counted, exactly.
    """
    found = Earlier(np.empty(ranks.size), np.empty(ranks.size), np.empty(ranks.size))
    n_ranks = int(ranks.max(initial=0)) + 1
    sweep(
        np.ascontiguousarray(stages, np.intp),
        np.ascontiguousarray(ranks, np.intp),
        np.ones(ranks.size) if weights is None else np.ascontiguousarray(weights, float),
        np.zeros(n_ranks + 1),
        np.zeros(n_ranks),
        *found,
    )
    return found


@kernel
def sweep(
    stages: Ranks,
    ranks: Ranks,
    weights: Floats,
    tree: Floats,
    at_rank: Floats,
    lower: Floats,
    tied: Floats,
    total: Floats,
) -> None:
    """Fill the last three. `tree` and `at_rank` start as zeros."""
    n_entered, entered = 0, 0.0
    for i in range(ranks.size):
        while stages[np.uint64(n_entered)] != stages[i]:
            rank, weight = ranks[np.uint64(n_entered)], weights[np.uint64(n_entered)]
            at_rank[np.uint64(rank)] += weight
            entered += weight
            n_entered += 1
            node = rank + 1
            while node < tree.size:
                tree[np.uint64(node)] += weight
                node += node & -node
        below, node = 0.0, ranks[i]
        while node > 0:
            below += tree[np.uint64(node)]
            node &= node - 1
        lower[i], tied[i], total[i] = below, at_rank[np.uint64(ranks[i])], entered
