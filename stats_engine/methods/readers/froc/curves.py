"""A cell's FROC and AFROC, as they are reported."""

import numpy as np
from numpy.typing import ArrayLike

from stats_engine.core.curves import Curve, thin
from stats_engine.core.kernels import Floats, Positions
from stats_engine.core.points import score_sign, value_text
from stats_engine.methods.readers.froc.cells import Cell
from stats_engine.methods.readers.froc.figures import Contest
from stats_engine.methods.readers.froc.schema import AfrocCurve, FrocCurve
from stats_engine.methods.readers.froc.truth import Lesions
from stats_engine.spec import Marker

STEPS = 2**30  # shares are thinned as whole numbers of these


def froc_curve(cell: Cell, truth: Lesions, marker: Marker, max_points: int) -> FrocCurve:
    tp, fp = cell.ranking.curve
    kept = _kept(tp, fp, max_points)
    return FrocCurve(
        fp_rate=(fp[kept] / truth.n_total).tolist(),
        sensitivity=(tp[kept] / truth.n_lesions).tolist(),
        cutoffs=[None, *_cutoffs(cell.ranking.scores[kept[1:] - 1], marker)],
        n_points=tp.size,
        thinned=kept.size < tp.size,
    )


def afroc_curve(contest: Contest, max_points: int) -> AfrocCurve:
    """Its last step is that of all that went unmarked, even if nothing did."""
    n_grades = 1 + max(contest.positives.max(), contest.negatives.max())
    weight_at = np.bincount(contest.positives, contest.weights, n_grades)
    count_at = np.bincount(contest.negatives, minlength=n_grades)
    is_point = (weight_at > 0) | (count_at > 0)
    is_point[0] = True
    found, alarmed = (np.append(0, each[is_point][::-1].cumsum()) for each in (weight_at, count_at))
    kept = np.append(_kept(found[:-1], alarmed[:-1], max_points - 1), found.size - 1)
    return AfrocCurve(
        sensitivity=(found[kept] / found[-1]).tolist(),
        specificity=((alarmed[-1] - alarmed[kept]) / alarmed[-1]).tolist(),
        n_points=found.size,
        thinned=kept.size < found.size,
    )


def _kept(up: ArrayLike, across: ArrayLike, max_points: int) -> Positions:
    sides = [np.asarray(side) for side in (up, across)]
    if sides[0].size <= max_points:
        return np.arange(sides[0].size, dtype=np.uint32)
    rising = [(side / side[-1] * STEPS).astype(np.int32) for side in sides if side[-1]]
    kept = thin(Curve(rising[0], rising[-1]), max_points)
    kept[-1] = sides[0].size - 1  # a last step can be too small to show in whole numbers
    return kept


def _cutoffs(scores: Floats, marker: Marker) -> list[str] | list[float | None]:
    """A rating beyond a detection limit has no value to give."""
    if marker.levels:
        return [value_text(marker, score) for score in scores]
    low, high = marker.measurable
    values = (score_sign(marker) * scores + 0.0).tolist()  # adding 0 turns -0 into 0
    return [each if low <= each <= high else None for each in values] if marker.limits else values
