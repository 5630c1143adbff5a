"""Permutation tests that two ROC curves are the same.

Markers need not share a scale, so ranks are exchanged and never raw values (Bandos, Rockette and
Gur 2005). The statistic is the difference in AUC, or Venkatraman's E over the whole curves
(Venkatraman and Begg 1996 for paired markers; Venkatraman 2000 for groups).
"""

from typing import NamedTuple

import numpy as np

from stats_engine.core.curves import ROUNDING, Curve, area, gap_between
from stats_engine.core.draws import Key, choose, word
from stats_engine.core.driver import Resampling
from stats_engine.core.kernels import Counts, Floats, Positions, kernel
from stats_engine.core.placements import share_of_others
from stats_engine.core.ranking import Ranking, rank, subject_blocks, subject_order
from stats_engine.options import Alternative


class Permutation(NamedTuple):
    observed: float
    resampling: Resampling


def p_value(observed: float, replicates: Floats, alternative: Alternative) -> float:
    """(b + 1)/(B + 1), which is never 0 (Phipson and Smyth 2010)."""
    if alternative == "two_sided":
        observed, replicates = abs(observed), np.abs(replicates)
    elif alternative == "less":
        observed, replicates = -observed, -replicates
    as_extreme = np.count_nonzero(replicates >= observed - ROUNDING * max(1, abs(observed)))
    return (int(as_extreme) + 1) / (replicates.size + 1)


def paired_auc(first: Ranking, second: Ranking) -> Permutation:
    """Swapping a subject's two ranks flips the sign of its term in the AUC difference."""
    m, n = first.n_cases, first.n_total
    terms = np.zeros(n + -n % 64)
    _write_terms(first, second, terms[:m], of_cases=True)
    _write_terms(first, second, terms[m:n], of_cases=False)
    terms[:n].sort()  # so that row order changes no draw
    resampling = Resampling(signed_sums, (terms,), n_values=1, nanoseconds=0.06 * terms.size)
    return Permutation(first.auc - second.auc, resampling)


def paired_venkatraman(first: Ranking, second: Ranking) -> Permutation:
    pooled = _pool(first, second)
    cases, controls = (side.reshape(2, -1) for side in pooled.blocks())
    cases, controls = (side.T.take(subject_order(side), axis=0) for side in (cases, controls))
    n_subjects = first.n_cases + first.n_controls
    by_rank = np.empty((2, n_subjects + 2))
    for ranking, row in zip((first, second), by_rank, strict=True):
        cases_by_rank(np.diff(ranking.curve.tp), np.diff(ranking.curve.fp), row)
    arguments = (cases, controls, np.diff(pooled.curve.tp), np.diff(pooled.curve.fp))
    resampling = Resampling(swapped_distances, arguments, n_values=1, nanoseconds=6 * n_subjects)
    return Permutation(rank_distance(by_rank[0], by_rank[1]), resampling)


def unpaired(first: Ranking, second: Ranking, *, whole_curves: bool) -> Permutation:
    """Shuffle group labels among the cases, and among the controls.

    Plain ranks would depend on each group's size and prevalence, so a score is first mapped to
    its place in a mix of its group's cases and controls that has the prevalence of both groups.
    """
    n_cases, n_controls = first.n_cases + second.n_cases, first.n_controls + second.n_controls
    prevalence = n_cases / (n_cases + n_controls)
    mapped = [_places_in_mix(ranking, prevalence) for ranking in (first, second)]
    pooled = rank(*(np.concatenate(side) for side in zip(*mapped, strict=True)))
    arguments = (pooled.curve, first.n_cases, first.n_controls, prevalence, whole_curves)
    nanoseconds = (20 if whole_curves else 4) * (n_cases + n_controls)
    observed = group_statistic(first.curve, second.curve, prevalence, whole_curves)
    return Permutation(observed, Resampling(shuffled_groups, arguments, 1, nanoseconds))


def _write_terms(first: Ranking, second: Ranking, out: Floats, *, of_cases: bool) -> None:
    """Each subject's two placements among both markers' midranks, the one less the other.

    Midranks are halves, so counting them does the work of `_pool`, in a third of its memory.
    """
    own, other = (0, 1) if of_cases else (1, 0)
    others = np.zeros(2 * first.n_total + 1, np.int32)
    for ranking in (first, second):
        np.add.at(others[1:], _doubled_midranks(ranking), np.diff(ranking.curve[other]))
    others.cumsum(dtype=np.int32, out=others)
    for ranking, combine in ((first, np.add), (second, np.subtract)):
        places = _doubled_midranks(ranking)[subject_blocks(ranking.curve[own], ranking.orders[own])]
        combine(out, share_of_others(others, places, not of_cases), out=out)
    out /= out.size


def _doubled_midranks(ranking: Ranking) -> Positions:
    """Of each block, counted from the top."""
    above = np.add(*ranking.curve).view(np.uint32)
    doubled: Positions = above[:-1] + above[1:]
    return doubled


def _pool(first: Ranking, second: Ranking) -> Ranking:
    """Both markers' midranks as one marker: in each class, the first's and then the second's."""
    midranks = []
    for ranking in (first, second):
        above = np.add(*ranking.curve, dtype=np.float64)
        of_block = -(above[:-1] + above[1:])
        midranks.append([of_block.take(blocks) for blocks in ranking.blocks()])
    return rank(*(np.concatenate(side) for side in zip(*midranks, strict=True)))


