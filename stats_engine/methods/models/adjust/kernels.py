"""The loops of the bootstrap. A row of `drawn` lists the subjects of one replicate.

A matrix of `values` has a row for each subject: the intercept's 1, the terms, and last the marker.
"""

import math

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.draws import Key, uniform, word
from stats_engine.core.kernels import Floats, Positions, kernel

Integers = NDArray[np.intp]

ROUNDING = 1e-12
ROOT_OF_TWO_PI = math.sqrt(2 * math.pi)
FARTHEST_PROBIT = 30.0  # the normal tail beyond it is still above 0


@kernel
def draw(key: Key, replicates: Integers, sizes: Integers, drawn: Positions) -> None:
    """With replacement, within strata that follow each other and have these sizes."""
    for r in range(len(drawn)):
        stream, start = word(key, replicates[r]), 0
        for size in sizes:
            for i in range(start, start + size):
                drawn[r, i] = start + int(uniform(stream, i) * size)
            start += size


@kernel
def add_products(values: Floats, drawn: Positions, products: Floats) -> None:
    """Add up the lower triangle of each replicate's sums of products."""
    for r in range(len(drawn)):
        for subject in drawn[r]:
            for j in range(values.shape[1]):
                value = values[subject, j]
                for k in range(j + 1):
                    products[r, j, k] += value * values[subject, k]


@kernel
def subtract_fit(values: Floats, drawn: Positions, coefficients: Floats, residuals: Floats) -> None:
    """One expression serves cases and controls, so that their ties stay ties."""
    n_coefficients = coefficients.shape[1]
    for r in range(len(drawn)):
        for i in range(drawn.shape[1]):
            subject, fitted = drawn[r, i], 0.0
            for j in range(n_coefficients):
                fitted += coefficients[r, j] * values[subject, j]
            residuals[r, i] = values[subject, n_coefficients] - fitted


@kernel
def count_below(rising: Floats, cases: Floats, below: Positions, up_to: Positions) -> None:
    """For each case, the controls of its replicate that are lower, and those that are not higher.

    All cases take each step of the bisection together, so that no step waits for the last.
    """
    n_controls = rising.shape[1]
    for r in range(len(cases)):
        controls, values, places, left = rising[r], cases[r], below[r], n_controls
        for i in range(values.size):
            places[i] = 0
        while left > 1:
            half = np.uint32(left // 2)
            for i in range(values.size):
                places[i] += half * np.uint32(controls[places[i] + half] < values[i])
            left -= left // 2
        for i in range(values.size):
            places[i] += np.uint32(controls[places[i]] < values[i])
            low = np.int64(places[i])
            high = n_controls if low < n_controls and controls[low] == values[i] else low
            while low < high:
                middle = (low + high) // 2
                low, high = (middle + 1, high) if controls[middle] == values[i] else (low, middle)
            up_to[r, i] = low


@kernel
def _detected(low: float, high: float, rate: float) -> float:
    """How much of a case is positive at a false-positive rate. A tie spreads from low to high."""
    if low == high:
        return 1.0 if low <= rate + ROUNDING else 0.0
    return min(max((rate - low) / (high - low), 0.0), 1.0)


@kernel
def mean_detected(low: Floats, high: Floats, rates: Floats, sensitivities: Floats) -> None:
    for r in range(len(low)):
        for k in range(rates.size):
            total = 0.0
            for i in range(low.shape[1]):
                total += _detected(low[r, i], high[r, i], rates[k])
            sensitivities[r, k] = total / low.shape[1]


@kernel
def add_probit_system(
    terms: Floats,
    drawn: Positions,
    placed: tuple[Floats, Floats],
    grid: tuple[Floats, Floats],
    coefficients: Floats,
    system: Floats,
) -> None:
    """Add up the lower triangle of the ROC-GLM's information, and in a last row its score.

    `grid` has the false-positive rates and their probits, whose coefficient is the last.
    """
    (low, high), (rates, probits), p = placed, grid, terms.shape[1]
    for r in range(len(drawn)):
        for i in range(drawn.shape[1]):
            subject, shift, weight, moment, score = drawn[r, i], 0.0, 0.0, 0.0, 0.0
            for j in range(p):
                shift += coefficients[r, j] * terms[subject, j]
            for k in range(rates.size):
                share = _detected(low[r, i], high[r, i], rates[k])
                slope, curvature = _probit_derivatives(
                    shift + coefficients[r, p] * probits[k], share
                )
                weight += curvature
                moment += curvature * probits[k]
                score += slope
                system[r, p, p] += curvature * probits[k] * probits[k]
                system[r, p + 1, p] += slope * probits[k]
            for j in range(p):
                system[r, p, j] += moment * terms[subject, j]
                system[r, p + 1, j] += score * terms[subject, j]
                for k in range(j + 1):
                    system[r, j, k] += weight * terms[subject, j] * terms[subject, k]


@kernel
def _probit_derivatives(probit: float, share: float) -> tuple[float, float]:
    """The first of one record's log likelihood, and minus the second."""
    x = min(max(probit, -FARTHEST_PROBIT), FARTHEST_PROBIT)
    tail, density = math.erfc(abs(x) / math.sqrt(2)) / 2, math.exp(-x * x / 2) / ROOT_OF_TWO_PI
    up, down = density / (tail if x < 0 else 1 - tail), density / (1 - tail if x < 0 else tail)
    return share * up - (1 - share) * down, share * up * (up + x) + (1 - share) * down * (down - x)
