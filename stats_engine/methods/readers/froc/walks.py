"""The sensitivity at given rates of false positives, in 64 bootstrap replicates at once.

The marks are sorted once. A replicate is a count for each unit, by which they are weighted on
the way down each cell's FROC, until it has passed the last rate.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.clusters import add_fingerprints
from stats_engine.core.curves import ROUNDING
from stats_engine.core.draws import Key, word
from stats_engine.core.driver import Resampling
from stats_engine.core.kernels import Floats, Positions, kernel
from stats_engine.core.lanes import LANES, Lanes, draw_counts
from stats_engine.core.strata import point_after
from stats_engine.data.readings_roles import Codes
from stats_engine.methods.readers.froc.cells import Cell
from stats_engine.methods.readers.froc.truth import Lesions

NANOSECONDS_PER_MARK, NANOSECONDS_PER_UNIT, NANOSECONDS_PER_RATE = 0.25, 0.7, 12
NEVER = 2**32 - 1  # more false positives than any replicate has


class Walk(NamedTuple):
    """All cells' marks, end to end. Each mark, lesion and case is given as its unit."""

    hits: Positions
    false_marks: Positions
    hit_ends: Positions
    """The hits up to each corner of the curves."""
    false_ends: Positions
    cell_ends: Positions
    """The corners up to the end of each cell. All three ends start with 0."""
    panels: Positions
    """For each cell, the set of cells with which it is averaged."""
    lesions: Positions
    cases: Positions
    rates: Floats
    """Rising."""


def walk_of(panels: Sequence[Sequence[Cell]], truth: Lesions, rates: Floats) -> Walk:
    cells = [cell for panel in panels for cell in panel]
    of_case = _units_by_marks(cells, truth)[truth.units]
    of_lesion = of_case[truth.cases]
    hit_steps, false_steps = zip(*map(_steps, cells), strict=True)
    return Walk(
        hits=np.concatenate([of_lesion[cell.hits] for cell in cells]),
        false_marks=np.concatenate([of_case[cell.false_marks] for cell in cells]),
        hit_ends=_ends(np.concatenate(hit_steps)),
        false_ends=_ends(np.concatenate(false_steps)),
        cell_ends=_ends(np.array([steps.size for steps in hit_steps])),
        panels=np.arange(len(panels), dtype=np.uint32).repeat([len(panel) for panel in panels]),
        lesions=of_lesion,
        cases=of_case,
        rates=rates,
    )


def observed(walk: Walk) -> Floats:
    """As a replicate has them: the sum over each panel's cells, rate by rate."""
    out = np.empty((LANES, _n_values(walk)))
    read_off(np.ones((walk.cases.max() + 1, LANES), np.uint8), walk, out)
    return np.asarray(out[0])


def resampling(walk: Walk) -> Resampling:
    nanoseconds = (
        NANOSECONDS_PER_MARK * (walk.hits.size + walk.false_marks.size)
        + NANOSECONDS_PER_UNIT * walk.cases.size
        + NANOSECONDS_PER_RATE * walk.panels.size * walk.rates.size
    )
    return Resampling(_replicate, (walk,), _n_values(walk), nanoseconds, at_once=LANES)


def _n_values(walk: Walk) -> int:
    return (int(walk.panels[-1]) + 1) * walk.rates.size


def _units_by_marks(cells: Sequence[Cell], truth: Lesions) -> Positions:
    """Units numbered by what they hold, so that their labels cannot change a draw."""
    fingerprints, of_case = np.zeros(truth.n_units, np.uint64), truth.units.astype(np.uint32)
    parts: list[tuple[Codes, Positions]] = [(np.zeros_like(truth.units), of_case)]
    for cell in cells:
        blocks = np.arange(cell.ranking.scores.size).repeat(np.diff(cell.ranking.curve.fp))
        parts += [(cell.lesion_grades, of_case[truth.cases]), (blocks, of_case[cell.false_marks])]
    for key, (grades, units) in enumerate(parts):
        add_fingerprints(Key(key), grades.astype(np.uint32)[None], units, fingerprints)
    return fingerprints.argsort().argsort().astype(np.uint32)


