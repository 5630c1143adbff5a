"""Logistic regression with Firth's (1993) penalty, which has a maximum under separation too."""

import math

import numpy as np
from scipy import special

from stats_engine.core.kernels import Counts, Floats
from stats_engine.core.logistic import LogisticFit, NoFit, likelihood

MOST_STEPS = 2000
MOST_STRETCH = 16
SETTLED = 1e-12  # the squared length of a step, in standard errors
ROUNDING = 1e-13  # of the penalised likelihood, as a share


def fit_firth(design: Floats, cases: Counts, controls: Counts) -> LogisticFit:
    """Maximise log L + ½ log det(X'WX). The arguments are `fit_logistic`'s, and of full rank.

    The penalty acts as if each pattern had half its leverage in further cases, and as many
    controls. A step is Newton's for those larger counts. That is often too short, so it is
    stretched by the curvature that the last one met (Barzilai and Borwein 1988), and halved where
    it overshoots.
    """
    sizes = cases + controls
    coefficients, step, highest = np.zeros(len(design)), np.zeros(len(design)), -math.inf
    last_score = np.zeros(len(design))
    for _ in range(MOST_STEPS):
        height, score, information = likelihood(coefficients + step, design, cases, controls)
        sign, log_determinant = np.linalg.slogdet(information)
        penalised = height + log_determinant / 2
        if not (sign > 0 and penalised >= highest - ROUNDING * (abs(height) + abs(penalised))):
            step /= 2
            continue
        coefficients, highest = coefficients + step, penalised
        fit = LogisticFit(coefficients, np.asarray(np.linalg.inv(information), np.float64), height)
        log_odds = fit.log_odds(design)
        p, q = special.expit(log_odds), special.expit(-log_odds)
        spread = np.einsum("jk,ki->ji", fit.covariance, design)  # `variances`, for many terms
        leverages = sizes * p * q * np.einsum("ji,ji->i", design, spread)
        score += np.einsum("ji,i->j", design, leverages * (0.5 - p))
        information += np.einsum("ji,ki->jk", design * (leverages * p * q), design)
        expected, met = step @ information @ step, step @ (last_score - score)
        step[:], last_score = np.linalg.solve(information, score), score
        if step @ score < SETTLED:
            return fit
        if expected:
            step *= expected / max(met, expected / MOST_STRETCH)
    raise NoFit("not_converged")
