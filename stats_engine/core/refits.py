"""The apparent gAUC, fitted anew on permuted labels and on bootstrap samples."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.bootstrap import resample_curves
from stats_engine.core.curves import Curve, area
from stats_engine.core.draws import N_WORDS, Key, hypergeometric, uniform, word
from stats_engine.core.driver import Resampling
from stats_engine.core.kernels import Counts, Floats, kernel
from stats_engine.core.peeling import NANOSECONDS_PER_VALUE, nested_area
from stats_engine.core.permutation import Permutation, divide
from stats_engine.core.ranking import Ranking
from stats_engine.core.strata import Stratum, strata
from stats_engine.core.unnested import tied_pairs, unnested_heights
from stats_engine.effort import DRAWS_PER_BINOMIAL

MOST_BINS = 4096


class Fit(IntEnum):
    """Under a strict fit, a case tied with a control counts 0 rather than ½."""

    ONE_SIDED = 0
    NESTED = 1
    NESTED_STRICT = 2
    UNNESTED = 3
    UNNESTED_STRICT = 4

    def nanoseconds(self, curve: Curve) -> float:
        """Roughly what fitting it costs."""
        per_value = NANOSECONDS_PER_VALUE if self else 1
        if self >= Fit.UNNESTED:
            per_value += int(curve.fp[-1]) // 4
        return per_value * curve.tp.size


def bootstrap_refits(paired: Sequence[Ranking], fits: Sequence[Fit]) -> Resampling:
    """A value for each marker. Markers share their draws."""
    cases, controls = strata(paired, corners_only=True)
    fitting = sum(fit.nanoseconds(each.curve) for fit, each in zip(fits, paired, strict=True))
    nanoseconds = fitting + len(paired) * (cases.cost + controls.cost)
    arguments = (cases, controls, np.array(fits, np.int64))
    return Resampling(resampled_areas, arguments, len(paired), nanoseconds)


def label_permutation(curve: Curve, fit: Fit) -> Permutation:
    binned = Curve(*(side.take(bin_edges(curve)) for side in curve))
    nanoseconds = fit.nanoseconds(binned) + relabelling_nanoseconds(binned)
    resampling = Resampling(permuted_areas, (binned, int(fit)), 1, nanoseconds)
    return Permutation(fitted_area(binned, int(fit)), resampling)


def bin_edges(curve: Curve) -> NDArray[np.intp]:
    """The points that a permutation test keeps: all, or as many as bound MOST_BINS quantile bins.

    Bins ignore the labels, so the test stays exact while its cost stops growing.
    """
    if curve.tp.size <= MOST_BINS + 1:
        return np.arange(curve.tp.size)
    subjects = curve.tp + curve.fp
    quantiles = np.arange(MOST_BINS + 1) * int(subjects[-1]) // MOST_BINS
    return np.unique(subjects.searchsorted(quantiles))


def relabelling_nanoseconds(curve: Curve) -> float:
    return 3 * min(int(curve.tp[-1] + curve.fp[-1]), DRAWS_PER_BINOMIAL * curve.tp.size)


@kernel
def fitted_area(curve: Curve, fit: int) -> float:
    n_pairs = float(curve.tp[-1]) * float(curve.fp[-1])
    if fit == Fit.ONE_SIDED:
        return area(curve)
    if fit < Fit.UNNESTED:
        credit = tied_pairs(curve) / (2 * n_pairs) if fit == Fit.NESTED_STRICT else 0.0
        return nested_area(curve) - credit
    found = 0.0
    for height in unnested_heights(curve, fit == Fit.UNNESTED):
        found += height
    return found / n_pairs


@kernel
def relabelled(key: Key, curve: Curve) -> Curve:
    """The curve after the labels of case and control are dealt out at random."""
    subjects: Counts = np.empty(curve.tp.size, np.int32)
    for k in range(subjects.size):
        subjects[k] = curve.tp[k] + curve.fp[k]
    tp, fp = np.zeros(subjects.size, np.int32), np.zeros(subjects.size, np.int32)
    n_cases, n = subjects[-1] - curve.fp[-1], subjects[-1]
    if n <= DRAWS_PER_BINOMIAL * subjects.size:
        divide(key, subjects, n_cases, tp, fp, np.empty(n + 1, np.int32))
        return Curve(tp, fp)
    for k in range(subjects.size - 1):  # large blocks: draw each one's count of cases at once
        size, n_left = subjects[k + 1] - subjects[k], n - subjects[k]
        tp[k + 1] = tp[k] + hypergeometric(uniform(key, k), size, n_cases - tp[k], n_left)
        fp[k + 1] = subjects[k + 1] - tp[k + 1]
    return Curve(tp, fp)


@kernel
def permuted_areas(key: Key, first: int, out: Floats, curve: Curve, fit: int) -> None:
    for r in range(len(out)):
        out[r, 0] = fitted_area(relabelled(word(key, first + r), curve), fit)


@kernel
def resampled_areas(
    key: Key, first: int, out: Floats, cases: Stratum, controls: Stratum, fits: NDArray[np.int64]
) -> None:
    tp, fp = np.empty(cases.observed.shape, np.int32), np.empty(cases.observed.shape, np.int32)
    words = np.empty(N_WORDS, np.uint64)
    for r in range(len(out)):
        resample_curves(word(key, first + r), cases, controls, tp, fp, words)
        for marker in range(fits.size):
            out[r, marker] = fitted_area(Curve(tp[marker], fp[marker]), fits[marker])
