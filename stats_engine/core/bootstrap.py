"""The stratified bootstrap: cases and controls are drawn apart, whole subjects at a time.

A replicate is a count for each subject. Summing those counts in each marker's rank order gives
that marker's curve, so nothing is sorted again.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.curves import Curve
from stats_engine.core.draws import N_WORDS, Key, resample, word
from stats_engine.core.driver import Resampling, Run
from stats_engine.core.kernels import Counts, Floats, Positions, kernel
from stats_engine.core.measures import AUC, Kind, Measure, read_off
from stats_engine.core.ranking import Ranking

TIES_WORTH_MERGING = 100  # one binomial draw costs about as much as drawing this many subjects


class Stratum(NamedTuple):
    """The cases, or the controls, as units: single subjects, or subjects alike in every marker.

    The last four fields have a row for each marker.
    """

    n_subjects: int
    sizes: Counts
    """Subjects in each unit."""
    blocks: Positions
    """Each unit's tie block."""
    order: Positions
    """The units by falling score."""
    ends: Positions
    """How many units each point of the curve calls positive."""
    observed: Counts
    """How many subjects those are."""


def bootstrap(
    paired: Sequence[Ranking],
    measures: Sequence[Measure],
    replicates: int,
    run: Run,
    stream: int = 0,
) -> list[dict[Measure, Floats]]:
    """For each marker, the replicates of each measure. All come from the same draws."""
    measures = list(dict.fromkeys(measures))
    if not measures:
        return [{} for _ in paired]
    cases, controls = strata(paired)
    per_unit = 0.5 + len(paired) * (0.5 if measures == [AUC] else 4)
    resampling = Resampling(
        bootstrap_measures,
        (cases, controls, np.array(measures, dtype=np.float64)),
        n_values=len(paired) * len(measures),
        nanoseconds=per_unit * (cases.sizes.size + controls.sizes.size) + 30 * len(measures),
    )
    values = run.replicate(resampling, replicates, stream).T.reshape(len(paired), len(measures), -1)
    return [dict(zip(measures, of_marker, strict=True)) for of_marker in values]


def strata(paired: Sequence[Ranking]) -> tuple[Stratum, Stratum]:
    n_blocks = max(ranking.scores.size for ranking in paired)
    cases, controls = zip(*(ranking.blocks for ranking in paired), strict=True)
    return _stratum(np.array(cases), n_blocks), _stratum(np.array(controls), n_blocks)


def _stratum(blocks: Positions, n_blocks: int) -> Stratum:
    n_subjects = blocks.shape[1]
    blocks = blocks.take(subject_order(blocks), axis=1)
    observed = _called_positive(blocks, n_blocks)
    sizes, ends = np.ones(n_subjects, np.int32), observed
    starts = np.flatnonzero((blocks[:, 1:] != blocks[:, :-1]).any(axis=0)) + 1
    if (starts.size + 1) * TIES_WORTH_MERGING <= n_subjects:
        sizes = np.diff(starts, prepend=0, append=n_subjects).astype(np.int32)
        blocks = blocks.take([0, *starts], axis=1)
        ends = _called_positive(blocks, n_blocks)
    order = blocks.argsort(axis=1).astype(np.uint32)
    return Stratum(n_subjects, sizes, blocks, order, ends.view(np.uint32), observed)


def subject_order(blocks: Positions) -> NDArray[np.intp]:
    """An order of the subjects that their scores decide, so that row order changes no draw."""
    order = blocks[0].argsort()
    first = blocks[0].take(order)
    tied = len(blocks) > 1 and np.count_nonzero(first[1:] == first[:-1])
    return np.lexsort(blocks[::-1]) if tied else order


def _called_positive(blocks: Positions, n_blocks: int) -> Counts:
    counts = [np.bincount(of_marker + 1, minlength=n_blocks + 1) for of_marker in blocks]
    return np.cumsum(counts, axis=1, dtype=np.int32)


@kernel
def running_total(counts: Counts, order: Positions, totals: Counts) -> None:
    """`totals[j]` becomes the number of draws among the j units that score highest."""
    total = totals[0] = 0
    for j in range(order.size):
        total += counts[order[j]]
        totals[j + 1] = total


@kernel
def gather(totals: Counts, ends: Positions, called: Counts) -> None:
    """One side of a replicate's curve."""
    for k in range(ends.size):
        called[k] = totals[ends[k]]


@kernel
def bootstrap_measures(
    key: Key, first: int, out: Floats, cases: Stratum, controls: Stratum, measures: Floats
) -> None:
    n_markers, n_points = cases.ends.shape
    words = np.empty(N_WORDS, np.uint64)
    case_counts = np.empty(cases.sizes.size, np.int32)
    control_counts = np.empty(controls.sizes.size, np.int32)
    totals = np.empty(max(case_counts.size, control_counts.size) + 1, np.int32)
    curve = Curve(np.empty(n_points, np.int32), np.empty(n_points, np.int32))
    auc_alone = len(measures) == 1 and int(measures[0, 0]) == Kind.AUC
    above, through = _controls_around_cases(cases, controls)
    pairs = 2 * cases.n_subjects * controls.n_subjects
    for r in range(len(out)):
        stream = word(key, first + r)
        resample(word(stream, 0), cases.sizes, cases.n_subjects, case_counts, words)
        resample(word(stream, 1), controls.sizes, controls.n_subjects, control_counts, words)
        for marker in range(n_markers):
            running_total(control_counts, controls.order[marker], totals)
            if auc_alone:
                lost = _twice_pairs_lost(case_counts, above[marker], through[marker], totals)
                out[r, marker] = (pairs - lost) / pairs
                continue
            gather(totals, controls.ends[marker], curve.fp)
            running_total(case_counts, cases.order[marker], totals)
            gather(totals, cases.ends[marker], curve.tp)
            observed = Curve(cases.observed[marker], controls.observed[marker])
            for i in range(len(measures)):
                kind, at, to = int(measures[i, 0]), measures[i, 1], measures[i, 2]
                out[r, marker * len(measures) + i] = read_off(curve, observed, kind, at, to)


@kernel
def _controls_around_cases(cases: Stratum, controls: Stratum) -> tuple[Positions, Positions]:
    """For each marker and case: the control units above it, and those above or tied with it."""
    above = np.empty(cases.blocks.shape, np.uint32)
    through = np.empty(cases.blocks.shape, np.uint32)
    for marker in range(len(above)):
        for i in range(cases.sizes.size):
            block = cases.blocks[marker, i]
            above[marker, i] = controls.ends[marker, block]
            through[marker, i] = controls.ends[marker, block + 1]
    return above, through


@kernel
def _twice_pairs_lost(counts: Counts, above: Positions, through: Positions, totals: Counts) -> int:
    lost = 0
    for i in range(counts.size):
        lost += counts[i] * (totals[above[i]] + totals[through[i]])
    return lost
