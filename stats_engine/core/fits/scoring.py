"""Fisher scoring for a rank model (Dorfman and Alf 1969), at a cost linear in the categories.

A cut touches only the two categories beside it, so the cuts' information is tridiagonal, and
eliminating them leaves two equations for θ. Two things keep the search safe where the likelihood
is flat or bent: a step that disappoints is damped (Marquardt 1963), and a cut moves so that its
pooled share of the subjects, which θ hardly affects, changes in a straight line.
"""

import math
from typing import NamedTuple

import numpy as np

from stats_engine.core.fits.latent import (
    BY_FIRST,
    BY_SECOND,
    CALLED,
    CASES,
    CONTROLS,
    DENSITY,
    N_COLUMNS,
    REST,
    Latent,
    Theta,
    find_cut,
    latent_of,
    slopes_at,
)
from stats_engine.core.kernels import Floats, kernel

LEAST_GAIN = 1e-10
ROUNDING = 2e-14  # of a log-likelihood, as a share of it
MOST_STEPS = 1000
LONGEST_STEP = 1.0
# Damping is in multiples of each parameter's own information.
FIRST_DAMPING, LEAST_DAMPING, MOST_DAMPING = 1e-4, 1e-12, 1e8
DAMPING_THAT_HALVES_CUTS = 1e3
LEAST_INFORMATION = 1e-30
# The columns of the cuts' equations. The last three are right-hand sides.
DIAGONAL, BESIDE, WITH_FIRST, WITH_SECOND, SCORE = range(5)


class Search(NamedTuple):
    """Where θ starts, and its limits. Equal limits hold a parameter."""

    start: Theta
    lowest: Theta
    highest: Theta


class Quadratic(NamedTuple):
    """The log-likelihood near θ when the cuts follow: its slopes and expected information."""

    by_first: float
    by_second: float
    first: float
    shared: float
    second: float


class Summit(NamedTuple):
    """Where a search ended."""

    converged: bool
    theta: Theta
    log_likelihood: float
    quadratic: Quadratic
    cuts: Floats
    probabilities: Floats
    """Of each category, for controls and for cases."""


@kernel
def maximise(family: int, counts: Floats, search: Search) -> Summit:
    """`counts` has a row of controls and one of cases, from the most suspicious category down."""
    n_categories, theta, sizes = counts.shape[1], search.start, _sizes(counts)
    total, weight = sizes[0] + sizes[1], sizes[1] / (sizes[0] + sizes[1])
    cuts, points = _start(latent_of(family, theta), counts, weight, total)
    tried_cuts, tried_points = cuts.copy(), points.copy()
    equations = np.empty((n_categories + 1, 5))
    height = log_likelihood(counts, points)
    quadratic, cuts_gain = Quadratic(0.0, 0.0, 0.0, 0.0, 0.0), 0.0
    damping, moved, converged = FIRST_DAMPING, True, False
    for _ in range(MOST_STEPS if math.isfinite(height) else 0):
        if moved:
            direct = _equations(latent_of(family, theta), counts, sizes, cuts, points, equations)
            quadratic, cuts_gain = _eliminate_cuts(direct, equations)
        step = best_step(_damped(quadratic, damping), theta, search)
        theta_gain, noise = _gain(quadratic, step), ROUNDING * abs(height)
        converged = cuts_gain + theta_gain < max(LEAST_GAIN, noise)
        if converged or not damping < MOST_DAMPING:
            break
        length = 1 / (1 + damping / DAMPING_THAT_HALVES_CUTS)
        hoped = theta_gain + cuts_gain * length * (2 - length)
        tried = theta[0] + step[0], theta[1] + step[1]
        slack = max(0.03 * math.sqrt(min(hoped / n_categories, 1.0)) / total, 1e-15)
        _move_cuts(latent_of(family, tried), weight, step, length, slack, equations,
                   cuts, points, tried_cuts, tried_points)  # fmt: skip
        reached = log_likelihood(counts, tried_points)
        damping = _next_damping(damping, quadratic, step, (reached - height + noise) / hoped)
        moved = reached >= height - noise
        if moved:
            theta, height = tried, reached
            cuts, tried_cuts, points, tried_points = tried_cuts, cuts, tried_points, points
    return Summit(converged, theta, height, quadratic, cuts[1:-1], _probabilities(points))


