"""Kaplan-Meier survival in a moving window of ranks, against scipy in each window."""

import numpy as np
from pytest import approx
from scipy import stats

from stats_engine.methods.models.time_dependent.heagerty import Cohort, window_survival


def test_window_survival():
    random, starts = np.random.default_rng(1), np.array([0, 1, 4, 5, 9, 10, 12])
    times, has_event = random.integers(1, 6, 12), random.integers(2, size=12)
    counts = random.integers(1, 4, (1, 12)).astype(np.int32)
    sizes = np.add.reduceat(counts, starts[:-1], axis=1)
    midranks, stops = sizes.cumsum(axis=1) - sizes / 2, np.array([2, 5])
    cohort, found = Cohort(starts, times, has_event, stops), np.empty((1, 2, 6))
    window_survival(counts, midranks, 7.0, 4.0, cohort, np.empty((2, 6)), found)

    ranks = midranks[0].repeat(np.diff(starts))
    for block, centre in enumerate(midranks[0]):
        inside = np.arange(12).repeat(counts[0] * ((centre - 7 <= ranks) & (ranks <= centre + 4)))
        followed = stats.CensoredData.right_censored(times[inside], has_event[inside] == 0)
        assert found[0, :, block] == approx(stats.ecdf(followed).sf.evaluate(stops))
