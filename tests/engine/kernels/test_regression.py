import numpy as np
import pytest
from pytest import approx
from scipy import special

from stats_engine.core.blocks import tie_blocks
from stats_engine.core.logistic import fit_logistic
from stats_engine.core.regression.counts import draw_counts, stratum_of
from stats_engine.core.regression.refitting import Logistic
from stats_engine.core.regression.steps import probabilities
from stats_engine.core.weighted import weighted_curve
from stats_engine.methods.standards.verification.resampling import sum_weights

KEY = np.uint64(7)


def drawn(sizes, n_replicates, first=0):
    counts = np.empty((n_replicates, len(sizes)), np.int32)
    draw_counts(KEY, first, counts, stratum_of(np.array(sizes, np.int32)))
    return counts


def study(n):
    random = np.random.default_rng(n)
    design = np.vstack([np.ones(n), random.normal(size=n), random.random(n) < 0.4])
    return design, (random.random(n) < special.expit([-0.5, 1, 0.7] @ design)).astype(np.int32)


@pytest.mark.parametrize("sizes", [[1, 5, 14], [100, 500, 1400]], ids=["singly", "in blocks"])
def test_draw_counts_is_multinomial_and_the_same_from_any_first_replicate(sizes):
    counts, shares = drawn(sizes, 4000), np.array(sizes) / sum(sizes)
    assert (counts.sum(axis=1) == sum(sizes)).all()
    assert counts.mean(axis=0) == approx(sizes, rel=0.05)
    assert counts.var(axis=0) == approx(sum(sizes) * shares * (1 - shares), rel=0.1)
    assert (drawn(sizes, 5, first=10) == counts[10:15]).all()


def test_probabilities_equal_the_logistic_function():
    log_odds = np.linspace(-40, 40, 2001)
    [fitted] = probabilities(np.ones((1, 1)), log_odds[None])
    assert fitted == approx(special.expit(log_odds), rel=1e-12, abs=0)
    assert probabilities(np.ones((1, 1)), np.array([[-1e300, 1e300]]))[0] == approx(
        [0, 1], abs=1e-17
    )


@pytest.mark.parametrize(("n", "by_chords"), [(60, False), (400, True), (3000, True)])
def test_chord_steps_and_newton_steps_reach_the_fit_from_scratch(n, by_chords):
    design, outcomes = study(n)
    model, counts = Logistic.fit(design, outcomes, np.ones(n, np.int32)), drawn([1] * n, 20)
    counts[0] = np.where(outcomes, 40, 1)  # so far from the sample that its chords fail
    assert (model.covariance is not None) == by_chords
    refits = model.refit(counts, to_predict_others=True)
    assert (refits.ranks == 3).all()
    for weights, coefficients in zip(counts, refits.coefficients, strict=True):
        fit = fit_logistic(design, weights * outcomes, weights * (1 - outcomes))
        errors = (coefficients - fit.coefficients) / np.sqrt(fit.covariance.diagonal())
        assert np.abs(errors).max() < 1e-3


def test_a_term_that_a_refit_lacks_lowers_its_rank_and_spoils_no_other():
    design, outcomes = study(60)
    counts = (design[2:] == 1).astype(np.int32)
    model = Logistic.fit(design, outcomes, np.ones(60, np.int32))
    refits = model.refit(counts, to_predict_others=True)
    without = fit_logistic(design[:2], counts[0] * outcomes, counts[0] * (1 - outcomes))
    assert refits.ranks == [2]
    assert refits.coefficients[0, 1] == approx(without.coefficients[1])


@pytest.mark.parametrize("to_predict_others", [True, False])
def test_separated_subjects_reach_their_limit_and_the_rest_their_own_fit(to_predict_others):
    design, outcomes = study(200)
    apart = design[2] == 1
    outcomes[apart] = 1
    model, counts = Logistic.fit(design, outcomes, np.ones(200, np.int32)), drawn([1] * 200, 1)
    assert model.separated
    assert (model.predict(design)[apart] == 1).all()
    refits = model.refit(counts, to_predict_others=to_predict_others)
    [fitted], rest = probabilities(refits.coefficients, design), counts[0] * ~apart
    expected = fit_logistic(design[:2], rest * outcomes, rest * (1 - outcomes))
    assert fitted == approx(np.where(apart, 1, expected.probabilities(design[:2])), abs=1e-6)


def test_sum_weights_equals_the_weighted_curve():
    random = np.random.default_rng(1)
    blocks = tie_blocks(-np.sort(random.integers(9, size=30)).astype(float))
    counts, as_case, sums = drawn([1] * 30, 4), random.normal(0.4, 0.4, (4, 30)), np.empty((4, 5))
    ends = blocks.totals().cumsum().astype(np.uint32)
    sum_weights(counts, as_case, np.ones((1, 30)), ends, 3, sums)
    for n, a, got in zip(counts, as_case, sums, strict=True):
        curve = weighted_curve(blocks, n * a, n * (1 - a))
        totals = curve.case_weight, curve.control_weight
        assert got == approx([curve.auc * np.prod(totals), *totals, curve.tp[3], curve.fp[3]])
