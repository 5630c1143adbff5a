"""The kernels of `adjust`, against numpy and the definitions."""

import numpy as np
from pytest import approx
from scipy import optimize, stats

from stats_engine.methods.models.adjust import kernels

RANDOM = np.random.default_rng(1)
VALUES = RANDOM.normal(size=(9, 3))
DRAWN = RANDOM.integers(9, size=(2, 12)).astype(np.uint32)
LOW = RANDOM.integers(10, size=DRAWN.shape) / 10
HIGH = LOW + RANDOM.choice([0, 0.1], DRAWN.shape)
RATES = np.array([0.13, 0.3, 0.55])


def detected(low, high):
    """By case and rate: a step, or a ramp across a tie."""
    ramps = zip(low, high, strict=True)
    return np.array([np.interp(RATES, (a, b), (0, 1)) if a < b else a <= RATES for a, b in ramps])


def test_add_products_and_subtract_fit():
    products, residuals = np.zeros((2, 3, 3)), np.empty(DRAWN.shape)
    coefficients = np.array([[0.5, -1], [2, 0.25]])
    kernels.add_products(VALUES, DRAWN, products)
    kernels.subtract_fit(VALUES, DRAWN, coefficients, residuals)
    for r, rows in enumerate(VALUES[DRAWN]):
        assert products[r] == approx(np.tril(rows.T @ rows))
        assert residuals[r] == approx(rows[:, 2] - rows[:, :2] @ coefficients[r])


def test_count_below():
    rising, cases = np.sort(HIGH[:, :7].round(1)), np.hstack([LOW, [[-1, 2]] * 2])
    below, up_to = np.empty((2, *cases.shape), np.uint32)
    kernels.count_below(rising, cases, below, up_to)
    assert (below == (rising[:, None] < cases[..., None]).sum(axis=2)).all()
    assert (up_to == (rising[:, None] <= cases[..., None]).sum(axis=2)).all()


def test_mean_detected():
    found = np.empty((2, RATES.size))
    kernels.mean_detected(LOW, HIGH, RATES, found)
    assert found == approx(np.mean(list(map(detected, LOW, HIGH)), axis=1))


def test_add_probit_system_has_the_derivatives_of_the_log_likelihood():
    probits, coefficients = stats.norm.ppf(RATES), np.array([[0.3, -0.2, 0.1, 0.9]] * 2)
    system = np.zeros((2, 5, 4))
    kernels.add_probit_system(VALUES, DRAWN, (LOW, HIGH), (RATES, probits), coefficients, system)

    def log_likelihood(b):
        x, share = (VALUES[DRAWN[1]] @ b[:3])[:, None] + b[3] * probits, detected(LOW[1], HIGH[1])
        return (share * stats.norm.logcdf(x) + (1 - share) * stats.norm.logsf(x)).sum()

    def score(b):
        return optimize.approx_fprime(b, log_likelihood, 1e-5)

    assert system[1, 4] == approx(score(coefficients[1]), abs=1e-3)
    information = -optimize.approx_fprime(coefficients[1], score, 1e-4)
    assert system[1, :4] == approx(np.tril(information), abs=1e-2)
