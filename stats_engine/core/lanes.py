"""Bootstrap AUCs for 64 replicates at once, one in each lane of the processor's vectors.

Drawing subjects one by one cannot be vectorised, but drawing their counts can. Independent
Poisson counts are multinomial given their total. So each subject gets a Poisson count with a mean
just under 1, and the few draws that a replicate then lacks are made singly. The result is exactly
the ordinary bootstrap.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.draws import Key, uniform, word
from stats_engine.core.driver import Resampling
from stats_engine.core.kernels import Counts, Floats, Positions, kernel
from stats_engine.core.prefetch import prefetch
from stats_engine.core.strata import Stratum

Lanes = NDArray[np.uint8]
"""How often each subject was drawn: a row for each subject, a column for each replicate."""

LANES = 64
MOST_SUBJECTS = 2_000_000  # each thread holds LANES bytes for every subject
SHORTFALL_SDS = 2.5  # how far the Poisson total aims below the sample's size
LOOK_AHEAD = 24  # rows; in rank order they lie all over a table too large for the cache
N_COMMON = 8  # counts below this are decided by 16 random bits
N_COUNTS = 24  # the chance of a higher count is below 1e-24


class Side(NamedTuple):
    """The cases, or the controls. Both fields have a row for each marker."""

    order: Positions
    """The subjects by falling score, or else the cluster of each."""
    ends: Counts
    """How many of them each point of the curve calls positive."""


def auc_resampling(strata: Sequence[Stratum]) -> Resampling:
    """For cases and controls whose units are single subjects."""
    sides = [Side(side.points.argsort(axis=1).astype(np.uint32), side.observed) for side in strata]
    n_markers, n_subjects = len(strata[0].points), sum(side.n_subjects for side in strata)
    nanoseconds = n_subjects * (0.25 + 0.15 * n_markers)
    return Resampling(bootstrap_aucs, tuple(sides), n_markers, nanoseconds, at_once=LANES)


@kernel
def bootstrap_aucs(key: Key, first: int, out: Floats, cases: Side, controls: Side) -> None:
    (n_markers, m), n = cases.order.shape, controls.order.shape[1]
    case_counts, control_counts = np.empty((m, LANES), np.uint8), np.empty((n, LANES), np.uint8)
    for start in range(first - first % LANES, first + len(out), LANES):
        stream = word(key, start)
        draw_counts(word(stream, 0), case_counts)
        draw_counts(word(stream, 1), control_counts)
        for marker in range(n_markers):
            lost = twice_pairs_lost(cases, controls, marker, case_counts, control_counts)
            for i in range(max(start, first), min(start + LANES, first + len(out))):
                out[i - first, marker] = (2 * m * n - np.int64(lost[i - start])) / (2 * m * n)


@kernel
def draw_counts(key: Key, counts: Lanes) -> None:
    """In each lane, draw as many subjects as there are, with replacement."""
    n = len(counts)
    totals = _fill_poisson(word(key, LANES), max(1 - SHORTFALL_SDS / math.sqrt(n), 0.0), counts)
    for lane in range(LANES):
        lacking, stream = n - int(totals[lane]), word(key, lane)
        if lacking < 0:  # too many, in under 1% of replicates: start afresh
            lacking = n
            for subject in range(n):
                counts[subject, lane] = 0
        for i in range(lacking):
            counts[np.uint32(uniform(stream, i) * n), lane] += 1


@kernel
def _fill_poisson(key: Key, mean: float, counts: Lanes) -> NDArray[np.uint32]:
    """Returns each lane's total.

    Common counts take whole 65,536ths of their chance; `leftover` keeps the exact rest.
    """
    limits, leftover = np.empty(N_COMMON, np.uint16), np.empty(N_COUNTS)
    chance, taken = 65535 * math.exp(-mean), 0
    for count in range(N_COUNTS):
        whole = int(chance) if count < N_COMMON else 0
        taken += whole
        limits[min(count, N_COMMON - 1)] = taken
        leftover[count] = chance * (65536 / 65535) - whole
        chance *= mean / (count + 1)
    flat, words = counts.reshape(-1), np.empty(256, np.uint64)
    bits, totals = words.view(np.uint16), np.zeros(LANES, np.uint32)
    for start in range(0, flat.size, bits.size):
        for i in range(words.size):
            words[i] = word(key, start // 4 + i)
        piece = flat[start : start + bits.size]
        if _count_limits_passed(bits, limits, piece) == N_COMMON:
            for i in range(piece.size):
                if piece[i] == N_COMMON:
                    piece[i] = _invert(uniform(~key, start + i) * (65536 - taken), leftover)
        for subject in range(start // LANES, (start + piece.size) // LANES):
            _add(counts, subject, totals)
    return totals


@kernel
def _count_limits_passed(bits: NDArray[np.uint16], limits: NDArray[np.uint16], out: Lanes) -> int:
    """Returns the highest count."""
    highest = np.uint8(0)
    for i in range(out.size):
        count = np.uint8(0)
        for k in range(N_COMMON):
            count = np.uint8(count + np.uint8(bits[i] >= limits[k]))
        out[i] = count
        highest = max(highest, count)
    return int(highest)


@kernel
def _invert(position: float, weights: Floats) -> int:
    for count in range(weights.size):
        position -= weights[count]
        if position < 0:
            return count
    return 0  # rounding left a sliver over


@kernel
def n_drawn(side: Side, counts: Lanes) -> NDArray[np.uint32]:
    """How many of this class each lane has."""
    totals = np.zeros(LANES, np.uint32)
    for i in range(side.order.shape[1]):
        _add(counts, side.order[0, i], totals)
    return totals


@kernel
def twice_pairs_lost(
    cases: Side, controls: Side, marker: int, case_counts: Lanes, control_counts: Lanes
) -> NDArray[np.uint64]:
    """Go down the ranking, and charge each case with the controls drawn above it."""
    above, lost = np.zeros(LANES, np.uint32), np.zeros(LANES, np.uint64)
    case_order, tp = cases.order[marker], cases.ends[marker]
    control_order, fp = controls.order[marker], controls.ends[marker]
    for k in range(tp.size - 1):
        tied = fp[k + 1] > fp[k]  # cases are then charged once before these controls, once after
        for i in range(tp[k], tp[k + 1]):
            _look_ahead(case_counts, case_order, i)
            _charge(case_counts, case_order[i], above, 0 if tied else 1, lost)
        for j in range(fp[k], fp[k + 1]):
            _look_ahead(control_counts, control_order, j)
            _add(control_counts, control_order[j], above)
        for i in range(tp[k], tp[k + 1] if tied else 0):
            _charge(case_counts, case_order[i], above, 0, lost)
    return lost


@kernel
def _look_ahead(counts: Lanes, order: Positions, place: int) -> None:
    start = order[min(place + LOOK_AHEAD, order.size - 1)] * LANES
    prefetch(counts, start)
    prefetch(counts, start + LANES - 1)  # a row may straddle two cache lines


@kernel
def _add(counts: Lanes, subject: int, totals: NDArray[np.uint32]) -> None:
    for lane in range(LANES):
        totals[lane] += counts[subject, lane]


@kernel
def _charge(
    counts: Lanes, case: int, above: NDArray[np.uint32], doubled: int, lost: NDArray[np.uint64]
) -> None:
    for lane in range(LANES):
        lost[lane] += np.uint32(counts[case, lane] * above[lane] << doubled)
