import numpy as np
import pytest
from hypothesis import given
from pytest import approx

from stats_engine.core import placements, ranking, sorting
from tests.engine import twins
from tests.engine.strategies import paired_samples, samples, scores


@given(scores)
def test_radix_sort_equals_sorted(values):
    rising, order = np.empty(values.size), np.empty(values.size, np.int64)
    assert sorting.radix_sort(values, rising, order)
    assert rising.tolist() == values[order].tolist() == sorted(values)
    assert sorted(order) == list(range(values.size))


@pytest.mark.parametrize(
    "shape",
    [
        lambda noise: noise,
        lambda noise: noise.round(1),
        lambda noise: np.exp(100 * noise) * np.sign(noise),
        lambda noise: 1e12 + noise,  # only the last bits differ, so the radix sort gives up
        lambda noise: np.where(noise > 0, 0.1 + 0.2, 0.3),
    ],
)
def test_long_lists_are_sorted_whatever_their_values(shape):
    values = shape(np.random.default_rng(0).standard_normal(20_000))
    rising, order = sorting.sort(values)
    assert np.array_equal(rising, np.sort(values))
    assert np.array_equal(rising, values[order])
    assert np.unique(order).size == values.size


@given(samples)
def test_tally_counts_those_at_or_above_each_distinct_score(sample):
    ranked = ranking.rank(*sample)
    assert ranked.scores.tolist() == sorted({*sample[0], *sample[1]}, reverse=True)
    for called, values in zip(ranked.curve, sample, strict=True):
        assert called.tolist() == [0, *(np.sum(values >= score) for score in ranked.scores)]


@given(samples)
def test_subject_blocks_lead_back_to_each_subjects_score(sample):
    ranked = ranking.rank(*sample)
    for blocks, values in zip(ranked.blocks(), sample, strict=True):
        assert ranked.scores[blocks].tolist() == values.tolist()


@given(samples)
def test_share_of_others_is_the_placement(sample):
    ours = placements.placements(ranking.rank(*sample))
    for got, expected in zip(ours, twins.placements(*sample), strict=True):
        assert got == approx(expected, abs=1e-12)


@given(samples)
def test_variance_parts_are_moments_of_the_placements(sample):
    ranked, (v, w) = ranking.rank(*sample), twins.placements(*sample)
    from_cases, from_controls, acceleration = placements.variance_parts(ranked.curve, ranked.auc)
    assert from_cases == approx(v.var(ddof=1) / v.size, abs=1e-14)
    assert from_controls == approx(w.var(ddof=1) / w.size, abs=1e-14)
    influence = np.concatenate([(v - v.mean()) / v.size, (w - w.mean()) / w.size])
    if np.abs(influence).max() > 1e-12:
        assert acceleration == approx(np.sum(influence**3) / 6 / np.sum(influence**2) ** 1.5)


@given(paired_samples())
def test_covariance_gives_delongs_matrix(markers):
    v, w = zip(*(twins.placements(*marker) for marker in markers), strict=True)
    ours = placements.delong_covariance([placements.placements(ranking.rank(*m)) for m in markers])
    assert ours == approx(np.cov(v) / v[0].size + np.cov(w) / w[0].size, abs=1e-14)
