"""The search for the maximum of a likelihood in a few parameters, which both models share.

The covariance between studies is written as LL', with L lower triangular and unbounded, so that
a singular one is an ordinary point.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from stats_engine.core.kernels import Floats

Loss = Callable[[Floats], Floats]
"""Minus the log likelihood, at each row of parameters."""

STEP = 1e-4
FLAT = 1e-4  # a curvature at which a parameter's standard error would be 100
WELL_CURVED = 0.5  # above it, a last step needs no checking
SETTLED = 1e-6  # Newton's decrement: the squared distance left, in standard errors
MOST_STEPS = 60
TRUST = {"initial_trust_radius": 0.25, "max_trust_radius": 4}  # in logits


class NotConverged(Exception):
    """No maximum was found."""


@dataclass(frozen=True)
class Fit:
    """Of the logits of sensitivity and specificity, in that order."""

    mean: Floats
    covariance: Floats
    """Of the estimate of the mean."""
    factor: Floats
    """The entries 11, 22 and, unless it is held at 0, 21 of L."""
    log_likelihood: float | None = None

    @property
    def between(self) -> Floats:
        first, second, shared = (each.item() for each in entries_of(self.factor[None]))
        return np.array([[first**2, first * shared], [first * shared, second**2 + shared**2]])


def entries_of(factors: Floats) -> tuple[Floats, Floats, Floats]:
    """L's entries 11, 22 and 21, each as a column with a row for each factor."""
    first, second, shared = factors[:, :1], factors[:, 1:2], factors[:, 2:]
    return first, second, shared if shared.size else np.zeros_like(first)


class Minimum(NamedTuple):
    point: Floats
    hessian: Floats
    """Rough: by short differences, and from before the last step."""


def minimum(loss: Loss, start: Floats) -> Minimum:
    """By a trust region on the whole Hessian, which also leaves the saddle at a spread of 0."""
    from scipy.optimize import minimize  # slow to import

    @cache
    def around(*point: float) -> tuple[float, Floats, Floats]:
        return _derivatives(loss, np.array(point), np.full(start.size, STEP))

    def stop_within_a_step(point: Floats) -> None:
        _, decrement, curved = _newton(*around(*point)[1:])
        if curved and decrement < SETTLED:
            raise StopIteration

    found = minimize(
        lambda point: around(*point)[0],
        start,
        jac=lambda point: around(*point)[1],
        hess=lambda point: around(*point)[2],
        method="trust-exact",
        callback=stop_within_a_step,
        options={"gtol": 1e-5, "maxiter": MOST_STEPS, **TRUST},
    )
    _, gradient, hessian = around(*found.x)
    step, decrement, curved = _newton(gradient, hessian)
    if not decrement < SETTLED:
        raise NotConverged
    return Minimum(found.x + step * curved, hessian)


def _newton(gradient: Floats, hessian: Floats) -> tuple[Floats, float, bool]:
    """Newton's step and decrement, and whether the loss curves well upwards in all directions."""
    curvatures, directions = np.linalg.eigh(hessian)
    step = -directions @ (gradient @ directions / np.maximum(curvatures, FLAT))
    return step, float(-gradient @ step), bool(curvatures[0] > WELL_CURVED)


def information(loss: Loss, found: Minimum) -> Floats:
    """By Richardson's extrapolation from steps so long that rounding does not show."""
    steps = 0.03 / np.sqrt(np.maximum(found.hessian.diagonal(), 1))
    near, far = (_derivatives(loss, found.point, each)[2] for each in (steps, 2 * steps))
    return (4 * near - far) / 3


def _derivatives(loss: Loss, point: Floats, steps: Floats) -> tuple[float, Floats, Floats]:
    """The value, gradient and Hessian by central differences, from one call."""
    n, along = point.size, np.diag(steps)
    i, j = np.array(list(combinations(range(n), 2))).T
    moves = np.vstack([along, along[i] + along[j]])
    values = loss(np.vstack([point, point + moves, point - moves]))
    if not np.isfinite(values).all():
        raise NotConverged
    ahead, behind = (values[1:] - values[0]).reshape(2, -1)
    bends = ahead + behind
    hessian = np.diag(bends[:n])
    hessian[i, j] = hessian[j, i] = (bends[n:] - bends[i] - bends[j]) / 2
    return float(values[0]), (ahead - behind)[:n] / (2 * steps), hessian / np.outer(steps, steps)
