"""Where each case lies among the controls who are like it, and the curve that follows."""

from typing import NamedTuple, Self

import numpy as np
from scipy import special

from stats_engine.core.kernels import Floats
from stats_engine.methods.models.adjust import kernels
from stats_engine.methods.models.adjust.data import Strata
from stats_engine.methods.models.adjust.schema import ShareCurve


class Placed(NamedTuple):
    """For each replicate and case, the shares of its controls that are higher, and not lower."""

    low: Floats
    high: Floats

    @classmethod
    def among(cls, cases: Floats, controls: Floats, strata: Strata) -> Self:
        """Every value of a stratum must lie above all those of the stratum before."""
        below, up_to = np.empty((2, *cases.shape), np.uint32)
        kernels.count_below(np.sort(controls), cases, below, up_to)
        sizes = strata.n_controls.astype(float)
        ends, sizes = sizes.cumsum().repeat(strata.n_cases), sizes.repeat(strata.n_cases)
        return cls((ends - up_to) / sizes, (ends - below) / sizes)

    @classmethod
    def on_normal(cls, deviates: Floats) -> Self:
        tails = special.ndtr(-deviates)
        return cls(tails, tails)

    def areas(self, strata: Strata) -> tuple[Floats, Floats]:
        """The adjusted AUC, and that of each stratum that has cases."""
        sizes = strata.n_cases[strata.n_cases > 0]
        sums = np.add.reduceat(self.low + self.high, sizes.cumsum() - sizes, axis=1) / 2
        return 1 - sums.sum(axis=1) / sizes.sum(), 1 - sums / sizes

    def sensitivities(self, specificities: list[float]) -> Floats:
        found = np.empty((len(self.low), len(specificities)))
        kernels.mean_detected(self.low, self.high, 1 - np.array(specificities, float), found)
        return found

    def curve(self, max_points: int) -> ShareCurve:
        """Of the first replicate. It jumps at an untied case, and climbs evenly across a tie."""
        low, high = self.low[0], self.high[0]
        rates, places = np.unique(np.concatenate([low, high, [0, 1]]), return_inverse=True)
        starts, ends, tied = places[: low.size], places[low.size : -2], low < high
        slopes = 1 / (high - low)[tied]
        turns = [np.bincount(at[tied], slopes, rates.size) for at in (starts, ends)]
        climbs = np.maximum((turns[0] - turns[1]).cumsum()[:-1], 0) * np.diff(rates)
        rises = np.column_stack(
            [np.append(0, climbs), np.bincount(starts[~tied], None, rates.size)]
        )
        x, y = rates.repeat(2), rises.cumsum()
        y /= y[-1]
        kept = np.flatnonzero(np.diff(x + y, prepend=-1) > 0)
        if thinned := kept.size > max_points:
            spaced = np.searchsorted((x + y)[kept], np.linspace(0, 2, max_points))
            kept = kept[np.unique(spaced)]
        return ShareCurve(
            sensitivity=y[kept].tolist(), specificity=(1 - x[kept]).tolist(), thinned=thinned
        )


def stratum_deviates(cases: Floats, controls: Floats, strata: Strata) -> Floats:
    """Each case's distance from the mean of its stratum's controls, in their SDs."""
    sizes = strata.n_controls
    starts = sizes.cumsum() - sizes
    means = np.add.reduceat(controls, starts, axis=1) / sizes
    squares = np.add.reduceat((controls - means.repeat(sizes, axis=1)) ** 2, starts, axis=1)
    sds = np.maximum(np.sqrt(squares / np.maximum(sizes - 1, 1)), kernels.ROUNDING)
    return np.asarray((cases - means.repeat(strata.n_cases, 1)) / sds.repeat(strata.n_cases, 1))
