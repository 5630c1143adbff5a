"""The sweeps by digit, against a visit to every pair."""

import numpy as np
import pytest

from stats_engine.core.dominance.agreement import net_agreement


@pytest.mark.parametrize("n_stages", [1, 7, 900])
@pytest.mark.parametrize("n_ranks", [1, 2, 16, 17, 257, 5000])
def test_sweep_counts_the_pairs_that_agree_less_those_that_do_not(n_stages, n_ranks):
    random = np.random.default_rng(1)
    stages, ranks = np.sort(random.integers(n_stages, size=90)), random.integers(n_ranks, size=90)
    ranks[40] = n_ranks - 1
    signs = np.sign(np.subtract.outer(stages, stages) * np.subtract.outer(ranks, ranks))
    assert net_agreement(np.bincount(stages), ranks).tolist() == signs.sum(axis=1).tolist()
