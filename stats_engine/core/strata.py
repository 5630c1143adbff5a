"""Cases and controls laid out for the bootstrap, and the drawing of one of them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stats_engine.core.curves import Curve
from stats_engine.core.draws import CHUNK, N_WORDS, Key, Words, binomial, indices, uniform, word
from stats_engine.core.kernels import Counts, Positions, kernel
from stats_engine.core.ranking import Ranking, subject_blocks, subject_order
from stats_engine.effort import DRAWS_PER_BINOMIAL


class Stratum(NamedTuple):
    """The cases, or the controls, as units: single subjects, or subjects alike in every marker."""

    n_subjects: int
    sizes: Counts
    """The subjects in each unit."""
    points: Positions
    """For each marker, the point of its curve at which each unit turns positive."""
    observed: Counts
    """For each marker, this class's side of the observed curve."""

    @property
    def cost(self) -> int:
        """In draws of one subject."""
        return min(self.n_subjects, self.sizes.size * DRAWS_PER_BINOMIAL)


def strata(paired: Sequence[Ranking], *, corners_only: bool) -> tuple[Stratum, Stratum]:
    """`corners_only` drops the points along straight steps. That changes no draw."""
    point_of_block = [point_after(ranking.curve, corners_only) for ranking in paired]
    cases, controls = (_stratum(_sorted_blocks(paired, side), point_of_block) for side in (0, 1))
    return cases, controls


def single_subjects(n_subjects: int) -> Stratum:
    """Subject i alone at point i + 1, so that a replicate shows who was drawn and who was not."""
    places = np.arange(n_subjects + 1, dtype=np.int32).reshape(1, -1)
    points = places[:, 1:].astype(np.uint32)
    return Stratum(n_subjects, np.ones(n_subjects, np.int32), points, places)


def _sorted_blocks(paired: Sequence[Ranking], side: int) -> Positions:
    blocks = np.array([subject_blocks(each.curve[side], each.orders[side]) for each in paired])
    return blocks.take(subject_order(blocks), axis=1)


def _stratum(blocks: Positions, point_of_block: list[Positions]) -> Stratum:
    n_subjects, n_points = blocks.shape[1], 1 + int(max(each[-1] for each in point_of_block))
    points, observed = np.empty_like(blocks), np.empty((len(blocks), n_points), np.int32)
    for marker, of_block in enumerate(point_of_block):
        points[marker] = of_block.take(blocks[marker])
        observed[marker] = np.bincount(points[marker], minlength=n_points).cumsum()
    differs = (blocks[:, 1:] != blocks[:, :-1]).any(axis=0)
    if (np.count_nonzero(differs) + 1) * DRAWS_PER_BINOMIAL > n_subjects:
        return Stratum(n_subjects, np.ones(n_subjects, np.int32), points, observed)
    starts = 1 + differs.nonzero()[0]
    sizes = np.diff(starts, prepend=0, append=n_subjects).astype(np.int32)
    return Stratum(n_subjects, sizes, points.take([0, *starts], axis=1), observed)


@kernel
def point_after(curve: Curve, corners_only: bool) -> Positions:
    """For each tie block, the number of the first point that is kept after it."""
    tp, fp = curve
    points = np.ones(tp.size - 1, np.uint32)
    for k in range(1, points.size):
        straight_on = (tp[k + 1] == tp[k - 1]) | (fp[k + 1] == fp[k - 1])
        points[k] = points[k - 1] + (not (corners_only & straight_on))
    return points


@kernel
def count_draws(key: Key, stratum: Stratum, counts: Counts, words: Words) -> None:
    """Draw as many subjects as there are, with replacement, and count each at its points.

    Draws are shared out as one multinomial: over the units where these are whole blocks of ties,
    else over chunks of subjects small enough for the cache, which are then drawn from singly.
    """
    counts.fill(0)
    singly = stratum.sizes.size == stratum.n_subjects
    draws_left = subjects_left = stratum.n_subjects
    for start in range(0, stratum.sizes.size, CHUNK if singly else 1):
        size = min(CHUNK, subjects_left) if singly else stratum.sizes[start]
        n_draws = binomial(uniform(key, 2 * start), draws_left, size / subjects_left)
        draws_left -= n_draws
        subjects_left -= size
        if not singly:
            for marker in range(len(counts)):
                counts[marker, stratum.points[marker, start]] += n_draws
            continue
        for done in range(0, n_draws, 2 * N_WORDS):
            drawn = indices(word(key, 2 * start + 1), done, n_draws, size, words)
            for marker in range(len(counts)):
                _count(drawn, stratum.points[marker][start:], counts[marker])


@kernel
def _count(drawn: Positions, points: Positions, counts: Counts) -> None:
    for i in range(drawn.size):
        counts[points[drawn[i]]] += 1
