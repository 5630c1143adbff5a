"""The coverage and size of `smooth`'s defaults. `make simulate` prints the rates."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from tests.engine.analysing import analyse, table

pytestmark = pytest.mark.slow

SIZES = [(10, 10), (10, 100), (25, 25), (20, 200), (41, 72), (200, 200)]
SPREADS = [1, 2.5]
RATINGS = [-0.3, 0.5, 1.2, 2]  # where the controls' latent scale is cut into five


def intervals_of(m, n, auc, spread, rated, n_studies, random, **options):
    """The fitted AUCs of those binormal studies that get an interval."""
    mean, found = stats.norm.ppf(auc) * np.hypot(1, spread), []
    for _ in range(n_studies):
        scores = random.normal(mean, spread, m), random.normal(0, 1, n)
        scores = [np.digitize(each, RATINGS) for each in scores] if rated else scores
        if np.unique(np.concatenate(scores)).size >= 3:
            [entry] = analyse("smooth", ["x"], table(x=scores), max_points=10, **options)["markers"]
            found.append(entry["auc"])
    return [each for each in found if each["ci"]]


def coverage(found, auc):
    return np.mean([each["ci"][0] <= auc <= each["ci"][1] for each in found])


def probit_coverage(found, auc):
    """What `ci: delta` would have given."""
    estimates, ses = np.array([(each["estimate"], each["se"]) for each in found]).T
    deviates = stats.norm.ppf(estimates)
    errors = np.abs(deviates - stats.norm.ppf(auc)) * stats.norm.pdf(deviates)
    return np.mean(errors <= stats.norm.ppf(0.975) * ses)


def report(name, rates):
    short = f"under 93% {np.sum(np.less(rates, 0.93))} of {len(rates)}"
    print(f"{name}: lowest {min(rates):.1%}, mean {np.mean(rates):.1%}, {short}")


def test_the_default_interval_of_the_binormal_auc_covers():
    random, auto, delta, given = np.random.default_rng(1), [], [], []
    for (m, n), auc, spread, rated in product(SIZES, [0.6, 0.8, 0.9, 0.98], SPREADS, [False, True]):
        found = intervals_of(m, n, auc, spread, rated, 800, random)
        auto.append(coverage(found, auc))
        delta.append(probit_coverage(found, auc))
        given.append(len(found) / 800)
    report("auto", auto)
    report("delta", delta)
    print(f"with an interval: least {min(given):.0%}, mean {np.mean(given):.0%}")
    assert np.mean(np.less(auto, 0.93)) <= 1 / 20
    assert min(auto) >= 0.90
    assert np.mean(auto) <= 0.975


@pytest.mark.parametrize("model", ["proper", "bigamma", "normal", "kernel", "bayesian_bootstrap"])
def test_the_other_models_cover_in_studies_of_moderate_size(model):
    random, rates = np.random.default_rng(2), []
    for (m, n), auc in product([(25, 25), (41, 72)], [0.7, 0.9]):
        found = intervals_of(m, n, auc, 1, False, 200, random, model=model, replicates=299)
        rates.append(coverage(found, auc))
    report(model, rates)
    assert np.mean(rates) >= 0.90


def test_the_paired_jackknife_test_keeps_its_size():
    random, sizes = np.random.default_rng(3), {}
    for (m, n), auc in product([(10, 100), (25, 25), (41, 72)], [0.6, 0.9]):
        p_values = []
        for _ in range(800):
            scores = random.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], m + n).T
            scores[:, :m] += stats.norm.ppf(auc) * np.sqrt(2)
            a, b = (np.split(np.digitize(each, RATINGS), [m]) for each in scores)
            [pair] = analyse("smooth", ["a", "b"], table(a=a, b=b))["pairs"]
            p_values.append(pair["test"]["p_value"])
        sizes[m, n, auc] = float(np.mean([p is not None and p <= 0.05 for p in p_values]))
    print(f"jackknife: {min(sizes.values()):.1%} to {max(sizes.values()):.1%}", sizes)
    assert max(sizes.values()) <= 0.065