@kernel
def log_likelihood(counts: Floats, points: Floats) -> float:
    total = lost = 0.0
    for k in range(counts.shape[1]):
        for side in range(2):
            if counts[side, k]:
                probability = _probability(points, k, side)
                if not probability > 0:
                    return -math.inf
                # Kahan's sum, so that a small gain still shows among a million terms.
                term = counts[side, k] * math.log(probability) - lost
                lost = ((total + term) - total) - term
                total += term
    return total


@kernel
def best_step(quadratic: Quadratic, theta: Theta, search: Search) -> Theta:
    """The top of the quadratic within the limits: inside them, or else on an edge."""
    g0, g1, first, shared, second = quadratic
    low0, high0 = _room(theta[0], search.lowest[0], search.highest[0])
    low1, high1 = _room(theta[1], search.lowest[1], search.highest[1])
    determinant = first * second - shared * shared
    best = (second * g0 - shared * g1) / determinant, (first * g1 - shared * g0) / determinant
    if determinant > 0 and low0 <= best[0] <= high0 and low1 <= best[1] <= high1:
        return best
    best = 0.0, 0.0
    for edge0, edge1 in ((low0, low1), (high0, high1)):
        for step in (
            (edge0, min(max((g1 - shared * edge0) / second, low1), high1)),
            (min(max((g0 - shared * edge1) / first, low0), high0), edge1),
        ):
            if _gain(quadratic, step) > _gain(quadratic, best):
                best = step
    return best


@kernel
def _room(value: float, lowest: float, highest: float) -> tuple[float, float]:
    return max(lowest - value, -LONGEST_STEP), min(highest - value, LONGEST_STEP)


@kernel
def _curvature(quadratic: Quadratic, step: Theta) -> float:
    x, y = step
    return quadratic.first * x * x + 2 * quadratic.shared * x * y + quadratic.second * y * y


@kernel
def _gain(quadratic: Quadratic, step: Theta) -> float:
    rise = quadratic.by_first * step[0] + quadratic.by_second * step[1]
    return rise - _curvature(quadratic, step) / 2


@kernel
def _damped(quadratic: Quadratic, damping: float) -> Quadratic:
    by_first, by_second, first, shared, second = quadratic
    first, second = max(first, LEAST_INFORMATION), max(second, LEAST_INFORMATION)
    return Quadratic(by_first, by_second, first * (1 + damping), shared, second * (1 + damping))


@kernel
def _next_damping(damping: float, quadratic: Quadratic, step: Theta, success: float) -> float:
    """`success` is the gain over the gain hoped for. A poor step is at least halved."""
    if success > 0.75:
        return max(damping / 3, LEAST_DAMPING)
    if success > 0.25:
        return damping
    apart = quadratic.first * step[0] ** 2 + quadratic.second * step[1] ** 2
    along = max(_curvature(quadratic, step), 0.0) / apart if apart > 0 else 1.0
    return (2 if success > 0 else 4) * damping + along


@kernel
def _sizes(counts: Floats) -> tuple[float, float]:
    n_controls = n_cases = 0.0
    for k in range(counts.shape[1]):
        n_controls += counts[CONTROLS, k]
        n_cases += counts[CASES, k]
    return n_controls, n_cases


@kernel
def _start(latent: Latent, counts: Floats, weight: float, total: float) -> tuple[Floats, Floats]:
    """Cuts at the pooled cumulative shares, which rise strictly, between two fixed ends."""
    n_categories = counts.shape[1]
    cuts, points = np.zeros(n_categories + 1), np.zeros((n_categories + 1, 2, N_COLUMNS))
    for side in range(2):
        points[0, side, REST] = points[n_categories, side, CALLED] = 1.0
    called = 0.0
    for k in range(1, n_categories):
        called += counts[CONTROLS, k - 1] + counts[CASES, k - 1]
        cuts[k] = find_cut(latent, weight, called / total, cuts[k - 1], 0.01 / total, points, k)
    return cuts, points


@kernel
def _probability(points: Floats, k: int, side: int) -> float:
    if points[k, side, CALLED] < 0.5:
        return float(points[k + 1, side, CALLED] - points[k, side, CALLED])
    return float(points[k, side, REST] - points[k + 1, side, REST])


