"""The Bayesian bootstrap of the empirical curve (Gu, Ghosal and Roy 2008).

Dirichlet weights are exponential variates over their sum. Subjects who join every marker's curve
at one point need only the sum of theirs, which is one gamma variate.
"""

import math
from collections.abc import Sequence

import numpy as np

from stats_engine.core.curves import Curve, last_at_most
from stats_engine.core.draws import Key, uniform, word
from stats_engine.core.driver import Resampling
from stats_engine.core.kernels import Counts, Floats, kernel
from stats_engine.core.measures import Measure, read_off
from stats_engine.core.ranking import Ranking
from stats_engine.core.strata import Stratum, strata

WHOLE = 2**30  # weights are rounded to parts of this, and are then read like counts
MOST_MULTIPLIED = 18  # so many uniform numbers cannot underflow


def bayesian_resampling(paired: Sequence[Ranking], measures: Sequence[Measure]) -> Resampling:
    """A draw is each measure of the first marker, then of the second, and so on."""
    cases, controls = map(_merged, strata(paired, corners_only=True))
    reading = sum(measure.nanoseconds(cases.observed.shape[1]) for measure in measures)
    return Resampling(
        bayesian_measures,
        (cases, controls, np.array(measures)),
        n_values=len(paired) * len(measures),
        nanoseconds=15 * (cases.sizes.size + controls.sizes.size) + len(paired) * reading,
    )


def _merged(stratum: Stratum) -> Stratum:
    points = stratum.points
    starts = np.flatnonzero(np.append(True, (points[:, 1:] != points[:, :-1]).any(axis=0)))
    sizes = np.add.reduceat(stratum.sizes, starts, dtype=np.int32)
    order = sizes.argsort(kind="stable")
    return stratum._replace(sizes=sizes[order], points=points.take(starts[order], axis=1))


@kernel
def bayesian_measures(
    key: Key, first: int, out: Floats, cases: Stratum, controls: Stratum, measures: Floats
) -> None:
    tp, fp = np.empty(cases.observed.shape, np.int32), np.empty(cases.observed.shape, np.int32)
    for r in range(len(out)):
        for side, (stratum, called) in enumerate(((cases, tp), (controls, fp))):
            weigh(word(word(key, first + r), side), stratum, called)
        for marker in range(len(tp)):
            curve = Curve(tp[marker], fp[marker])
            for i in range(len(measures)):
                kind, at, to = int(measures[i, 0]), measures[i, 1], measures[i, 2]
                out[r, marker * len(measures) + i] = read_off(curve, curve, kind, at, to)


@kernel
def weigh(key: Key, stratum: Stratum, called: Counts) -> None:
    """Fill a row of `called` with this class's side of each marker's curve in one draw."""
    sizes, points = stratum.sizes, stratum.points
    variates, weights = gamma_variates(key, sizes), np.empty(called.shape[1])
    for marker in range(len(called)):
        weights.fill(0.0)
        total = so_far = 0.0
        for unit in range(sizes.size):
            weights[points[marker, unit]] += variates[unit]
            total += variates[unit]
        scale = WHOLE / total
        for k in range(weights.size):
            so_far += weights[k]
            called[marker, k] = int(so_far * scale + 0.5)


@kernel
def gamma_variates(key: Key, shapes: Counts) -> Floats:
    """A sum of exponential variates is the logarithm of a product. `shapes` must rise."""
    variates, start = np.ones(shapes.size), 0
    n_small = last_at_most(shapes, float(MOST_MULTIPLIED)) + 1
    for factor in range(MOST_MULTIPLIED):  # a factor at a time, in a loop that vectorises
        stream, products = word(key, factor), variates[start:n_small]
        for i in range(products.size):
            products[i] *= 1 - uniform(stream, i)
        start = last_at_most(shapes, factor + 1.0) + 1
    for i in range(n_small):
        variates[i] = -math.log(variates[i])
    for i in range(n_small, shapes.size):
        variates[i] = _large_gamma_variate(word(key, MOST_MULTIPLIED + i), shapes[i])
    return variates


@kernel
def _large_gamma_variate(key: Key, shape: int) -> float:
    """Marsaglia and Tsang (2000)."""
    mode, used = shape - 1 / 3, 0
    while True:
        radius = math.sqrt(-2 * math.log(1 - uniform(key, used)))
        normal = radius * math.cos(2 * math.pi * uniform(key, used + 1))
        cube = (1 + normal / math.sqrt(9 * mode)) ** 3
        bound = normal * normal / 2 + mode * (1 - cube + math.log(cube)) if cube > 0 else -math.inf
        if math.log(1 - uniform(key, used + 2)) < bound:
            return mode * cube
        used += 3
