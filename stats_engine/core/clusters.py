"""The covariance of AUCs where rows come in clusters (Obuchowski 1997).

It is DeLong's, with the placements added up within each cluster before they are squared.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stats_engine.core.draws import Key, Words, word
from stats_engine.core.kernels import Floats, Positions, kernel
from stats_engine.core.placements import Placements, covariance, placements_along
from stats_engine.core.ranking import Ranking
from stats_engine.data.clusters import Clusters

FEWEST_FOR_NORMAL = 25


def clustered(paired: list[Ranking], clusters: Clusters | None) -> list[Ranking]:
    """The rankings of markers on the same rows, with their clusters, if any.

    Clusters are numbered by the ranks that they hold. So neither their labels nor the order of
    the rows can change a draw, or the order of a sum.
    """
    if clusters is None:
        return paired
    sides, occupied = (clusters.cases, clusters.controls), clusters.occupied
    fingerprints = np.zeros(occupied[-1] + 1, np.uint64)
    blocks = zip(*(ranking.blocks() for ranking in paired), strict=True)
    for key, (members, of_side) in enumerate(zip(sides, blocks, strict=True)):
        add_fingerprints(Key(key), np.array(of_side), members, fingerprints)
    numbers = np.zeros(fingerprints.size, np.uint32)
    numbers[occupied[fingerprints[occupied].argsort()]] = np.arange(occupied.size)
    cases, controls = (numbers.take(members) for members in sides)
    return [
        replace(
            ranking,
            clusters=Clusters(
                cases.take(ranking.orders[0][::-1]),
                controls.take(ranking.orders[1][::-1]),
                np.arange(occupied.size),
                clusters.n_by_class,
            ),
        )
        for ranking in paired
    ]


def ranked_placements(ranking: Ranking) -> Placements:
    """By falling score, as a ranking's clusters are."""
    blocks = np.arange(ranking.scores.size, dtype=np.uint32)
    cases, controls = (blocks.repeat(np.diff(side)) for side in ranking.curve)
    return placements_along(ranking.curve, cases, controls)


def influences(placed: Placements, clusters: Clusters) -> Floats:
    """How far each cluster moves the mean placement of the cases, and that of the controls."""
    return np.array(
        [
            np.bincount(members, values - values.mean(), clusters.occupied.size) / values.size
            for members, values in zip((clusters.cases, clusters.controls), placed, strict=True)
        ]
    )


def obuchowski_covariance(paired: Sequence[Floats], clusters: Clusters) -> Floats:
    """The covariance matrix of the areas that have these `influences`."""
    k, n = len(paired), clusters.occupied.size
    products = (n - 1) * covariance(np.stack(paired, axis=1).reshape(2 * k, n))
    of_cases, of_controls, of_both = (count / (count - 1) for count in (*clusters.n_by_class, n))
    mixed = products[:k, k:] + products[k:, :k]
    return of_cases * products[:k, :k] + of_controls * products[k:, k:] + of_both * mixed


def few_clusters_df(*samples: Clusters | None) -> float | None:
    """Those of Student's t where a z test would reject too often, and else None.

    Unequal clusters count as fewer equal ones: (Σ size)² / Σ size² of them, in each class.
    """
    fewest = min(
        (
            members.size**2 / int(np.square(np.bincount(members)).sum())
            for clusters in samples
            if clusters
            for members in (clusters.cases, clusters.controls)
        ),
        default=FEWEST_FOR_NORMAL,
    )
    return max(fewest - 1, 1.0) if fewest < FEWEST_FOR_NORMAL else None


@kernel
def add_fingerprints(key: Key, blocks: Positions, members: Positions, totals: Words) -> None:
    """Add to each row's cluster a hash of the row's block in every marker."""
    for row in range(members.size):
        hashed = word(key, 0)
        for marker in range(len(blocks)):
            hashed = word(hashed, blocks[marker, row] + 1)
        totals[members[row]] += hashed
