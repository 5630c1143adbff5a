"""Each replicate must equal the statistic of the data, really permuted."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from stats_engine.core import permutation
from stats_engine.core.ranking import rank
from tests.engine import twins
from tests.engine.strategies import keys, paired_samples, samples


def replicates(resampling, key, first, n):
    out = np.empty((n, 1))
    resampling.kernel(key, first, out, *resampling.arguments)
    return out[:, 0]


def midranks(markers):
    """Cases, and controls, as a row of two ranks for each subject."""
    ranks = np.array([stats.rankdata(np.concatenate(marker)) for marker in markers]).T
    return np.split(ranks, [len(markers[0][0])])


def swapped(sides, swaps):
    after = [
        np.where(swap[:, None], side[:, ::-1], side)
        for side, swap in zip(sides, swaps, strict=True)
    ]
    return [(after[0][:, i], after[1][:, i]) for i in range(2)]


@given(st.lists(st.floats(-1, 1), min_size=128, max_size=128).map(np.array), keys)
def test_signed_sums_equal_sums_under_the_coins(terms, key):
    out = np.empty((3, 1))
    permutation.signed_sums(key, 5, out, terms)
    signs = [1 - 2 * twins.coins(twins.word(key, i), terms.size) for i in (5, 6, 7)]
    assert out[:, 0] == approx(np.dot(signs, terms), abs=1e-12)


@given(paired_samples())
def test_signs_of_the_terms_give_the_auc_differences_of_all_swaps(markers):
    markers = [(cases[:3], controls[:3]) for cases, controls in markers]
    sides = midranks(markers)
    observed, resampling = permutation.paired_auc(*(rank(*marker) for marker in markers))
    terms = resampling.arguments[0][: len(sides[0]) + len(sides[1])]
    every_swap = np.array(list(product([False, True], repeat=terms.size)))
    expected = [
        twins.auc(*first) - twins.auc(*second)
        for swaps in every_swap
        for first, second in [swapped(sides, np.split(swaps, [len(sides[0])]))]
    ]
    assert observed == approx(expected[0])
    assert np.sort((1 - 2 * every_swap) @ terms) == approx(np.sort(expected), abs=1e-12)


@given(paired_samples(), keys)
def test_swapped_distances_are_venkatramans_e_after_swapping(markers, key):
    """Covers cases_by_rank and rank_distance."""
    observed, resampling = permutation.paired_venkatraman(*(rank(*marker) for marker in markers))
    assert observed == approx(twins.paired_venkatraman(*markers), abs=1e-9)
    sides = [np.array(sorted(side.tolist(), reverse=True)) for side in midranks(markers)]
    swaps = [twins.coins(twins.word(twins.word(key, 3), i), len(sides[i])) for i in range(2)]
    expected = twins.paired_venkatraman(*swapped(sides, swaps))
    assert replicates(resampling, key, 3, 1)[0] == approx(expected, abs=1e-9)


@given(samples, samples, keys, st.booleans())
def test_shuffled_groups_give_the_group_statistic_after_shuffling(first, second, key, whole_curves):
    prevalence = (len(first[0]) + len(second[0])) / sum(map(len, (*first, *second)))

    def statistic(one, other):
        if whole_curves:
            return twins.unpaired_venkatraman(twins.points(*one), twins.points(*other), prevalence)
        return twins.auc(*one) - twins.auc(*other)

    def mapped(group, side):
        among_cases, among_controls = (twins.wins(group[side], each).mean(axis=1) for each in group)
        return np.round(prevalence * among_cases + (1 - prevalence) * among_controls, 12)

    observed, resampling = permutation.unpaired(
        rank(*first), rank(*second), whole_curves=whole_curves
    )
    assert observed == approx(statistic(first, second), abs=1e-12)
    one, other = [], []
    for side in range(2):
        pooled = np.sort(np.concatenate([mapped(first, side), mapped(second, side)]))[::-1]
        picks = twins.chosen(twins.word(twins.word(key, 3), side), len(first[side]), pooled.size)
        one.append(pooled[picks])
        other.append(pooled[~picks])
    assert replicates(resampling, key, 3, 1)[0] == approx(statistic(one, other), abs=1e-9)


def test_p_value_counts_the_observed_value_and_ties_within_rounding():
    drawn = np.array([-0.3, -0.1, 0.1, 0.1 + 0.2 - 1e-15])
    assert permutation.p_value(0.3, drawn, "two_sided") == 3 / 5
    assert permutation.p_value(0.3, drawn, "greater") == 2 / 5
    assert permutation.p_value(-0.4, drawn, "less") == 1 / 5
