"""One list of scores, sorted into blocks of ties, for subjects who are not split into classes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats
from stats_engine.core.sorting import Order, sort


class Blocks(NamedTuple):
    """Block k holds the k-th highest score, as in a `Ranking`."""

    scores: Floats
    """The score of each block."""
    of_subjects: NDArray[np.intp]
    rising: Order
    """The subjects by rising score; tied ones in no set order."""

    def totals(self, weights: Floats | None = None) -> Floats:
        """Each block's weight, or its size. Weights are added in the order of the subjects."""
        return np.bincount(self.of_subjects, weights, self.scores.size).astype(float, copy=False)


def tie_blocks(scores: Floats) -> Blocks:
    """There must be a score, and no NaN."""
    rising, order = sort(scores)
    falling = rising[::-1]
    starts = np.concatenate([[True], falling[1:] != falling[:-1]])
    of_subjects = np.empty(scores.size, np.intp)
    tied = not starts.all()
    of_subjects[order[::-1]] = starts.cumsum() - 1 if tied else np.arange(scores.size)
    return Blocks(falling[starts] if tied else falling.copy(), of_subjects, order)