def _steps(cell: Cell) -> tuple[Codes, Codes]:
    """The hits and the false positives that each corner of its curve adds."""
    curve = cell.ranking.curve
    corners = point_after(curve, True) - 1
    hits, false_marks = (np.bincount(corners, np.diff(side)).astype(np.intp) for side in curve)
    return hits, false_marks


def _ends(steps: Codes) -> Positions:
    return np.append(0, steps.cumsum()).astype(np.uint32)


def _replicate(key: Key, first: int, out: Floats, walk: Walk) -> None:
    counts, values = (
        np.empty((walk.cases.max() + 1, LANES), np.uint8),
        np.empty((LANES, out.shape[1])),
    )
    for start in range(first - first % LANES, first + len(out), LANES):
        draw_counts(Key(word(key, start)), counts)
        read_off(counts, walk, values)
        low, high = max(start, first), min(start + LANES, first + len(out))
        out[low - first : high - first] = values[low - start : high - start]


@kernel
def read_off(counts: Lanes, walk: Walk, out: Floats) -> None:
    """Fill a row of `out` for each lane. One that drew no lesion gets NaN."""
    n_lesions, n_cases = np.zeros(LANES, np.uint32), np.zeros(LANES, np.uint32)
    for i in range(walk.lesions.size):
        _add(counts, walk.lesions[i], n_lesions)
    for i in range(walk.cases.size):
        _add(counts, walk.cases[i], n_cases)
    out.fill(0)
    for cell in range(walk.panels.size):
        _add_found(counts, walk, cell, n_cases, out)
    for lane in range(LANES):
        for value in range(out.shape[1]):
            out[lane, value] /= n_lesions[lane]


@kernel
def _add_found(
    counts: Lanes, walk: Walk, cell: int, n_cases: NDArray[np.uint32], out: Floats
) -> None:
    """Add the lesions found at each rate: on a vertical step its top, and past the end the last."""
    rates, column = walk.rates, walk.panels[cell] * walk.rates.size
    tp, fp = np.zeros(LANES, np.uint32), np.zeros(LANES, np.uint32)
    tp_before, fp_before = np.zeros(LANES, np.uint32), np.zeros(LANES, np.uint32)
    allowed, n_passed = np.zeros(LANES, np.uint32), np.zeros(LANES, np.uint32)
    n_open = LANES
    for k in range(walk.cell_ends[cell], walk.cell_ends[cell + 1]):
        for lane in range(LANES):
            tp_before[lane], fp_before[lane] = tp[lane], fp[lane]
        for i in range(walk.hit_ends[k], walk.hit_ends[k + 1]):
            _add(counts, walk.hits[i], tp)
        for i in range(walk.false_ends[k], walk.false_ends[k + 1]):
            _add(counts, walk.false_marks[i], fp)
        is_due = False
        for lane in range(LANES):
            is_due |= fp[lane] > allowed[lane]
        for lane in range(LANES if is_due else 0):
            while fp[lane] > allowed[lane]:
                wanted = rates[n_passed[lane]] * n_cases[lane]
                if fp[lane] <= wanted * (1 + ROUNDING):
                    allowed[lane] = min(wanted * (1 + ROUNDING), NEVER)
                    break
                part = max(wanted - fp_before[lane], 0.0) / (fp[lane] - fp_before[lane])
                found = tp_before[lane] + part * (tp[lane] - tp_before[lane])
                out[lane, column + n_passed[lane]] += found
                n_passed[lane] += 1
                if n_passed[lane] == rates.size:
                    allowed[lane], n_open = NEVER, n_open - 1
        if not n_open:
            return
    for lane in range(LANES):
        for rate in range(n_passed[lane], rates.size):
            out[lane, column + rate] += tp[lane]


@kernel
def _add(counts: Lanes, unit: int, totals: NDArray[np.uint32]) -> None:
    for lane in range(LANES):
        totals[lane] += counts[unit, lane]
