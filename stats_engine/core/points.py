"""A curve as it is reported: thinned, in shares, with cutoffs in the marker's own units."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stats_engine.core.curves import Curve, thin
from stats_engine.core.kernels import Floats, Positions, kernel
from stats_engine.core.ranking import Ranking
from stats_engine.labels import label_text
from stats_engine.results import CurvePoints, Estimate, PrecisionRecall
from stats_engine.spec import Marker


def curve_points(ranking: Ranking, marker: Marker, max_points: int) -> CurvePoints:
    kept = thin(ranking.curve, max_points)
    sensitivity, specificity = operating_points(ranking.curve, kept)
    inner, in_words = cutoffs(ranking, marker, kept[1:-1]), rule(marker, "cutoff")
    if marker.limits and inner and is_inclusive(ranking, marker, kept[-2]):
        in_words += f" ({comparison(marker, inclusive=True)} for the last, {label_text(inner[-1])})"
    return CurvePoints(
        rule=in_words,
        cutoffs=[None, *inner, None],
        sensitivity=sensitivity.tolist(),
        specificity=specificity.tolist(),
        n_points=ranking.curve.tp.size,
        thinned=kept.size < ranking.curve.tp.size,
    )


def precision_recall_points(
    curve: CurvePoints, prevalence: float, average_precision: Estimate
) -> PrecisionRecall:
    true = prevalence * np.array(curve.sensitivity[1:])
    false = (1 - prevalence) * (1 - np.array(curve.specificity[1:]))
    return PrecisionRecall(
        cutoffs=curve.cutoffs[1:],
        recall=curve.sensitivity[1:],
        precision=(true / (true + false)).tolist(),
        baseline=prevalence,
        average_precision=average_precision,
    )


def score_sign(marker: Marker) -> float:
    """The factor that turns the marker's values into scores, and back."""
    return -1.0 if marker.direction == "lower" else 1.0


def value_text(marker: Marker, score: float) -> str:
    """The level or the value that has this score; beyond a limit, as a laboratory reports it."""
    value, (low, high) = score_sign(marker) * score, marker.measurable
    if not low <= value <= high:
        return f"<{label_text(low)}" if value < low else f">{label_text(high)}"
    return label_text(marker.levels[int(value)] if marker.levels else value)


def within_limits(ranking: Ranking, marker: Marker) -> Floats:
    """The blocks' scores, with each tied group on its limit: no cutoff between these is in one."""
    return ranking.scores.clip(*marker.measurable_scores) if marker.limits else ranking.scores


def next_to_limits(ranking: Ranking, marker: Marker) -> Ranking:
    """The same order, with each tied group as near to its limit as floats allow."""
    if not marker.limits:
        return ranking
    return replace(ranking, scores=np.nextafter(within_limits(ranking, marker), ranking.scores))


def is_inclusive(ranking: Ranking, marker: Marker, inner_point: int) -> bool:
    """Whether a value on this point's cutoff is positive.

    It is where the limit itself was measured, and only the results beyond it are negative.
    """
    return bool(ranking.scores[inner_point - 1] == marker.measurable_scores[0])


def points_at(ranking: Ranking, scores: ArrayLike, inclusive: bool = False) -> NDArray[np.intp]:
    """The point of the curve that calls positive those above each score, or also those at it."""
    rising = ranking.scores[::-1]
    return rising.size - rising.searchsorted(np.asarray(scores), "left" if inclusive else "right")


def comparison(marker: Marker, inclusive: bool) -> str:
    return ("<" if marker.direction == "lower" else ">") + "=" * bool(inclusive or marker.levels)


def rule(marker: Marker, cutoff: str, inclusive: bool = False) -> str:
    """In words, who is called positive."""
    return f"{marker.name} {comparison(marker, inclusive)} {cutoff}"


def rule_at(ranking: Ranking, marker: Marker, inner_point: int) -> str:
    [cutoff] = cutoffs(ranking, marker, np.array([inner_point], np.uint32))
    text = cutoff if isinstance(cutoff, str) else ranked_cutoff_text(cutoff, ranking, marker)
    return rule(marker, text, is_inclusive(ranking, marker, inner_point))


def ranked_cutoff_text(cutoff: float, ranking: Ranking, marker: Marker) -> str:
    """`cutoff_text`, which need only look at the values next to the cutoff."""
    sign = score_sign(marker)
    point = int(points_at(ranking, sign * cutoff))
    return cutoff_text(cutoff, sign * ranking.scores[max(point - 1, 0) : point + 2])


def cutoff_text(cutoff: float, values: Floats) -> str:
    """Twelve digits, or as many more as it takes to split `values` where `cutoff` does."""
    for digits in range(12, 17):
        shown = float(text := f"{cutoff:.{digits}g}")
        sides = np.less, np.greater
        if all(np.array_equal(side(values, shown), side(values, cutoff)) for side in sides):
            return text
    return repr(cutoff)


def cutoffs(ranking: Ranking, marker: Marker, inner_points: Positions) -> list[float] | list[str]:
    """Midpoints between neighbouring values, or for grades the last one called positive."""
    if marker.levels:
        return [value_text(marker, score) for score in ranking.scores[inner_points - 1]]
    scores = within_limits(ranking, marker)
    values: list[float] = midpoints(scores, inner_points, score_sign(marker)).tolist()
    return values


@kernel
def operating_points(curve: Curve, points: Positions) -> tuple[Floats, Floats]:
    tp, fp = curve
    sensitivity, specificity = np.empty(points.size), np.empty(points.size)
    for i in range(points.size):
        sensitivity[i] = tp[points[i]] / tp[-1]
        specificity[i] = (fp[-1] - fp[points[i]]) / fp[-1]
    return sensitivity, specificity


@kernel
def midpoints(scores: Floats, inner_points: Positions, sign: float) -> Floats:
    values = np.empty(inner_points.size)
    for i in range(inner_points.size):
        middle = midpoint(scores[inner_points[i] - 1], scores[inner_points[i]])
        values[i] = sign * middle + 0.0  # adding 0 turns -0 into 0
    return values


@kernel
def midpoint(positive: float, negative: float) -> float:
    """Neighbouring floats have none, and the one called negative then stands in."""
    middle = positive / 2 + negative / 2  # their sum could overflow
    return middle if negative < middle < positive else negative
