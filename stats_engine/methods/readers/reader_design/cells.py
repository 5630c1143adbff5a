"""What each reader read in each modality, and how they used the scale."""

import math
from collections.abc import Sequence
from statistics import median_low
from typing import Any

import numpy as np

from stats_engine.core.driver import Run
from stats_engine.core.kernels import Floats
from stats_engine.core.placements import variance_parts
from stats_engine.core.points import score_sign
from stats_engine.core.ranking import rank
from stats_engine.data.design import Survey
from stats_engine.data.readings_roles import Codes
from stats_engine.data.truth import CASE, CONTROL
from stats_engine.methods.readers.reader_design.data import DesignData
from stats_engine.methods.readers.reader_design.schema import ReaderInModality, Remark

MOST_STRETCHES = 60
BELOW_CHANCE = 1.645  # standard errors: one-sided, at 5%
FEWEST_TO_JUDGE = 10
WIDER, NARROWER = 2, 1 / 4
"""Than the usual range. Raters often shun the ends of a scale, but cannot leave it."""


def stretches_of(survey: Survey) -> Codes:
    """For each case that was read, its run among the cases in order of block and label."""
    blocks = survey.blocks[1]
    order = np.argsort(blocks, kind="stable")[np.count_nonzero(blocks < 0) :]
    starts = np.diff(np.arange(order.size) * MOST_STRETCHES // order.size, prepend=-1) > 0
    if survey.n_blocks <= MOST_STRETCHES:
        starts |= np.diff(blocks[order], prepend=-1) > 0
    stretches = np.full(blocks.size, -1)
    stretches[order] = starts.cumsum() - 1
    return stretches


def describe_cells(data: DesignData, stretches: Codes, run: Run) -> list[ReaderInModality]:
    survey, n_stretches = data.survey, stretches.max() + 1
    ends = survey.n_read.cumsum()[:-1]
    cases_by_cell = np.split(survey.readings[1], ends)
    rows_by_cell = np.split(survey.rows, survey.bounds[ends])
    cells = []
    for cell in run.track(range(survey.roles.n_cells)):
        cases, rows = cases_by_cell[cell], rows_by_cell[cell]
        reader, modality = survey.names_of(cell)
        truth = survey.truth_of_cases[cases]
        cells.append(
            ReaderInModality(
                reader=reader,
                modality=modality,
                block=int(survey.blocks[0][cell]) + 1 or None,
                n_read=cases.size,
                n_cases=data.classes and np.count_nonzero(truth == CASE),
                n_controls=data.classes and np.count_nonzero(truth == CONTROL),
                n_missing=survey.n_missing[cell],
                coverage=np.bincount(stretches[cases], minlength=n_stretches).tolist(),
                **_use_of_scale(data, rows),
            )
        )
    n_readers = survey.roles.reader.size
    panels = (cells[start : start + n_readers] for start in range(0, len(cells), n_readers))
    return [cell for panel in panels for cell in _with_other_scales(panel)]


def _use_of_scale(data: DesignData, rows: Codes) -> dict[str, Any]:
    scores, survey = data.scores[rows], data.survey
    values = np.unique(score_sign(data.marker) * scores + 0.0)
    truth = survey.truth_of_cases[survey.roles.case.codes[rows]]
    auc, remarks = _discrimination(scores[truth == CASE], scores[truth == CONTROL])
    if not values.size:
        remarks = ["no_readings"]
    elif values.size == 1 < rows.size:
        remarks = ["constant"]
    lowest, highest = values[[0, -1]].tolist() if values.size else (None, None)
    scale = {"n_distinct": values.size, "lowest": lowest, "highest": highest}
    return scale | {"auc": auc, "remarks": remarks}


def _discrimination(cases: Floats, controls: Floats) -> tuple[float | None, list[Remark]]:
    if not (cases.size and controls.size):
        return None, []
    ranking = rank(cases, controls)
    if min(cases.size, controls.size) < 2 or cases.size + controls.size < FEWEST_TO_JUDGE:
        return ranking.auc, []
    se = math.sqrt(sum(variance_parts(ranking.curve, ranking.auc)[:2]))
    if ranking.auc + BELOW_CHANCE * se < 0.5:
        return ranking.auc, ["reversed"]
    return ranking.auc, ["separates"] if ranking.auc == 1 else []


def _with_other_scales(panel: Sequence[ReaderInModality]) -> list[ReaderInModality]:
    """Readers of one modality whose range is far from the usual one, in width or in place."""
    ranges = {
        place: (cell.lowest, cell.highest)
        for place, cell in enumerate(panel)
        if cell.lowest is not None and cell.highest is not None
        if cell.n_distinct > 1 and cell.n_read >= FEWEST_TO_JUDGE
    }
    cells = list(panel)
    if not ranges:
        return cells
    usual = median_low(top - bottom for bottom, top in ranges.values())
    bottom, top = map(median_low, zip(*ranges.values(), strict=True))
    for place, (low, high) in ranges.items():
        if not NARROWER * usual <= high - low <= WIDER * usual or high < bottom or low > top:
            remarks = [*cells[place].remarks, "other_scale"]
            cells[place] = cells[place].model_copy(update={"remarks": remarks})
    return cells
