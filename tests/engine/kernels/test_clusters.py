"""Clustered covariances and replicates must equal their definitions."""

from itertools import count

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from stats_engine.core import cluster_bootstrap, clusters, crossing, draws, lanes, strata
from stats_engine.core.measures import AUC, BAND_DISTANCE
from stats_engine.core.ranking import rank
from stats_engine.data.clusters import Clusters
from tests.engine import twins
from tests.engine.kernels.test_bootstrap import MEASURES, by_definition
from tests.engine.strategies import keys, paired_samples


@st.composite
def clustered_samples(draw):
    """Two markers, and the cluster of each case and each control: two or more for each class."""
    markers = draw(paired_samples())
    members = [
        st.lists(st.integers(0, 9), min_size=side.size, max_size=side.size).filter(
            lambda labels: len(set(labels)) > 1
        )
        for side in markers[0]
    ]
    return markers, [np.array(draw(side), np.uint32) for side in members]


def ranked(markers, members):
    return clusters.clustered([rank(*marker) for marker in markers], Clusters.of(*members))


def covariance(rankings):
    moved = [clusters.influences(clusters.ranked_placements(r), r.clusters) for r in rankings]
    return clusters.obuchowski_covariance(moved, rankings[0].clusters)


def replicates(rankings, measures, key, first, n):
    resampling = cluster_bootstrap.cluster_resampling(
        [each.clusters for each in rankings], *strata.strata(rankings, corners_only=False), measures
    )
    out = np.empty((n, resampling.n_values))
    resampling.kernel(key, first, out, *resampling.arguments)
    return out


def first_with_both_classes(attempts, markers, rankings):
    """Each marker's rows, repeated as often as their clusters were drawn."""
    while True:
        counts = next(attempts)
        drawn = [
            [
                np.sort(scores)[::-1].repeat(counts[members])
                for scores, members in zip(marker, (of.cases, of.controls), strict=True)
            ]
            for marker, of in zip(markers, (each.clusters for each in rankings), strict=True)
        ]
        if all(side.size for side in drawn[0]):
            return drawn


@given(clustered_samples())
def test_the_covariance_is_obuchowskis(sample):
    markers, members = sample
    assert covariance(ranked(*sample)) == approx(twins.obuchowski(markers, *members), abs=1e-12)


@given(clustered_samples(), keys, st.randoms())
def test_add_fingerprints_frees_every_bit_from_labels_and_row_order(sample, key, random):
    markers, members = sample
    labels = np.array(random.sample(range(50), 10), np.uint32)
    orders = [random.sample(range(side.size), side.size) for side in members]

    def shuffled(sides):
        return [side[order] for side, order in zip(sides, orders, strict=True)]

    one = ranked(markers, members)
    other = ranked(map(shuffled, markers), [labels[side] for side in shuffled(members)])
    assert np.array_equal(covariance(one), covariance(other))
    for measures in ([AUC], MEASURES):
        assert np.array_equal(*(replicates(each, measures, key, 0, 5) for each in (one, other)))


@given(clustered_samples(), keys)
def test_cluster_measures_are_those_of_the_clusters_drawn(sample, key):
    rankings = ranked(*sample)
    units = strata.single_subjects(rankings[0].clusters.occupied.size)

    def attempt(i):
        counts, words = np.empty_like(units.observed), np.empty(draws.N_WORDS, np.uint64)
        strata.count_draws(np.uint64(twins.word(twins.word(int(key), 7), i)), units, counts, words)
        return counts[0, 1:]

    drawn = first_with_both_classes(map(attempt, count()), sample[0], rankings)
    found = replicates(rankings, MEASURES, key, 7, 1).reshape(2, -1)
    for values, rows, marker in zip(found, drawn, sample[0], strict=True):
        expected = by_definition(rows, marker)
        expected[MEASURES.index(BAND_DISTANCE)] = twins.band_distance(
            twins.points(*rows), twins.points(*marker), *map(len, marker)
        )
        assert values == approx(expected, abs=1e-9)


@given(clustered_samples(), keys, st.integers(0, lanes.LANES - 1))
def test_cluster_aucs_are_those_of_the_clusters_drawn(sample, key, lane):
    """Covers n_drawn and twice_pairs_lost."""
    rankings = ranked(*sample)

    def attempt(i):
        counts = np.empty((rankings[0].clusters.occupied.size, lanes.LANES), np.uint8)
        lanes.draw_counts(np.uint64(twins.word(twins.word(int(key), lanes.LANES), i)), counts)
        return counts[:, lane]

    drawn = first_with_both_classes(map(attempt, count()), sample[0], rankings)
    found = replicates(rankings, [AUC], key, 60, 70)[lane + lanes.LANES - 60]
    assert found == approx([twins.auc(*rows) for rows in drawn], abs=1e-12)


def test_copies_of_each_row_add_no_evidence_that_curves_cross():
    random, n_crossing = np.random.default_rng(3), 0
    for trial in range(30):
        markers = [
            (random.normal(m, sd, 120), random.normal(0, 1, 120)) for m, sd in [(1, 1), (1.3, 3)]
        ]
        copied = [[side.repeat(3) for side in marker] for marker in markers]
        members = np.arange(240, dtype=np.uint32).repeat(3).reshape(2, -1)
        alone = crossing.crossing(*(crossing.profile(rank(*m)) for m in markers), trial % 2 == 0)
        found = crossing.crossing(*map(crossing.profile, ranked(copied, members)), trial % 2 == 0)
        assert found == approx(alone)
        n_crossing += found[1] != 0
    assert 3 < n_crossing < 27  # both outcomes were tried
