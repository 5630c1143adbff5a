import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import integrate, stats

from stats_engine.core import normal
from stats_engine.core.ranking import rank

limits = st.floats(-4, 4) | st.sampled_from([0.0, np.inf, -np.inf])
values = st.lists(st.integers(-20, 20).map(lambda x: x / 10), min_size=2, max_size=20).map(np.array)


@given(limits, limits, st.floats(-0.95, 0.95))
def test_bivariate_cdf_is_the_integral_of_the_conditional_distribution(x, y, rho):
    def density(t):
        return stats.norm.pdf(t) * stats.norm.cdf((y - rho * t) / np.sqrt(1 - rho**2))

    expected, _ = integrate.fixed_quad(density, -9, np.clip(x, -9, 9), n=200)
    assert normal.bivariate_cdf(x, y, rho) == approx(expected, abs=1e-12)


@given(values, values)
def test_mean_and_sd_are_numpys(cases, controls):
    ranked = rank(cases, controls)
    mean, sd = normal.mean_and_sd(ranked.scores, ranked.curve.tp)
    assert (mean, sd) == approx((cases.mean(), cases.std(ddof=1)), abs=1e-12)
    assert (sd == 0) == (np.ptp(cases) == 0)


def test_binormal_covariance_is_that_of_simulated_studies():
    random = np.random.default_rng(0)
    cases, controls = random.normal(2, 2, (20_000, 300)), random.normal(0, 1, (20_000, 200))
    a = (cases.mean(axis=1) - controls.mean(axis=1)) / cases.std(axis=1, ddof=1)
    b = controls.std(axis=1, ddof=1) / cases.std(axis=1, ddof=1)
    assert normal.binormal_covariance(1, 0.5, 300, 200) == approx(np.cov(a, b), rel=0.05)
