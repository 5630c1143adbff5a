"""The defaults' coverage and size. `make simulate` runs these simulations and prints the rates."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from stats_engine.core.auc import chance_test, estimate_auc
from stats_engine.core.ranking import rank
from tests.engine.analysing import analyse, table

pytestmark = pytest.mark.slow

SIZES = [(10, 10), (15, 15), (10, 100), (20, 200), (41, 72), (100, 100)]
SPREADS = [1, 2.5]
N_STUDIES = 4000


def binormal_studies(m, n, auc, spread, random):
    mean = stats.norm.ppf(auc) * np.hypot(1, spread)
    return [rank(random.normal(mean, spread, m), random.normal(0, 1, n)) for _ in range(N_STUDIES)]


def test_the_default_auc_interval_covers():
    random, coverage = np.random.default_rng(1), {"auto": [], "logit": [], "delong": []}
    for (m, n), auc, spread in product(SIZES, [0.6, 0.8, 0.9, 0.95, 0.98], SPREADS):
        studies = binormal_studies(m, n, auc, spread, random)
        for ci, rates in coverage.items():
            low, high = np.array([estimate_auc(study, ci, 0.95)[0].ci for study in studies]).T
            rates.append(np.mean((low <= auc) & (auc <= high)))
    for ci, rates in coverage.items():
        short = np.sum(np.less(rates, 0.93))
        print(f"{ci}: lowest {min(rates):.1%}, mean {np.mean(rates):.1%}, under 93% {short}")
    assert np.mean(np.less(coverage["auto"], 0.93)) <= 1 / 20
    assert min(coverage["auto"]) >= 0.90
    assert np.mean(coverage["auto"]) <= 0.975


def test_the_test_against_chance_keeps_its_size():
    random = np.random.default_rng(2)
    sizes = [
        np.mean([chance_test(study, "two_sided").p_value < 0.05 for study in studies])
        for (m, n), spread in product(SIZES, SPREADS)
        for studies in [binormal_studies(m, n, 0.5, spread, random)]
    ]
    print(f"against chance: {min(sizes):.1%} to {max(sizes):.1%}")
    assert max(sizes) <= 0.065


TOO_LIBERAL = pytest.mark.xfail(reason="above 6.5% with 10 cases and 100 controls", strict=True)


@pytest.mark.parametrize(
    "test",
    [
        pytest.param("delong", marks=TOO_LIBERAL),
        pytest.param("bootstrap", marks=TOO_LIBERAL),
        "permutation",
        "venkatraman",
    ],
)
def test_paired_tests_keep_their_size(test):
    random, sizes = np.random.default_rng(3), {}
    for (m, n), auc in product(SIZES, [0.6, 0.9]):
        p_values = []
        for _ in range(N_STUDIES):
            scores = random.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], m + n).T
            scores[:, :m] += stats.norm.ppf(auc) * np.sqrt(2)
            frame = table(a=np.split(scores[0], [m]), b=np.split(np.exp(scores[1]), [m]))
            pair = analyse("compare", ["a", "b"], frame, test=test, replicates=999)["pairs"][0]
            p_values.append(pair["test"]["p_value"])
        sizes[m, n, auc] = float(np.mean([p is not None and p <= 0.05 for p in p_values]))
    print(f"{test}: {min(sizes.values()):.1%} to {max(sizes.values()):.1%}", sizes)
    assert max(sizes.values()) <= 0.065


@pytest.mark.parametrize(("m", "n"), [(20, 20), (25, 100), (50, 50), (150, 150)])
@pytest.mark.parametrize("aucs", [(0.93, 0.98), (0.85, 0.9), (0.7, 0.75)])
@pytest.mark.parametrize("correlation", [0, 0.7])
def test_a_marker_that_is_worse_by_the_margin_is_seldom_called_non_inferior(
    m, n, aucs, correlation
):
    random, met, significant = np.random.default_rng(4), 0, 0
    for _ in range(N_STUDIES):
        scores = random.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], m + n)
        scores[:m] += stats.norm.ppf(aucs) * np.sqrt(2)
        frame = table(a=np.split(scores[:, 0], [m]), b=np.split(scores[:, 1], [m]))
        [pair] = analyse("compare", ["a", "b"], frame, hypothesis="non_inferiority", margin=0.05)[
            "pairs"
        ]
        met += bool(pair["margin_met"])
        significant += (pair["test"]["p_value"] or 1) < 0.025
    print(m, n, aucs, correlation, f"met {met / N_STUDIES:.1%}, p {significant / N_STUDIES:.1%}")
    assert met / N_STUDIES <= 0.065 / 2
