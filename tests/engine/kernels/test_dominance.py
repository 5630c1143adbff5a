"""The Fenwick sweep, against a visit to every pair."""

import numpy as np
import pytest

from stats_engine.core.dominance.fenwick import weigh_earlier


@pytest.mark.parametrize(("n_stages", "n_ranks"), [(1, 5), (5, 1), (7, 8), (200, 9), (200, 200)])
@pytest.mark.parametrize("weighted", [False, True])
def test_sweep_weighs_the_subjects_of_earlier_stages(n_stages, n_ranks, weighted):
    random = np.random.default_rng(1)
    stages, ranks = np.sort(random.integers(n_stages, size=60)), random.integers(n_ranks, size=60)
    weights = random.normal(size=60) if weighted else np.ones(60)
    found = weigh_earlier(stages, ranks, weights if weighted else None)
    earlier, order = np.greater.outer(stages, stages), np.sign(np.subtract.outer(ranks, ranks))
    for got, sign in ((found.lower, 1), (found.tied, 0), (found.higher, -1)):
        assert got == pytest.approx((earlier & (order == sign)) @ weights, abs=1e-12)
