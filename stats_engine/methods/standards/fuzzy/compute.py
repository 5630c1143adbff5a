"""The statistics of `fuzzy`."""

import math

from stats_engine.core.blocks import tie_blocks
from stats_engine.core.driver import Run
from stats_engine.core.indices import (
    Index,
    index_pairs,
    warn_if_constant,
    warn_if_few,
    warn_of_index,
)
from stats_engine.core.kernels import Floats
from stats_engine.core.weighted import WeightedCurve, weighted_curve
from stats_engine.errors import quoted
from stats_engine.example import RESERVE, graded_table
from stats_engine.methods.standards.fuzzy.asking import ASKING
from stats_engine.methods.standards.fuzzy.data import NO_WEIGHT, FuzzyData
from stats_engine.methods.standards.fuzzy.describe import describe
from stats_engine.methods.standards.fuzzy.schema import FuzzyEntry, FuzzyOptions, FuzzyResult
from stats_engine.registry import method
from stats_engine.spec import Marker

VOTES = {"column": "votes", "kind": "fuzzy"}
EXAMPLES = [
    {"reference": VOTES, "markers": ["assay"]},
    {"reference": VOTES, "markers": ["assay", RESERVE], "options": {"ci": "wald"}},
]


@method(version=1, describe=describe, asking=ASKING, examples=EXAMPLES, example_table=graded_table)
def fuzzy(data: FuzzyData, options: FuzzyOptions, run: Run) -> FuzzyResult:
    """How good is a marker when the truth is a degree of membership, from 0 to 1?

    Each subject is a case by its membership, and a control by the rest.
    """
    weights = data.truth, 1 - data.truth
    ceiling = weighted_curve(tie_blocks(data.truth), *weights)
    totals = {"case_weight": ceiling.case_weight, "control_weight": ceiling.control_weight}
    shared = {"ceiling_auc": min(ceiling.auc, 1), **totals}
    entries, indices = [], []
    with run.driver.stage(0.9):
        for marker, scores in run.track(list(zip(data.markers, data.scores, strict=True))):
            curve = weighted_curve(tie_blocks(scores), *weights)
            indices.append(_jackknifed(curve, *weights))
            auc, points = indices[-1].estimate(options), curve.points(marker, options.max_points)
            warn_if_constant(marker, scores, run)
            warn_of_index(f"The fuzzy AUC of {quoted(marker.name)}", auc, 0.5, run)
            entries.append(FuzzyEntry(**data.entry_fields(marker), auc=auc, curve=points, **shared))
    warn_if_few(min(totals.values()), "The lesser of the case weight and the control weight", run)
    return FuzzyResult(
        **data.shared_fields(),
        markers=entries,
        pairs=index_pairs(data, indices, options.level, run) or None,
        ceiling_curve=ceiling.points(Marker(column=data.grading.column), options.max_points),
    )


def _jackknifed(curve: WeightedCurve, as_case: Floats, as_control: Floats) -> Index:
    """Leaving a subject out takes its row and its column from the double sum, in closed form."""
    auc, cases, controls, n = curve.auc, curve.case_weight, curve.control_weight, as_case.size
    if as_case.max() > cases * (1 - NO_WEIGHT) or as_control.max() > controls * (1 - NO_WEIGHT):
        return Index(auc, None)
    below, above = curve.placements()
    moves = as_case * (controls * (auc - below) + as_control * (0.5 - auc))
    moves += as_control * (cases * (auc - above))
    moves /= (cases - as_case) * (controls - as_control)
    return Index(auc, (moves - moves.mean()) * math.sqrt((n - 1) / n))
