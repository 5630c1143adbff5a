"""The bivariate model with binomial counts (Chu and Cole 2006), by adaptive quadrature.

A study's logits are μ + Lu, with u standard normal. An array's last axis is the studies'. Before it
comes one for the points at which the likelihood is wanted, and before that any for the nodes.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from stats_engine.core.driver import Run
from stats_engine.core.kernels import Floats
from stats_engine.methods.trials.meta.fitting import (
    FLAT,
    Fit,
    NotConverged,
    entries_of,
    information,
    minimum,
)
from stats_engine.methods.trials.meta.reitsma import Logits

WIDEST_SD = 10  # in logits; beyond it the quadrature is not to be trusted
MOST_MODE_STEPS = 200
AT_MODE = 1e-7  # the last step, after which about its square is left
LARGEST_EXPONENT = 700


class Side:
    """The cases of every study, or the controls. Its logits are measured from `centre`.

    That keeps the terms small, so that differences of the likelihood survive in huge studies.
    """

    def __init__(self, right: Floats, wrong: Floats) -> None:
        self.right, self.n = right, right + wrong
        self.share = (right + 0.5) / (self.n + 1)
        self.centre = special.logit(self.share)
        ways = -np.log1p(self.n) - special.betaln(right + 1, wrong + 1)
        self.at_centre = (ways + right * np.log(self.share) + wrong * np.log1p(-self.share)).sum()

    def rise(self, offsets: Floats) -> Floats:
        """In log likelihood from the centre."""
        loss = np.expm1(np.minimum(offsets, LARGEST_EXPONENT))
        loss *= self.share
        np.log1p(loss, out=loss)
        loss *= self.n
        return np.asarray(self.right * offsets - loss)

    def score_and_weight(self, offsets: Floats) -> tuple[Floats, Floats]:
        p = special.expit(self.centre + offsets)
        expected = self.n * p
        return self.right - expected, expected * (1 - p)


class Placed(NamedTuple):
    """The parameters, with each mean as an offset from each study's centre."""

    first_mean: Floats
    second_mean: Floats
    first: Floats
    second: Floats
    shared: Floats

    def offsets(self, u: Floats, v: Floats) -> tuple[Floats, Floats]:
        return (
            self.first_mean + self.first * u,
            self.second_mean + self.shared * u + self.second * v,
        )

    def curvature(self, w1: Floats, w2: Floats) -> tuple[Floats, Floats, Floats]:
        """Of I + L'WL: the entry 22, the ratio of 21 to it, and the determinant over it."""
        h22 = 1 + self.second**2 * w2
        rest = 1 + self.first**2 * w1 + self.shared**2 * w2 / h22
        return h22, self.shared * self.second * w2 / h22, rest

    def solve(self, w1: Floats, w2: Floats, s1: Floats, s2: Floats, u: Floats, v: Floats) -> Floats:
        """Newton's step from (u, v), given each side's weight and score there."""
        h22, ratio, rest = self.curvature(w1, w2)
        along_u, along_v = self.first * s1 + self.shared * s2 - u, self.second * s2 - v
        du = (along_u - ratio * along_v) / rest
        return np.array([du, along_v / h22 - ratio * du])


class Likelihood:
    def __init__(self, counts: Floats, n_nodes: int) -> None:
        tp, fp, fn, tn = counts.T
        self.cases, self.controls = Side(tp, fn), Side(tn, fp)
        nodes, weights = np.polynomial.hermite_e.hermegauss(n_nodes)
        self.nodes = nodes[:, None, None]
        self.log_weights = np.log(weights / weights.sum())[:, None, None] + self.nodes**2 / 2

    def log_at(self, parameters: Floats) -> float:
        at_centres = self.cases.at_centre + self.controls.at_centre
        return float(at_centres - self.loss(parameters[None])[0])

    def loss(self, points: Floats) -> Floats:
        """Minus the log likelihood, but for a constant, at each row of μ and L."""
        means = points[:, :1] - self.cases.centre, points[:, 1:2] - self.controls.centre
        placed = Placed(*means, *entries_of(points[:, 2:]))
        (u, v), weights = self._modes(placed)
        h22, ratio, rest = placed.curvature(*weights)
        peak = self._height(placed, u, v)
        # A triangular scaling, so that the cases' term depends on the first node alone.
        du, dv = self.nodes / np.sqrt(rest), self.nodes / np.sqrt(h22)
        us, vs = u + du, v - ratio * du
        firsts, seconds = placed.offsets(us, vs)
        by_first = self.cases.rise(firsts) - us**2 / 2 + self.log_weights - peak
        total = np.zeros_like(peak)
        for terms, second, at_v in zip(by_first, seconds, vs, strict=True):
            heights = self.controls.rise(second + placed.second * dv)
            heights -= (at_v + dv) ** 2 / 2
            heights += terms + self.log_weights
            total += np.exp(heights, out=heights).sum(axis=0)
        return np.asarray(-(peak + np.log(total / np.sqrt(h22 * rest))).sum(axis=1))

    def _height(self, placed: Placed, u: Floats, v: Floats) -> Floats:
        first, second = placed.offsets(u, v)
        return self.cases.rise(first) + self.controls.rise(second) - (u**2 + v**2) / 2

    def _modes(self, placed: Placed) -> tuple[Floats, tuple[Floats, Floats]]:
        """By damped Newton steps from the normal approximation's; also the weights there."""
        zero = np.zeros_like(placed.first_mean)
        w1, w2 = (side.n * side.share * (1 - side.share) for side in (self.cases, self.controls))
        modes = placed.solve(w1, w2, -w1 * placed.first_mean, -w2 * placed.second_mean, zero, zero)
        moved = np.ones_like(zero)
        for _ in range(MOST_MODE_STEPS):
            first, second = placed.offsets(*modes)
            s1, w1 = self.cases.score_and_weight(first)
            s2, w2 = self.controls.score_and_weight(second)
            if moved.max() < AT_MODE:
                return modes, (w1, w2)
            du, dv = step = placed.solve(w1, w2, s1, s2, *modes)
            moved = np.maximum(abs(placed.first * du), abs(placed.shared * du + placed.second * dv))
            modes += step / np.maximum(moved, 1)  # within one logit, the weights change little
        raise NotConverged


def fit_binomial(counts: Floats, n_nodes: int, run: Run, *, correlated: bool) -> Fit:
    """Laplace's approximation is cheap and lands close, so it gives the start."""
    rough = Logits(counts + 0.5)
    point = np.append(rough.values.mean(axis=1), rough.rough_factor(correlated=correlated))
    for each in run.track(sorted({1, n_nodes})):
        likelihood = Likelihood(counts, each)
        found = minimum(likelihood.loss, point)
        point = found.point
        if np.abs(point[2:]).max() > WIDEST_SD:
            raise NotConverged
    covariance = _covariance_of_mean(information(likelihood.loss, found))
    return Fit(point[:2], covariance, point[2:], likelihood.log_at(point))


def _covariance_of_mean(observed: Floats) -> Floats:
    """Its block of the inverse information, without the directions of L in which that is flat."""
    curvatures, directions = np.linalg.eigh(observed[2:, 2:])
    curved = curvatures > FLAT
    links = observed[:2, 2:] @ directions[:, curved]
    precision = observed[:2, :2] - links / curvatures[curved] @ links.T
    if np.linalg.eigvalsh(precision)[0] < FLAT:
        raise NotConverged
    return np.asarray(np.linalg.inv(precision))
