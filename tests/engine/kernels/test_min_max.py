import numpy as np

from stats_engine.methods.models.combine.learners import pairs_won


def test_pairs_won_counts_every_pair_and_a_tie_as_half():
    random, won = np.random.default_rng(1), np.empty(50)
    cases, controls = (np.sort(random.integers(-3, 4, (50, n))) for n in (4, 7))
    pairs_won(np.hstack([cases, controls]).astype(float), 4, won)
    by_pair = (np.sign(cases[:, :, None] - controls[:, None]) + 1) / 2
    assert won.tolist() == by_pair.sum(axis=(1, 2)).tolist()
