"""The rounds of EM on patterns of calls, against those on single items."""

import numpy as np
import pytest

from stats_engine.methods.standards.staple.fitting import settle
from tests.engine.latent_twins import simulate_calls, staple_by_items


@pytest.mark.parametrize("n_rounds", [1, 2, 7])
@pytest.mark.parametrize("prevalence", [None, 0.2])
def test_each_round_is_the_definitions(n_rounds, prevalence):
    random = np.random.default_rng(1)
    calls = simulate_calls(random, 60, 0.4, [0.8] * 5, [0.8] * 5, missing=0.1).to_numpy()
    counts = random.integers(1, 4, len(calls))
    p, q, share, _ = staple_by_items(calls.repeat(counts, axis=0), prevalence, n_rounds)

    log_joint = np.log(np.column_stack([(calls == k).sum(axis=1) for k in (0, 1)]) + 1e-300)
    shares, (log_rates, rates, weights) = np.array([0.8, 0.2]), np.zeros((3, 5, 3, 2))
    coded = np.ascontiguousarray(np.nan_to_num(calls, nan=2), np.uint8)
    state = log_rates, shares, rates, weights, log_joint
    assert not settle(coded, counts * 1.0, prevalence is None, n_rounds, *state)
    assert [*rates[:, 1, 1], *rates[:, 0, 0], shares[1]] == pytest.approx([*p, *q, share])
