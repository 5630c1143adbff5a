"""The rank models' kernels against their definitions."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import integrate, optimize, special

from stats_engine.core.curves import Curve
from stats_engine.core.driver import Driver, Run
from stats_engine.core.fits import categories, jackknife, latent, ranks, scoring
from stats_engine.core.fits.curves import BigammaCurve, BinormalCurve, ProperCurve
from stats_engine.core.fits.latent import CALLED, CASES, CONTROLS
from stats_engine.core.fits.ranks import CURVES, Outcome, fit_ranks
from stats_engine.core.ranking import rank
from tests.engine import fit_twins as twins
from tests.engine.strategies import samples


def between(low, high):
    return st.integers(round(100 * low), round(100 * high)).map(lambda x: x / 100)


curves = st.one_of(
    st.builds(BinormalCurve.of, between(-2, 4), between(0.2, 4)),
    st.builds(ProperCurve.of, between(0, 3), between(-0.9, 0.9)),
    st.builds(BigammaCurve.of, between(0.05, 50), between(1.01, 10)),
)
tables = st.lists(
    st.tuples(st.integers(0, 30), st.integers(0, 30)).filter(any), min_size=3, max_size=6
)
MODEL_OF = {curve: model for model, curve in CURVES.items()}
FRACTIONS = np.array([1e-5, 0.01, 0.3, 0.5, 0.9, 0.9999])


def by_definition(curve, f):
    return twins.sensitivity(MODEL_OF[type(curve)], curve.parameters, f)


def simulated_counts(n, seed=0):
    random = np.random.default_rng(seed)
    return categories.category_counts(rank(random.gamma(4, 1.6, n), random.gamma(4, 1, n)).curve)


@given(samples)
def test_categories_are_runs_of_one_class_even_where_points_repeat(sample):
    curve = rank(*sample).curve
    repeated = Curve(*(side.repeat(2) for side in curve))
    assert categories.category_counts(repeated).tolist() == twins.categories(*sample).tolist()


@given(curves)
def test_latent_of_and_cuts_at_trace_the_curve(curve):
    _, points = latent.cuts_at(latent.latent_of(curve.family, curve.theta), CONTROLS, FRACTIONS)
    assert points[:, CONTROLS, CALLED] == approx(FRACTIONS, rel=1e-9)
    assert points[:, CASES, CALLED] == approx(by_definition(curve, FRACTIONS), abs=1e-9)


@given(curves, between(0, 1), between(0.01, 0.99), between(-30, 30))
def test_find_cut_reaches_a_pooled_share_from_anywhere(curve, weight, share, start):
    points = np.empty((1, 2, latent.N_COLUMNS))
    cut = latent.find_cut(curve.latent, weight, share, start, 1e-12, points, 0)
    f, t = (latent.shares_at(curve.latent, side, cut)[0] for side in (CONTROLS, CASES))
    assert weight * t + (1 - weight) * f == approx(share, abs=1e-10)


@given(curves, st.sampled_from([CONTROLS, CASES]), between(0.05, 0.95))
def test_the_density_of_shares_at_and_slopes_at_are_derivatives(curve, side, share):
    assume(curve.parameters != (0, 0))  # the kink of the proper model
    [cut], _ = latent.cuts_at(curve.latent, side, np.array([share]))

    def called(x):
        return latent.shares_at(latent.latent_of(curve.family, tuple(x[:2])), side, x[2])[0]

    _, rest, density = latent.shares_at(curve.latent, side, cut)
    slopes = latent.slopes_at(curve.latent, side, cut, share, density)
    at = np.array([*curve.theta, cut])
    expected = [(called(at + h) - called(at - h)) / 2e-6 for h in 1e-6 * np.eye(3)]
    assert [*slopes, density] == approx(expected, abs=1e-5)
    assert rest == approx(1 - share)


@given(between(0.05, 1000))
def test_gamma_spread_is_near_the_sd_of_a_gamma_logarithm(shape):
    assert latent.gamma_spread(shape**-0.5) == approx(special.polygamma(1, shape) ** 0.5, rel=0.11)


@settings(max_examples=40)
@given(curves, between(0, 0.5), between(0.6, 1))
def test_areas_by_formula_or_by_area_terms_are_integrals_of_the_curve(curve, low, high):
    def integral(low, high):
        def height(z):
            return by_definition(curve, special.ndtr(z)) * np.exp(-z * z / 2) / np.sqrt(2 * np.pi)

        return integrate.fixed_quad(height, *special.ndtri([low, high]).clip(-7, 7), n=400)[0]

    assert curve.auc() == approx(integral(0, 1), abs=1e-8)
    assert curve.area_over(CONTROLS, low, high) == approx(integral(low, high), abs=1e-8)
    assert curve.area_over(CASES, 0, 1) == approx(1 - curve.auc(), abs=1e-8)


@given(st.lists(between(-3, 3), min_size=7, max_size=7))
def test_best_step_is_the_top_of_the_quadratic_within_the_limits(numbers):
    g0, g1, x, y, z, below, above = numbers
    information = np.array([[x * x + 0.1, x * y], [x * y, y * y + z * z + 0.1]])
    quadratic = scoring.Quadratic(g0, g1, *information.flat[[0, 1, 3]])
    search = scoring.Search((0.0, 0.0), (-abs(below), -9.0), (9.0, abs(above)))
    expected = optimize.minimize(
        lambda step: step @ information @ step / 2 - step @ [g0, g1],
        [0, 0],
        bounds=[(max(-abs(below), -1), 1), (-1, min(abs(above), 1))],
        tol=1e-14,
    )
    assert scoring.best_step(quadratic, (0.0, 0.0), search) == approx(expected.x, abs=1e-4)


@pytest.mark.parametrize("model", CURVES)
@settings(max_examples=60)
@given(tables)
def test_maximise_ends_at_a_log_likelihood_that_an_optimiser_cannot_raise(model, cells):
    counts = np.array(sorted(cells, key=lambda cell: cell[0] - cell[1] * (cell[1] % 3)), float).T
    assume(counts.sum(axis=1).all())
    counts = categories.category_counts(categories.curve_of(counts))
    fit = fit_ranks(model, counts)
    assert fit.outcome is not Outcome.NOT_CONVERGED
    assume(fit.summit)
    parameters, f = fit.curve.parameters, fit.probabilities[CONTROLS].cumsum()[:-1]
    assume(f[0] > 1e-7 and f[-1] < 1 - 1e-7)  # beyond the precision of the twin
    assert fit.log_likelihood == approx(
        twins.log_likelihood(model, parameters, f, counts), abs=1e-6
    )
    assert twins.optimised(model, counts, parameters, f) < fit.log_likelihood + 2e-6


@pytest.mark.parametrize("model", CURVES)
def test_a_search_that_does_not_converge_gives_no_curve(model, monkeypatch):
    def unfinished(*arguments):
        return scoring.maximise(*arguments)._replace(converged=False)

    monkeypatch.setattr(ranks, "maximise", unfinished)
    fit = fit_ranks(model, simulated_counts(50))
    assert (fit.outcome, fit.curve, fit.log_likelihood) == (Outcome.NOT_CONVERGED, None, None)


@pytest.mark.parametrize("model", CURVES)
def test_scouting_on_coarse_categories_finds_the_same_maximum(model, monkeypatch):
    counts = simulated_counts(1500)
    assert counts.shape[1] > ranks.MANY_CATEGORIES
    scouted = fit_ranks(model, counts)
    monkeypatch.setattr(ranks, "MANY_CATEGORIES", np.inf)
    assert scouted.log_likelihood == approx(fit_ranks(model, counts).log_likelihood, abs=1e-6)


@pytest.mark.parametrize("model", CURVES)
def test_the_infinitesimal_jackknife_is_the_jackknife_where_it_takes_over(model):
    counts = simulated_counts(350)
    assert counts.shape[1] == approx(jackknife.MOST_REFITTED_CATEGORIES, rel=0.15)
    fit = fit_ranks(model, counts)
    exact = jackknife.refitted_changes(fit, Run(1, Driver()))
    error = jackknife.linear_changes(fit) - exact
    assert np.sqrt((counts * error**2).sum() / (counts * exact**2).sum()) < 0.05
