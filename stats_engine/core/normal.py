"""Curves of markers whose values are normal in each class."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from stats_engine.core.curves import Curve
from stats_engine.core.kernels import Counts, Floats, kernel

MOST_SKEWNESS = 1


def bivariate_cdf(x: ArrayLike, y: ArrayLike, correlation: ArrayLike) -> Floats:
    """P(X ≤ x, Y ≤ y) for standard normals with |correlation| < 1, by Owen's (1956) T function.

    scipy's own routine integrates at random, so it would not repeat exactly.
    """
    # Owen's formula is continuous at 0 and flat past 40, but cannot be evaluated at 0 or infinity.
    h, k = (np.where(np.abs(v) < 1e-100, 1e-100, np.clip(v, -40.0, 40.0)) for v in (x, y))
    rho = np.asarray(correlation)
    root = np.sqrt(1 - rho * rho)
    tails = special.owens_t(h, (k / h - rho) / root) + special.owens_t(k, (h / k - rho) / root)
    halves = (special.ndtr(h) + special.ndtr(k)) / 2 - 0.5 * ((h < 0) != (k < 0))
    return np.asarray(np.clip(halves - tails, 0, 1))


def binormal_covariance(a: float, b: float, n_cases: int, n_controls: int) -> Floats:
    """Of a = (mean₁ − mean₀)/sd₁ and b = sd₀/sd₁, where 1 marks the cases, by the delta method."""
    of_cases, of_controls = 1 / (2 * (n_cases - 1)), 1 / (2 * (n_controls - 1))
    of_a = 1 / n_cases + b * b / n_controls + a * a * of_cases
    return np.array(
        [[of_a, a * b * of_cases], [a * b * of_cases, b * b * (of_cases + of_controls)]]
    )


def exact_unit(largest: float) -> float:
    """A power of 2 near the largest value: dividing by it is exact, and keeps squares finite."""
    return math.ldexp(0.5, math.frexp(largest)[1])


def is_too_skewed(scores: Floats, curve: Curve) -> bool:
    """Whether either class is too lopsided to pass for normal. Each must have some spread."""
    scaled = scores / np.abs(scores).max()  # so that cubes stay finite
    for called in curve:
        shares = np.diff(called) / called[-1]
        deviations = scaled - (shares * scaled).sum()
        third, second = (shares * deviations**3).sum(), (shares * deviations**2).sum()
        if abs(third) > MOST_SKEWNESS * second**1.5:
            return True
    return False


@kernel
def mean_and_sd(scores: Floats, called: Counts) -> tuple[float, float]:
    """Of one class, from each block's score and that class's side of a curve over those blocks."""
    total = 0.0
    for k in range(scores.size):
        total += (called[k + 1] - called[k]) * scores[k]
    mean, squares, most = total / called[-1], 0.0, 0
    for k in range(scores.size):
        count = called[k + 1] - called[k]
        squares += count * (scores[k] - mean) ** 2
        most = max(most, count)
    # A class with one value has no spread, whatever rounding made of its mean.
    return mean, np.sqrt(squares / (called[-1] - 1)) if most < called[-1] else 0.0
