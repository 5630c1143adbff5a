"""Choosing the best point of a curve, alike for the data and for each bootstrap replicate."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from stats_engine.core.curves import ROUNDING, Curve
from stats_engine.core.draws import N_WORDS, Key, word
from stats_engine.core.driver import Resampling
from stats_engine.core.kernels import Counts, Floats, Positions, kernel
from stats_engine.core.points import midpoint, within_limits
from stats_engine.core.ranking import Ranking
from stats_engine.core.strata import Stratum, count_draws, single_subjects
from stats_engine.spec import Marker


class Criterion(IntEnum):
    YOUDEN = 0
    CLOSEST_TOPLEFT = 1
    COST = 2
    MIN_SENSITIVITY = 3
    MIN_SPECIFICITY = 4
    EQUAL = 5


class Goal(NamedTuple):
    """A criterion as a loss of about unit size, to be made as small as possible."""

    criterion: int
    target: float
    miss_weight: float
    """For `COST`: the share of the weight that lies on missed cases."""
    unit: float
    """The criterion's own value is the loss times this."""


def choice_resampling(ranking: Ranking, goal: Goal, marker: Marker) -> Resampling:
    """Each replicate gives its cutoff as a score, that cutoff's optimism in sensitivity and in
    specificity, and its sensitivity and specificity on the subjects who were not drawn."""
    strata = single_subjects(ranking.n_cases), single_subjects(ranking.n_controls)
    return Resampling(
        bootstrap_choices,
        (*strata, ranking.curve, within_limits(ranking, marker), goal, bool(marker.levels)),
        n_values=5,
        nanoseconds=200 + 2 * ranking.n_total + 3 * ranking.scores.size,
    )


@kernel
def fill_losses(curve: Curve, goal: Goal, losses: Floats) -> None:
    """The loss at each point; infinite where the target is not met."""
    tp, fp = curve
    m, n, least = tp[-1], fp[-1], goal.target - ROUNDING
    for k in range(tp.size):
        sensitivity, specificity = tp[k] / m, (n - fp[k]) / n
        if goal.criterion == Criterion.YOUDEN:
            losses[k] = 1 - sensitivity - specificity
        elif goal.criterion == Criterion.CLOSEST_TOPLEFT:
            losses[k] = math.sqrt((1 - sensitivity) ** 2 + (1 - specificity) ** 2)
        elif goal.criterion == Criterion.COST:
            weight = goal.miss_weight
            losses[k] = weight * (1 - sensitivity) + (1 - weight) * (1 - specificity)
        elif goal.criterion == Criterion.MIN_SENSITIVITY:
            losses[k] = -specificity if sensitivity >= least else np.inf
        elif goal.criterion == Criterion.MIN_SPECIFICITY:
            losses[k] = -sensitivity if specificity >= least else np.inf
        else:
            losses[k] = abs(sensitivity - specificity)


@kernel
def find_optima(curve: Curve, losses: Floats, optima: Positions) -> int:
    """Fill `optima` with the best inner points, the most sensitive first, and count them.

    Of equally good points, those are left out that another beats on one side and matches on the
    other. No point of the curve may repeat.
    """
    tp, fp = curve
    least, n_optima = np.inf, 0
    for k in range(1, tp.size - 1):
        least = min(least, losses[np.uint32(k)])
    if least == np.inf:
        return 0
    for k in range(tp.size - 2, 0, -1):
        if losses[np.uint32(k)] > least + ROUNDING:
            continue
        if n_optima and tp[k] == tp[optima[n_optima - 1]]:
            optima[n_optima - 1] = k
        elif not n_optima or fp[k] < fp[optima[n_optima - 1]]:
            optima[n_optima] = k
            n_optima += 1
    return n_optima


@kernel
def bootstrap_choices(
    key: Key,
    first: int,
    out: Floats,
    cases: Stratum,
    controls: Stratum,
    observed: Curve,
    scores: Floats,
    goal: Goal,
    graded: bool,
) -> None:
    """Subjects are numbered by falling score. A replicate with no candidate is all NaN."""
    m, n, size = cases.n_subjects, controls.n_subjects, observed.tp.size
    case_draws, control_draws = np.empty((1, m + 1), np.int32), np.empty((1, n + 1), np.int32)
    tp, fp = np.empty(size, np.int32), np.empty(size, np.int32)
    origins, optima = np.empty(size, np.uint32), np.empty(size, np.uint32)
    losses, words = np.empty(size), np.empty(N_WORDS, np.uint64)
    for r in range(len(out)):
        count_draws(word(word(key, first + r), 0), cases, case_draws, words)
        count_draws(word(word(key, first + r), 1), controls, control_draws, words)
        drawn = Curve(_running_total(case_draws[0]), _running_total(control_draws[0]))
        own = _own_curve(observed, drawn, Curve(tp, fp), origins)
        fill_losses(own, goal, losses)
        if not find_optima(own, losses, optima):
            out[r].fill(np.nan)
            continue
        # `point` is where the replicate's rule falls on the observed curve.
        best, point = optima[0], np.int64(origins[optima[0]])
        cutoff = scores[point - 1]
        if not graded:
            cutoff = midpoint(cutoff, scores[origins[best + 1] - 1])
            while scores[point] > cutoff:
                point += 1
        out[r, 0] = cutoff
        out[r, 1] = (own.tp[best] - observed.tp[point]) / m
        out[r, 2] = (observed.fp[point] - own.fp[best]) / n
        out[r, 3] = _share_of_undrawn(drawn.tp, observed.tp[point])
        out[r, 4] = 1 - _share_of_undrawn(drawn.fp, observed.fp[point])


@kernel
def _running_total(counts: Counts) -> Counts:
    total = 0
    for i in range(counts.size):
        counts[i] = total = total + counts[i]
    return counts


@kernel
def _own_curve(observed: Curve, drawn: Curve, room: Curve, origins: Positions) -> Curve:
    """The replicate's curve, without the points where nobody was drawn.

    `drawn` counts the draws among the first so many subjects. `origins` gets the observed point
    that each point came from.
    """
    n_points, last_total = 0, -1
    for k in range(observed.tp.size):
        tp, fp = drawn.tp[np.uint32(observed.tp[k])], drawn.fp[np.uint32(observed.fp[k])]
        place = np.uint32(n_points)
        room.tp[place], room.fp[place], origins[place] = tp, fp, k
        n_points += tp + fp > last_total  # a branch here could not be predicted
        last_total = tp + fp
    return Curve(room.tp[:n_points], room.fp[:n_points])


@kernel
def _share_of_undrawn(drawn: Counts, n_positive: int) -> float:
    """Of the subjects not drawn, the share among the first `n_positive`; NaN if all were drawn."""
    positive = undrawn = 0
    for i in range(drawn.size - 1):
        left_out = drawn[i + 1] == drawn[i]
        undrawn += left_out
        positive += left_out & (i < n_positive)
    return positive / undrawn
