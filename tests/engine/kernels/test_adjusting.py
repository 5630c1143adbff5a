"""The kernels of `adjust` beside their twins, on resampled subjects."""

import numpy as np
import pytest

from stats_engine.core.draws import Key
from stats_engine.methods.models.adjust import fits, kernels
from stats_engine.methods.models.adjust.data import Strata
from stats_engine.methods.models.adjust.placing import Placed
from tests.engine import adjust_twins as twins


def drawn(*sizes, replicates=3):
    subjects = np.empty((replicates, sum(sizes)), np.uint32)
    kernels.draw(Key(7), np.arange(replicates), np.array(sizes), subjects)
    return subjects


def test_draws_are_even_and_stay_in_their_strata():
    subjects = drawn(3, 0, 1, 4, replicates=4000)
    assert [set(subjects[:, i]) for i in (2, 3, 4)] == [{0, 1, 2}, {3}, {4, 5, 6, 7}]
    assert np.bincount(subjects.ravel()) == pytest.approx(4000, rel=0.06)


def test_least_squares_and_its_residuals():
    values, subjects = np.c_[np.ones(40), np.random.default_rng(1).normal(size=(40, 4))], drawn(40)
    line = fits.least_squares(values, subjects)
    for r, rows in enumerate(subjects):
        coefficients, sigma = twins.least_squares(values[rows])
        assert [*line.coefficients[r], line.sigma[r]] == pytest.approx([*coefficients, sigma])
        expected = twins.residuals(values[rows], coefficients)
        assert line.residuals(values, subjects)[r] == pytest.approx(expected)
    values[:, 2] = 3 * values[:, 1] - 1
    assert np.isnan(fits.least_squares(values, subjects).sigma).all()


@pytest.mark.parametrize("n_controls", [1, 2, 3, 8, 21])
def test_placements_and_sensitivities_with_ties(n_controls):
    random = np.random.default_rng(n_controls)
    cases, controls = (random.integers(9, size=(3, n)) * 1.0 for n in (30, n_controls))
    placed = Placed.among(cases, controls, Strata([""], np.array([30]), np.array([n_controls])))
    for r in range(3):
        low, high = twins.placements(cases[r], controls[r])
        assert (placed.low[r], placed.high[r]) == (pytest.approx(low), pytest.approx(high))
        expected = [twins.detected(low, high, f).mean() for f in (0, 1 / 3, 1)]
        assert placed.sensitivities([1, 2 / 3, 0])[r] == pytest.approx(expected)


def test_the_roc_glm_maximises_the_probit_likelihood():
    random, subjects = np.random.default_rng(2), drawn(50, replicates=2)
    terms, low = np.c_[np.ones(50), random.normal(size=50)], 0.8 * random.random((2, 50)) ** 2
    high = low + 0.2 * (random.random((2, 50)) < 0.5)
    found = fits.roc_glm(terms, subjects, low, high, np.zeros(3))
    for r, rows in enumerate(subjects):
        assert found[r] == pytest.approx(twins.roc_glm(terms[rows], low[r], high[r]), abs=1e-6)
