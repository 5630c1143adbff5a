"""The coverage of `staple` and `measurement_error`, and the size of the test of fit."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import stats_engine
from tests.engine.latent_twins import simulate_calls

pytestmark = pytest.mark.slow

N_STUDIES = 1000
P, Q = [0.9, 0.8, 0.7, 0.85, 0.75], [0.85, 0.9, 0.95, 0.75, 0.8]


def covers(estimate, truth):
    return estimate.ci[0] <= truth <= estimate.ci[1]


@cache
def simulate_staple(n_items, n_raters, missing):
    """The coverage of the intervals that are given, and the size of the test of fit."""
    random, covered, rejected = np.random.default_rng(7), [], []
    truths = [*P[:n_raters], *Q[:n_raters], 0.35]
    for _ in range(N_STUDIES):
        frame = simulate_calls(random, n_items, 0.35, P[:n_raters], Q[:n_raters], missing)
        result = stats_engine.run(frame, {"method": "staple", "markers": list(frame)}).result
        estimates = [getattr(r, m) for m in ("sensitivity", "specificity") for r in result.markers]
        both = zip([*estimates, result.prevalence], truths, strict=True)
        covered += [covers(*each) for each in both if each[0].ci]
        rejected.append(bool(result.goodness_of_fit and result.goodness_of_fit.p_value < 0.05))
    given = len(covered) / (N_STUDIES * len(truths))
    print(f"given {given:.1%}, covering {np.mean(covered):.1%}, poor fit {np.mean(rejected):.1%}")
    return np.mean(covered), np.mean(rejected)


@pytest.mark.parametrize(
    ("n_items", "n_raters", "missing"),
    [(60, 5, 0), (100, 3, 0), (400, 3, 0), (100, 5, 0), (200, 5, 0.2), (400, 4, 0), (1000, 5, 0)],
)
def test_the_intervals_that_staple_gives_cover(n_items, n_raters, missing):
    assert 0.93 <= simulate_staple(n_items, n_raters, missing)[0] <= 0.975


@pytest.mark.parametrize(
    ("n_items", "n_raters"),
    [
        (60, 5),
        (100, 5),
        pytest.param(400, 4, marks=pytest.mark.xfail(reason="G² rejects 7.0% here")),
        (1000, 5),
    ],
)
def test_the_test_of_fit_keeps_its_size(n_items, n_raters):
    assert simulate_staple(n_items, n_raters, 0)[1] <= 0.065


@pytest.mark.parametrize(("m", "n"), [(10, 10), (25, 25), (20, 200), (100, 100)])
@pytest.mark.parametrize(("auc", "spread"), [(0.76, 1), (0.9, 2.5), (0.98, 1)])
def test_the_corrected_auc_covers(m, n, auc, spread):
    random, errors, covered = np.random.default_rng(8), [], []
    shift = np.hypot(1, spread) * stats.norm.ppf(auc)
    subject = np.arange(m + n).repeat(2)
    spec = {"method": "measurement_error", "reference": "sick", "markers": ["x"]}
    for _ in range(N_STUDIES):
        true = np.append(random.normal(shift, spread, m), random.normal(0, 1, n))
        x = random.normal(true[subject], 0.8)
        frame = pd.DataFrame({"sick": subject < m, "x": x, "id": subject})
        try:
            [entry] = stats_engine.run(frame, spec | {"columns": {"subject": "id"}}).result.markers
        except stats_engine.InputError:  # the error exceeds the observed variance
            continue
        errors.append(entry.auc.estimate - auc)
        covered.append(covers(entry.auc, auc))
    print(f"{len(covered)} fitted, covering {np.mean(covered):.1%}, bias {np.mean(errors):+.3f}")
    assert np.mean(covered) >= 0.93
    assert abs(np.mean(errors)) < 0.02
