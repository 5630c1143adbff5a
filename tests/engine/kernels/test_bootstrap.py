"""Replicates must equal the definitions on the subjects drawn, and draws must be multinomial."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from stats_engine.core import bootstrap, draws, lanes, strata
from stats_engine.core.measures import AUC, BAND_DISTANCE, Kind, Measure
from stats_engine.core.ranking import rank
from tests.engine import twins
from tests.engine.strategies import keys, paired_samples, samples

MEASURES = [
    AUC,
    Measure(Kind.AREA_OVER_SPECIFICITY, 0.75, 1),
    Measure(Kind.AREA_OVER_SENSITIVITY, 0.25, 0.5),
    Measure(Kind.SENSITIVITY, 0.75),
    Measure(Kind.SPECIFICITY, 0.5),
    BAND_DISTANCE,
    Measure(Kind.AVERAGE_PRECISION, 0.25),
]


def by_definition(drawn, observed):
    line, quarter = twins.points(*drawn), Fraction(1, 4)
    return [
        twins.auc(*drawn),
        twins.area_between(line, 0, quarter),
        twins.area_between(twins.mirrored(line), 2 * quarter, 3 * quarter),
        twins.height(line, quarter),
        twins.height(twins.mirrored(line), 2 * quarter),
        twins.band_distance(line, twins.points(*observed), *map(len, drawn)),
        twins.average_precision(line, quarter),
    ]


def in_draw_order(markers):
    """Cases, and controls, as a row for each subject: by falling first marker, then the next."""
    return [
        np.array(sorted(zip(*side, strict=True), reverse=True))
        for side in zip(*markers, strict=True)
    ]


@given(paired_samples(), keys, st.booleans())
def test_bootstrap_measures_read_off_the_resampled_subjects(markers, key, corners_only):
    """Covers resample_curves, count_draws, read_all and read_off."""
    measures = MEASURES[:-1] if corners_only else MEASURES
    sides = strata.strata([rank(*marker) for marker in markers], corners_only=corners_only)
    out = np.empty((1, 2 * len(measures)))
    bootstrap.bootstrap_measures(key, 7, out, *sides, np.array(measures))
    drawn = [
        subjects[twins.indices(twins.word(twins.word(twins.word(key, 7), side), 1), n, n)]
        for side, subjects in enumerate(in_draw_order(markers))
        for n in [len(subjects)]
    ]
    for i, ours in enumerate(out.reshape(2, -1)):
        expected = by_definition([subjects[:, i] for subjects in drawn], markers[i])
        assert ours == approx(expected[: len(measures)], abs=1e-9)


@given(samples)
def test_point_after_drops_just_the_points_within_a_straight_step(sample):
    line = twins.points(*sample)
    corner = [
        before[0] != after[0] and before[1] != after[1]
        for before, after in zip(line, line[2:], strict=False)
    ]
    assert (
        strata.point_after(rank(*sample).curve, True).tolist() == np.cumsum([1, *corner]).tolist()
    )


@given(paired_samples(), keys, st.integers(0, 200))
def test_bootstrap_aucs_are_those_of_the_subjects_counted(markers, key, replicate):
    sides = strata.strata([rank(*marker) for marker in markers], corners_only=True)
    out = np.empty((1, 2))
    lanes.bootstrap_aucs(key, replicate, out, *lanes.auc_resampling(sides).arguments)
    lane, drawn = replicate % lanes.LANES, []
    for side, subjects in enumerate(in_draw_order(markers)):
        counts = np.empty((len(subjects), lanes.LANES), np.uint8)
        lanes.draw_counts(np.uint64(twins.word(twins.word(key, replicate - lane), side)), counts)
        drawn.append(np.repeat(subjects, counts[:, lane], axis=0))
    assert out[0] == approx([twins.auc(drawn[0][:, i], drawn[1][:, i]) for i in range(2)])


def lane_counts(n, n_replicates):
    blocks = np.empty((n_replicates // lanes.LANES, n, lanes.LANES), np.uint8)
    for i, block in enumerate(blocks):
        lanes.draw_counts(np.uint64(twins.word(1, i)), block)
    return blocks.transpose(0, 2, 1).reshape(-1, n)


def block_counts(values, n_replicates):
    """The draws on each distinct value, highest first."""
    cases, _ = strata.strata([rank(values, values[:2])], corners_only=False)
    counts = np.empty((n_replicates, *cases.observed.shape), np.int32)
    words = np.empty(draws.N_WORDS, np.uint64)
    for i, row in enumerate(counts):
        strata.count_draws(np.uint64(twins.word(1, i)), cases, row, words)
    return counts[:, 0, 1:]


def single_counts(n, n_replicates):
    return block_counts(np.arange(float(n)), n_replicates)


@pytest.mark.parametrize("count", [lane_counts, single_counts])
@pytest.mark.parametrize(("n", "n_replicates"), [(2, 6400), (7, 6400), (40, 64_000), (9000, 3200)])
def test_draw_counts_and_count_draws_are_multinomial(count, n, n_replicates):
    counts = count(n, n_replicates)
    assert (counts.sum(axis=1) == n).all()
    # Every subject is as likely as any other.
    assert stats.chisquare(counts.sum(axis=0)).pvalue > 0.001
    # Each count has its binomial share, far into the tail that 16 random bits cannot reach.
    seen = np.bincount(counts.ravel(), minlength=15)
    expected = stats.binom.pmf(np.arange(seen.size), n, 1 / n) * counts.size
    assert (np.abs(seen - expected) <= 4 * np.sqrt(expected) + 1).all()
    # Sums over neighbours, and over every second subject, vary as a binomial does.
    for subjects in (slice(n // 2), slice(1, None, 2)):
        share = (n // 2) / n
        variance = counts[:, subjects].sum(axis=1).var() / (n * share * (1 - share))
        assert variance == approx(1, abs=4 * np.sqrt(2 / n_replicates))
    # Neighbouring replicates are independent.
    halves = counts[:, : n // 2].sum(axis=1)
    assert stats.pearsonr(halves[1:], halves[:-1]).pvalue > 0.001


def test_ratings_are_drawn_as_one_multinomial():
    sizes = np.array([5000, 900, 99, 1])
    counts = block_counts(np.repeat([4.0, 3, 2, 1], sizes), 20_000)
    expected = stats.multinomial(sizes.sum(), sizes / sizes.sum())
    scale = np.sqrt(expected.cov().diagonal())
    assert (counts.sum(axis=1) == sizes.sum()).all()
    assert (counts.mean(axis=0) - sizes) / scale == approx(0, abs=0.03)
    assert (np.cov(counts.T) - expected.cov()) / np.outer(scale, scale) == approx(0, abs=0.04)
