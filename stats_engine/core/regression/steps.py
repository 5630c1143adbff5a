"""The kernels of logistic refits. Each takes a row of counts or coefficients for every fit."""

import math

import numpy as np

from stats_engine.core.kernels import Counts, Floats, kernel
from stats_engine.core.logistic import BATCH, MOST_STEPS, ROUNDING, likelihood

FARTHEST = 40.0  # log odds; beyond it a probability is within 5e-18 of 0 or 1
SLOWEST = 0.5  # of the decrement before; at a slower pace, Newton's own steps are cheaper
ALIASED = 1e-12  # the share of a term's information that those before it leave, if it has none


@kernel
def probabilities(coefficients: Floats, design: Floats) -> Floats:
    """Of each pattern, under each row of coefficients."""
    n_patterns = design.shape[1]
    fitted = np.empty((len(coefficients), n_patterns))
    for r in range(len(coefficients)):
        _predict(coefficients[r], design, 0, fitted[r])
    return fitted


@kernel
def chord_steps(
    design: Floats,
    outcomes: Counts,
    counts: Counts,
    covariance: Floats,
    tolerance: float,
    coefficients: Floats,
    ranks: Counts,
) -> None:
    """Newton's method with one `covariance` throughout, so that a step needs only the score.

    A fit that settles gets its rank. One that slows down stays where it last made good progress.
    """
    n_terms, n_patterns = design.shape
    fitted, sums = np.empty((1, BATCH)), np.empty((n_terms, BATCH))
    score, trial = np.empty(n_terms), np.empty(n_terms)
    for r in range(len(counts)):
        last_decrement = math.inf
        for j in range(n_terms):
            trial[j] = coefficients[r, j]
        while not ranks[r]:
            sums.fill(0)  # each place in a batch has sums of its own, as in `likelihood`
            for start in range(0, n_patterns, BATCH):
                residuals = fitted[0, : min(BATCH, n_patterns - start)]
                _predict(trial, design, start, residuals)
                drawn, observed = counts[r, start:], outcomes[start:]
                for i in range(residuals.size):
                    residuals[i] = drawn[i] * (observed[i] - residuals[i])
                for j in range(n_terms):
                    term = design[j, start:]
                    for i in range(residuals.size):
                        sums[j, i] += residuals[i] * term[i]
            score.fill(0)
            for i in range(BATCH):
                for j in range(n_terms):
                    score[j] += sums[j, i]
            decrement = 0.0
            for j in range(n_terms):
                for k in range(n_terms):
                    decrement += score[j] * covariance[j, k] * score[k]
            if not decrement < SLOWEST * last_decrement:
                break
            settled, last_decrement = _settles(decrement, last_decrement, tolerance), decrement
            for j in range(n_terms):
                coefficients[r, j] = trial[j]
                for k in range(n_terms):
                    trial[j] += covariance[j, k] * score[k]
                if settled:
                    coefficients[r, j], ranks[r] = trial[j], n_terms


@kernel
def newton_steps(
    design: Floats,
    outcomes: Counts,
    counts: Counts,
    tolerance: float,
    coefficients: Floats,
    ranks: Counts,
) -> None:
    """Finish the fits that have no rank yet, halving steps that overshoot."""
    n_terms, n_patterns = design.shape
    cases, controls = np.empty(n_patterns, np.int32), np.empty(n_patterns, np.int32)
    step = np.empty(n_terms)
    for r in range(len(counts)):
        if ranks[r]:
            continue
        for i in range(n_patterns):
            cases[i], controls[i] = counts[r, i] * outcomes[i], counts[r, i] * (1 - outcomes[i])
        fit, highest, last_decrement, rank = coefficients[r], -math.inf, math.inf, 0
        for _ in range(MOST_STEPS):
            height, score, information = likelihood(fit, design, cases, controls)
            if not height >= highest - ROUNDING * abs(highest):
                for j in range(n_terms):
                    step[j] /= 2
                    fit[j] -= step[j]
                continue
            decrement, n_identified = _solve(information, score, step)
            highest, rank = height, max(rank, n_identified)  # separation lowers it on the way
            for j in range(n_terms):
                fit[j] += step[j]
            if _settles(decrement, last_decrement, tolerance):
                ranks[r] = rank
                break
            last_decrement = decrement


@kernel
def _settles(decrement: float, last_decrement: float, tolerance: float) -> bool:
    """Whether the next decrement will be within the tolerance, if they go on falling as fast."""
    return decrement * decrement <= tolerance * min(last_decrement, 1.0)


@kernel
def _solve(information: Floats, score: Floats, step: Floats) -> tuple[float, int]:
    """Fill in Newton's step by elimination, which uses up the other two arguments.

    Returns the decrement and the rank. A term that earlier ones determine takes no step.
    """
    n_terms, decrement, rank = score.size, 0.0, 0
    for j in range(n_terms):
        step[j] = ALIASED * information[j, j]  # for now, the least pivot that is not rounding
    for j in range(n_terms):
        if not information[j, j] > step[j]:
            information[j, j] = math.inf
            continue
        decrement += score[j] * score[j] / information[j, j]
        rank += 1
        for k in range(j + 1, n_terms):
            factor = information[k, j] / information[j, j]
            score[k] -= factor * score[j]
            for column in range(j + 1, n_terms):
                information[k, column] -= factor * information[j, column]
    for j in range(n_terms - 1, -1, -1):
        for k in range(j + 1, n_terms):
            score[j] -= information[j, k] * step[k]
        step[j] = score[j] / information[j, j]
    return decrement, rank


@kernel
def _predict(coefficients: Floats, design: Floats, start: int, fitted: Floats) -> None:
    """Fill in the probabilities of the patterns from `start` on, to 13 digits.

    A call to `exp` would keep the loop from vectorising. So exp(x) is taken as the 64th power of
    Padé's approximant of exp(x/64), whose two sides differ only in the sign of their odd part.
    """
    fitted.fill(0)
    for j in range(coefficients.size):
        coefficient, term = coefficients[j], design[j, start:]
        for i in range(fitted.size):
            fitted[i] += coefficient * term[i]
    for i in range(fitted.size):
        x = min(max(fitted[i], -FARTHEST), FARTHEST) / 64
        square = x * x
        even = 1 + square * (5 / 44 + square * (1 / 792 + square * (1 / 665280)))
        odd = x * (1 / 2 + square * (1 / 66 + square * (1 / 15840)))
        fitted[i] = (even + odd) / (even - odd)
    for i in range(fitted.size):  # apart, since one long chain of operations would stall
        odds = fitted[i]
        for _ in range(6):
            odds *= odds
        fitted[i] = odds / (1 + odds)
