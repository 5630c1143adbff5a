from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stats_engine.core import draws
from tests.engine import twins
from tests.engine.strategies import keys


def test_word_is_splitmix64():  # the published first outputs for the seed 1234567
    expected = [6457827717110365317, 3203168211198807973, 9817491932198370423]
    assert [draws.word(np.uint64(1234567), i) for i in range(3)] == expected


@given(keys, st.integers(0, 2**40))
def test_word_and_uniform_equal_their_twins(key, position):
    assert draws.word(key, position) == twins.word(key, position)
    assert draws.uniform(key, position) == twins.uniform(key, position)


@given(keys, st.integers(1, 40), st.integers(1, draws.CHUNK))
def test_indices_do_not_depend_on_the_buffer(key, n, below):
    words = np.empty(4, np.uint64)
    ours = [i for start in range(0, n, 8) for i in draws.indices(key, start, n, below, words)]
    assert ours == twins.indices(key, n, below)


@pytest.mark.parametrize(("trials", "p"), [(1, 0.5), (9, 0.99), (40, 0.02), (10**7, 0.0004)])
def test_binomial_gives_each_value_its_share_of_the_unit_interval(trials, p):
    grid = (np.arange(20_000) + 0.5) / 20_000
    counts = np.bincount([draws.binomial(u, trials, p) for u in grid])
    expected = stats.binom.pmf(np.arange(counts.size), trials, p) * grid.size
    assert np.abs(counts - expected).max() <= 1


@given(st.sampled_from([0, 1 - 2**-53]), st.integers(0, 10**7), st.floats(1e-7, 1))
def test_binomial_stays_in_range_at_the_extremes(u, trials, p):
    assert 0 <= draws.binomial(float(u), trials, p) <= trials


def choose(key, n_chosen, n):
    before = np.empty(n + 1, np.int32)
    draws.choose(np.uint64(key), n_chosen, before)
    return tuple(np.diff(before))


@given(keys, st.integers(0, 20), st.integers(1, 20))
def test_choose_equals_selection_sampling(key, n_chosen, n_left):
    picks = choose(key, n_chosen, n_chosen + n_left)
    assert picks == tuple(twins.chosen(key, n_chosen, n_chosen + n_left))
    assert sum(picks) == n_chosen


def test_choose_makes_every_subset_equally_likely():
    counts = Counter(choose(twins.word(0, i), 3, 6) for i in range(10_000))
    assert len(counts) == 20
    assert stats.chisquare(list(counts.values())).pvalue > 0.001
