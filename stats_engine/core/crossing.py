"""Whether two curves really cross, so that one AUC difference hides two opposite ones.

Empirical curves nearly always touch somewhere. So the rule asks for a split at which the partial
areas on its two sides differ in opposite directions, each by more than two standard errors.
"""

from typing import NamedTuple

import numpy as np

from stats_engine.core.clusters import influences, obuchowski_covariance, ranked_placements
from stats_engine.core.curves import Curve, area_over_specificity, sensitivity_at
from stats_engine.core.kernels import Floats, kernel
from stats_engine.core.placements import Placements, placements
from stats_engine.core.ranking import Ranking
from stats_engine.data.clusters import Clusters

N_PARTS = 10
LEAST_AREA = 0.002
LEAST_Z = 2


class Profile(NamedTuple):
    """What the rule needs of one curve."""

    placements: Placements
    areas: Floats
    """From specificity 1 down to 0.9, to 0.8, ..., to 0."""
    heights: Floats
    """The sensitivity at each of those ends."""
    clusters: Clusters | None
    """In the order of the placements."""


def profile(ranking: Ranking) -> Profile:
    placed = ranked_placements(ranking) if ranking.clusters else placements(ranking)
    return Profile(placed, *_parts(ranking.curve), ranking.clusters)


def crossing(first: Profile, second: Profile, paired: bool) -> tuple[float, float]:
    """The specificity of the clearest split, and the first's lead above it; (0, 0) if none."""
    *lefts, whole = (first.areas - second.areas).tolist()
    variances = _clustered_variances if first.clusters else _variances
    most_doubt, found = 1 / LEAST_Z**2, (0.0, 0.0)
    for i, left in enumerate(lefts):
        right = whole - left
        if left * right >= 0 or min(abs(left), abs(right)) < LEAST_AREA:
            continue
        specificity = (N_PARTS - 1 - i) / N_PARTS
        of_left, of_right = variances(first, second, i, specificity, paired)
        if (doubt := max(of_left / left**2, of_right / right**2)) < most_doubt:
            most_doubt, found = doubt, (specificity, left)
    return found


def _variances(
    first: Profile, second: Profile, split: int, specificity: float, paired: bool
) -> tuple[float, float]:
    """Of the difference in area to the left of a split, and to its right."""
    heights = first.heights.item(split), second.heights.item(split)
    return _split_variances(*first.placements, *second.placements, specificity, *heights, paired)


def _clustered_variances(
    first: Profile, second: Profile, split: int, specificity: float, paired: bool
) -> tuple[float, float]:
    def clipped(of: Profile, clip_cases: np.ufunc, clip_controls: np.ufunc) -> Placements:
        cases, controls = of.placements
        return Placements(
            clip_cases(cases, specificity), clip_controls(controls, of.heights[split])
        )

    def variance(clip_cases: np.ufunc, clip_controls: np.ufunc) -> float:
        parts = [
            (influences(clipped(each, clip_cases, clip_controls), each.clusters), each.clusters)
            for each in (first, second)
            if each.clusters
        ]
        if paired:
            parts = [(parts[0][0] - parts[1][0], parts[0][1])]
        return sum(obuchowski_covariance([part], clusters).item() for part, clusters in parts)

    return variance(np.maximum, np.minimum), variance(np.minimum, np.maximum)


@kernel
def _split_variances(
    v1: Floats,
    w1: Floats,
    v2: Floats,
    w2: Floats,
    specificity: float,
    height1: float,
    height2: float,
    paired: bool,
) -> tuple[float, float]:
    of_cases = _part_variances(v1, v2, specificity, specificity, paired)
    of_controls = _part_variances(w1, w2, height1, height2, paired)
    return of_cases[1] + of_controls[0], of_cases[0] + of_controls[1]


@kernel
def _part_variances(
    first: Floats, second: Floats, first_limit: float, second_limit: float, paired: bool
) -> tuple[float, float]:
    """Variance of the mean difference, with placements capped at a limit, and floored at it."""
    if paired:
        return _clipped_variances(first, second, first_limit, second_limit, 1.0)
    one = _clipped_variances(first, first, first_limit, first_limit, 0.0)
    other = _clipped_variances(second, second, second_limit, second_limit, 0.0)
    return one[0] + other[0], one[1] + other[1]


@kernel
def _parts(curve: Curve) -> tuple[Floats, Floats]:
    areas, heights = np.empty(N_PARTS), np.empty(N_PARTS)
    total = 0.0
    for i in range(N_PARTS):
        specificity = (N_PARTS - 1 - i) / N_PARTS
        total += area_over_specificity(curve, specificity, (N_PARTS - i) / N_PARTS)
        areas[i], heights[i] = total, sensitivity_at(curve, specificity)
    return areas, heights


@kernel
def _clipped_variances(
    x: Floats, y: Floats, x_limit: float, y_limit: float, y_weight: float
) -> tuple[float, float]:
    capped_sum = capped_squares = floored_sum = floored_squares = 0.0
    for i in range(x.size):
        capped = min(x[i], x_limit) - y_weight * min(y[i], y_limit)
        floored = max(x[i], x_limit) - y_weight * max(y[i], y_limit)
        capped_sum += capped
        capped_squares += capped * capped
        floored_sum += floored
        floored_squares += floored * floored
    n = x.size
    return (
        max(capped_squares - capped_sum * capped_sum / n, 0.0) / (n * (n - 1)),
        max(floored_squares - floored_sum * floored_sum / n, 0.0) / (n * (n - 1)),
    )
