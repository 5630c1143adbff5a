"""The best two-sided rule for each number of false positives, whether or not the rules nest.

With k false positives, a of them low and k − a high, a rule finds the cases below one control and
those above another. The best a for every k is a (max, +) convolution of two rising sequences
(Martínez-Camblor et al. 2017).
"""

import math

import numpy as np

from stats_engine.core.curves import Curve
from stats_engine.core.kernels import Floats, Positions, kernel
from stats_engine.core.steps import mirrored, step_heights

BEND = 1e-9  # in cases; anything less is rounding along a straight stretch
VECTOR_GAIN = 10  # adding up a whole sequence beats picking out its rises, unless they are rarer


@kernel
def strict_heights(curve: Curve) -> tuple[Floats, Positions]:
    """The most cases found with 0, 1, ... false positives, when ties count for nothing.

    Wherever that number rises, also the fewest low false positives that achieve it.
    """
    below, above = step_heights(mirrored(curve), False), step_heights(curve, False)
    found, n_low = np.zeros(above.size), np.zeros(above.size, np.uint32)
    high_rises = _bends(above, False)
    for low in _bends(below, False):
        for high in high_rises:
            if low + high >= found.size:
                break
            if below[low] + above[high] > found[low + high]:
                found[low + high], n_low[low + high] = below[low] + above[high], low
    for k in range(1, found.size):
        found[k] = max(found[k], found[k - 1])
    return found, n_low


@kernel
def unnested_heights(curve: Curve, share_ties: bool) -> Floats:
    """The most cases found with 0, 1, ... false positives."""
    shared = share_ties and tied_pairs(curve) > 0
    if not shared and curve.fp[-1] > VECTOR_GAIN * curve.tp[-1]:
        return strict_heights(curve)[0]
    below, above = step_heights(mirrored(curve), shared), step_heights(curve, shared)
    found = np.zeros(above.size)
    _raise_to_sums(found, below, _bends(below, shared), above)
    if shared:
        # Both sequences then rise at every tied control, but along straight stretches, so a best
        # sum has one of its terms at a bend.
        _raise_to_sums(found, above, _bends(above, shared), below)
    return found


@kernel
def _raise_to_sums(found: Floats, one: Floats, places: Positions, other: Floats) -> None:
    for place in places:
        height, rest = one[place], found[place:]
        for k in range(rest.size):
            rest[k] = max(rest[k], height + other[k])


@kernel
def tied_pairs(curve: Curve) -> int:
    """The case-control pairs that have one value."""
    total = 0
    for k in range(curve.tp.size - 1):
        total += (curve.tp[k + 1] - curve.tp[k]) * (curve.fp[k + 1] - curve.fp[k])
    return total


def staircase_se(sensitivities: Floats, n_cases: int) -> float:
    """Of the area under steps of equal width (Martínez-Camblor et al. 2021, theorem 1)."""
    n_controls = sensitivities.size
    rises = np.diff(sensitivities, prepend=0, append=1)
    at = np.arange(n_controls + 1) / n_controls
    of_cases = max((rises * (at - (rises * at).sum()) ** 2).sum(), 0)
    return math.sqrt(of_cases / n_cases + sensitivities.var() / n_controls)


@kernel
def _bends(heights: Floats, slowing_only: bool) -> Positions:
    """The first place, and each that is reached by a rise; or by a steeper one than the next."""
    places = np.zeros(heights.size, np.uint32)
    count = 1
    for k in range(1, heights.size):
        next_rise = heights[min(k + 1, heights.size - 1)] - heights[k]
        places[count] = k
        count += heights[k] - heights[k - 1] > slowing_only * next_rise + BEND
    return places[:count]
