"""Ratings and measurements as ordered categories, and the patterns that no curve can fit.

Neighbouring values that only cases have, or only controls, form one category. That changes no
estimate (Metz, Herman and Shen 1998). Counts are a row of controls and a row of cases, from the
most suspicious category down.
"""

import numpy as np
from scipy import special

from stats_engine.core.curves import Curve
from stats_engine.core.kernels import Floats, Positions
from stats_engine.core.strata import point_after


def category_of_blocks(curve: Curve) -> Positions:
    """For a curve without repeated points."""
    return point_after(curve, True) - np.uint32(1)


def category_counts(curve: Curve) -> Floats:
    fresh = np.flatnonzero(np.diff(curve.tp + curve.fp, prepend=-1))  # a replicate repeats points
    distinct = Curve(curve.tp[fresh], curve.fp[fresh])
    categories = category_of_blocks(distinct)
    return np.array([np.bincount(categories, np.diff(side)) for side in reversed(distinct)])


def curve_of(counts: Floats) -> Curve:
    called = np.zeros((2, counts.shape[1] + 1), np.int32)
    called[:, 1:] = counts.cumsum(axis=1)
    return Curve(tp=called[1], fp=called[0])


def coarsened(counts: Floats, n_categories: int) -> Floats:
    """At most so many categories, finest in the tails, where curves differ most in shape."""
    called = counts.sum(axis=0).cumsum()
    reach = np.log(called[-1])
    steps = called[-1] * special.expit(np.linspace(-reach, reach, n_categories - 1))
    starts = np.unique(np.append(0, called.searchsorted(steps)))
    return np.ascontiguousarray(np.add.reduceat(counts, starts, axis=1))


def fits_a_step(curve: Curve) -> bool:
    """Whether a flat or an upright line passes all inner points: b is 0 or ∞ (Metz 1989)."""
    for along, across in (curve, curve[::-1]):
        inner = across[(along > 0) & (along < along[-1])]
        if not inner.size or inner[0] == inner[-1]:
            return True
    return False


def hugs_the_corner(curve: Curve) -> bool:
    """Whether every point lies on the perfect curve."""
    return bool(np.all((curve.fp == 0) | (curve.tp == curve.tp[-1])))


def never_beats_chance(curve: Curve) -> bool:
    tp, fp = (side.astype(np.int64) for side in curve)
    return bool(np.all(tp * fp[-1] <= fp * tp[-1]))
