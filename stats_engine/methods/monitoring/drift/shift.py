"""Whether the scores themselves have moved. That needs no outcomes, and proves no harm."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import special

from stats_engine.core.kernels import Floats
from stats_engine.methods.monitoring.drift.data import Rows

N_QUANTILES = 200
TRIFLE = 0.03  # from one half; a tenth of a standard deviation among normal scores


class Shift(NamedTuple):
    chance: float | None
    """That a new score is above one of the baseline, with a tie counting half."""
    is_clear: bool


NO_SHIFT = Shift(None, False)


@dataclass(frozen=True)
class Yardstick:
    """The baseline's scores, counted at and between its quantiles, so that a period is quick."""

    edges: Floats
    counts: Floats
    n_independent: float

    @classmethod
    def of(cls, baseline: Rows) -> Self:
        scores = np.sort(baseline.scores)
        edges = np.unique(scores[np.linspace(0, scores.size - 1, N_QUANTILES).astype(np.intp)])
        return cls(edges, _counts(scores, edges), _n_independent(baseline))

    def shift(self, rows: Rows, false_alarm: float) -> Shift:
        """By the two-sided Mann-Whitney test, at the level `false_alarm`."""
        if not rows.scores.size:
            return NO_SHIFT
        counts = _counts(np.sort(rows.scores), self.edges)
        below = (self.counts.cumsum() - self.counts / 2) / self.counts.sum()
        chance = float((counts * below).sum()) / rows.scores.size
        both = counts + self.counts
        untied = max(1 - float((both**3).sum() / both.sum() ** 3), 0)
        se = math.sqrt(untied / 12 * (1 / self.n_independent + 1 / _n_independent(rows)))
        by_chance = -float(special.ndtri(false_alarm / 2)) * se
        return Shift(chance, abs(chance - 0.5) > max(by_chance, TRIFLE))


def _counts(rising: Floats, edges: Floats) -> Floats:
    places = np.zeros(2 * edges.size + 2)
    places[1:-1:2], places[2:-1:2] = rising.searchsorted(edges), rising.searchsorted(edges, "right")
    places[-1] = rising.size
    return places[1:] - places[:-1]


def _n_independent(rows: Rows) -> float:
    """At worst, where all of a cluster's rows have one score."""
    if rows.members is None:
        return rows.scores.size
    sizes = np.bincount(pd.factorize(rows.members)[0])
    return rows.scores.size**2 / int(np.square(sizes).sum())