def _places_in_mix(ranking: Ranking, prevalence: float) -> list[Floats]:
    tp, fp = ranking.curve
    above = prevalence * tp / ranking.n_cases + (1 - prevalence) * fp / ranking.n_controls
    of_block = np.round(1 - (above[:-1] + above[1:]) / 2, 12)
    return [of_block.take(blocks) for blocks in ranking.blocks()]


@kernel
def signed_sums(key: Key, first: int, out: Floats, terms: Floats) -> None:
    """Sum the terms under random signs, looking up the sum of eight for each random byte."""
    streams = np.empty(len(out), np.uint64)
    for r in range(len(out)):
        streams[r] = word(key, first + r)
        out[r, 0] = 0.0
    sums = np.empty((8, 256))
    for position in range(terms.size // 64):
        for byte in range(8):
            start = 64 * position + 8 * byte
            _tabulate(terms[start : start + 8], sums[byte])
        for r in range(len(out)):
            bits, total = word(streams[r], position), 0.0
            for byte in range(8):
                total += sums[byte, (bits >> np.uint64(8 * byte)) & np.uint64(255)]
            out[r, 0] += total


@kernel
def _tabulate(terms: Floats, sums: Floats) -> None:
    """`sums[bits]` becomes the sum of the terms, less twice those whose bit is set."""
    sums[0] = 0.0
    for bit in range(terms.size):
        kept, flipped = sums[: 1 << bit], sums[1 << bit :]
        for i in range(kept.size):
            flipped[i] = kept[i] - terms[bit]
            kept[i] += terms[bit]


@kernel
def swapped_distances(
    key: Key,
    first: int,
    out: Floats,
    cases: Positions,
    controls: Positions,
    pooled_cases: Counts,
    pooled_controls: Counts,
) -> None:
    """Venkatraman's E after swapping. `cases` and `controls` hold each subject's two blocks."""
    case_counts = np.empty((2, pooled_cases.size), np.int32)
    control_counts = np.empty((2, pooled_cases.size), np.int32)
    by_rank = np.empty((2, len(cases) + len(controls) + 2))
    for r in range(len(out)):
        stream = word(key, first + r)
        _deal(word(stream, 0), cases, pooled_cases, case_counts[0], case_counts[1])
        _deal(word(stream, 1), controls, pooled_controls, control_counts[0], control_counts[1])
        for marker in range(2):
            cases_by_rank(case_counts[marker], control_counts[marker], by_rank[marker])
        out[r, 0] = rank_distance(by_rank[0], by_rank[1])


@kernel
def _deal(key: Key, blocks: Positions, pooled: Counts, first: Counts, second: Counts) -> None:
    """Give one of each subject's two ranks to the first marker, and the other to the second."""
    for block in range(pooled.size):
        first[block] = 0
    for start in range(0, len(blocks), 64):
        bits = word(key, start // 64)
        for subject in range(start, min(start + 64, len(blocks))):
            first[blocks[np.uint64(subject), bits & np.uint64(1)]] += 1
            bits >>= np.uint64(1)
    for block in range(pooled.size):
        second[block] = pooled[block] - first[block]


@kernel
def cases_by_rank(cases: Counts, controls: Counts, out: Floats) -> None:
    """The cases among the first 1, 2, ... subjects, linear within ties. `out` has two to spare."""
    place, before = np.uint64(0), 0.0
    for block in range(cases.size):
        size = cases[block] + controls[block]
        # Most blocks hold 0, 1 or 2 subjects at random. Writing two values regardless, of which
        # the next block overwrites what was too much, saves a branch that cannot be predicted.
        rise = cases[block] / max(size, 1)
        out[place], out[place + np.uint64(1)] = before + rise, before + 2 * rise
        for j in range(2, size):
            out[place + np.uint64(j)] = before + (j + 1) * rise
        place += np.uint64(size)
        before += cases[block]


@kernel
def rank_distance(first: Floats, second: Floats) -> float:
    """Venkatraman and Begg's E, from two outputs of `cases_by_rank`."""
    total = 0.0
    for k in range(first.size - 3):
        total += abs(first[k] - second[k])
    return 2 * total


@kernel
def shuffled_groups(
    key: Key,
    first: int,
    out: Floats,
    pooled: Curve,
    n_cases: int,
    n_controls: int,
    prevalence: float,
    whole_curves: bool,
) -> None:
    """Deal `n_cases` and `n_controls` to the first group at random, and the rest to the second."""
    n_points = pooled.tp.size
    one = Curve(np.empty(n_points, np.int32), np.empty(n_points, np.int32))
    other = Curve(np.empty(n_points, np.int32), np.empty(n_points, np.int32))
    totals = np.empty(max(pooled.tp[-1], pooled.fp[-1]) + 1, np.int32)
    for r in range(len(out)):
        stream = word(key, first + r)
        divide(word(stream, 0), pooled.tp, n_cases, one.tp, other.tp, totals)
        divide(word(stream, 1), pooled.fp, n_controls, one.fp, other.fp, totals)
        out[r, 0] = group_statistic(one, other, prevalence, whole_curves)


@kernel
def divide(
    key: Key, pooled: Counts, n_first: int, first: Counts, second: Counts, totals: Counts
) -> None:
    """Share out running totals of subjects at random. `totals` has room for one more than all."""
    choose(key, n_first, totals[: pooled[-1] + 1])
    for k in range(pooled.size):
        first[k] = totals[np.uint32(pooled[k])]
        second[k] = pooled[k] - first[k]


@kernel
def group_statistic(first: Curve, second: Curve, prevalence: float, whole_curves: bool) -> float:
    if whole_curves:  # at equal u, error rates differ by 2·prevalence times the sensitivities
        return 2 * prevalence * gap_between(first, second, prevalence)[1]
    return area(first) - area(second)