@kernel
def _probabilities(points: Floats) -> Floats:
    probabilities = np.empty((2, len(points) - 1))
    for side in range(2):
        for k in range(len(points) - 1):
            probabilities[side, k] = max(_probability(points, k, side), 0.0)
    return probabilities


@kernel
def _equations(
    latent: Latent, counts: Floats, sizes: Theta, cuts: Floats, points: Floats, equations: Floats
) -> Quadratic:
    """Fill in a row of the scoring equations for each cut, and return those of θ."""
    for k in range(1, cuts.size - 1):
        for side in range(2):
            points[k, side, BY_FIRST], points[k, side, BY_SECOND] = slopes_at(
                latent, side, cuts[k], points[k, side, CALLED], points[k, side, DENSITY]
            )
    equations.fill(0.0)
    by_first = by_second = first = shared = second = 0.0
    for k in range(cuts.size - 1):
        for side in range(2):
            probability = _probability(points, k, side)
            if probability < 1e-290:
                continue
            seen, expected = counts[side, k] / probability, sizes[side] / probability
            d0 = points[k + 1, side, BY_FIRST] - points[k, side, BY_FIRST]
            d1 = points[k + 1, side, BY_SECOND] - points[k, side, BY_SECOND]
            by_first += seen * d0
            by_second += seen * d1
            first += expected * d0 * d0
            shared += expected * d0 * d1
            second += expected * d1 * d1
            before, after = -points[k, side, DENSITY], points[k + 1, side, DENSITY]
            equations[k, BESIDE] += expected * before * after
            for cut, slope in ((k, before), (k + 1, after)):
                equations[cut, DIAGONAL] += expected * slope * slope
                equations[cut, WITH_FIRST] += expected * slope * d0
                equations[cut, WITH_SECOND] += expected * slope * d1
                equations[cut, SCORE] += seen * slope
    return Quadratic(by_first, by_second, first, shared, second)


@kernel
def _eliminate_cuts(direct: Quadratic, equations: Floats) -> tuple[Quadratic, float]:
    """The Schur complement, and what the cuts alone can gain. Solves `equations` in place."""
    by_first, by_second, first, shared, second = direct
    last, cuts_gain = len(equations) - 1, 0.0
    for k in range(1, last):
        pivot, beside = equations[k, DIAGONAL], equations[k, BESIDE]
        x, y, score = equations[k, WITH_FIRST], equations[k, WITH_SECOND], equations[k, SCORE]
        inverse = 1 / pivot if pivot > 0 else math.nan
        by_first -= x * score * inverse
        by_second -= y * score * inverse
        first -= x * x * inverse
        shared -= x * y * inverse
        second -= y * y * inverse
        cuts_gain += score * score * inverse / 2
        equations[k + 1, DIAGONAL] -= beside * beside * inverse
        for column in range(WITH_FIRST, SCORE + 1):
            equations[k + 1, column] -= beside * inverse * equations[k, column]
    for k in range(last - 1, 0, -1):
        for column in range(WITH_FIRST, SCORE + 1):
            known = equations[k, BESIDE] * equations[k + 1, column]
            equations[k, column] = (equations[k, column] - known) / equations[k, DIAGONAL]
    return Quadratic(by_first, by_second, first, shared, second), cuts_gain


@kernel
def _move_cuts(
    latent: Latent,
    weight: float,
    step: Theta,
    length: float,
    slack: float,
    solved: Floats,
    cuts: Floats,
    points: Floats,
    new_cuts: Floats,
    new_points: Floats,
) -> None:
    """Let the cuts follow θ's `step`, and take `length` of a step of their own."""
    for k in range(1, cuts.size - 1):
        following = solved[k, WITH_FIRST] * step[0] + solved[k, WITH_SECOND] * step[1]
        move, share = length * solved[k, SCORE] - following, 0.0
        for side in range(2):
            by_theta = points[k, side, BY_FIRST] * step[0] + points[k, side, BY_SECOND] * step[1]
            called = points[k, side, CALLED] + points[k, side, DENSITY] * move + by_theta
            share += called * (weight if side == CASES else 1 - weight)
        if 0 < share < 1:
            new_cuts[k] = find_cut(latent, weight, share, cuts[k] + move, slack, new_points, k)
        else:  # too far, which the likelihood will show
            for side in range(2):
                new_points[k, side, CALLED] = new_points[k, side, REST] = math.nan
