"""How a ranked marker is distributed: its quantiles, and its classes binned around a cutoff."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stats_engine.core.kernels import Floats
from stats_engine.core.points import (
    next_to_limits,
    points_at,
    score_sign,
    value_text,
    within_limits,
)
from stats_engine.core.ranking import Ranking
from stats_engine.results import Output
from stats_engine.spec import Marker

MOST_SINGLE_VALUES = 12
FEWEST_BINS, MOST_BINS = 16, 40


class Histogram(Output):
    """Both classes, from the least suspect bin to the most. No bin straddles the cutoff."""

    edges: list[float] | None
    """One more than the bins. Outlying subjects may lie beyond them, and are in no bin."""
    labels: list[str] | None
    """In place of `edges`, where each level or value has a bin of its own."""
    cases: list[int]
    controls: list[int]
    n_negative_bins: int
    """This many bins, from the first, are called negative."""


def pooled_quantiles(ranking: Ranking, thousandths: Sequence[int]) -> Floats:
    """Scores, interpolated linearly. Whole numbers keep rounding from moving one off a subject."""
    last = ranking.n_total - 1
    place, part = np.divmod(last * np.array(thousandths), 1000)
    from_top = np.array([last - place, np.maximum(last - place - 1, 0)], np.int32)
    below, above = ranking.scores[np.add(*ranking.curve).searchsorted(from_top, "right") - 1]
    between = below * (1 - part / 1000) + above * (part / 1000)
    return np.asarray(np.clip(between, below, above))


def histograms(
    ranking: Ranking, marker: Marker, cutoffs: Sequence[float], inclusive: bool
) -> list[Histogram]:
    """One for each of the cutoffs, which are scores."""
    if marker.levels or ranking.scores.size <= MOST_SINGLE_VALUES:
        return [_by_value(ranking, marker, cutoff, inclusive) for cutoff in cutoffs]
    return [binned(ranking, marker, [cutoff], inclusive) for cutoff in cutoffs]


def bulk(ranking: Ranking) -> tuple[float, float]:
    """The range of the scores, less outliers that would squeeze the rest into a corner."""
    least, greatest = float(ranking.scores[-1]), float(ranking.scores[0])
    low, high = pooled_quantiles(ranking, (20, 980)).tolist()
    reach = high / 4 - low / 4 or math.inf
    return max(low - reach, least), min(high + reach, greatest)


def _by_value(ranking: Ranking, marker: Marker, cutoff: float, inclusive: bool) -> Histogram:
    return Histogram(
        edges=None,
        labels=[value_text(marker, score) for score in ranking.scores[::-1].tolist()],
        cases=np.diff(ranking.curve.tp)[::-1].tolist(),
        controls=np.diff(ranking.curve.fp)[::-1].tolist(),
        n_negative_bins=ranking.scores.size - int(points_at(ranking, cutoff, inclusive)),
    )


def binned(
    ranking: Ranking, marker: Marker, cutoffs: Sequence[float], inclusive: bool = False
) -> Histogram:
    """Equal bins that have an edge at the first of the cutoffs, and reach to them all.

    Results beyond a detection limit are counted at it.
    """
    edges = _edges(replace(ranking, scores=within_limits(ranking, marker)), cutoffs)
    points = points_at(next_to_limits(ranking, marker), edges, inclusive)
    return Histogram(
        edges=[score_sign(marker) * edge + 0.0 for edge in edges],
        labels=None,
        cases=(-np.diff(ranking.curve.tp[points])).tolist(),
        controls=(-np.diff(ranking.curve.fp[points])).tolist(),
        n_negative_bins=edges.index(cutoffs[0]),
    )


def _edges(ranking: Ranking, cutoffs: Sequence[float]) -> list[float]:
    """Steps from the first cutoff, of a round width so that rounded values fill the bins evenly."""
    reach, cutoff = (*bulk(ranking), *cutoffs), cutoffs[0]
    low, high = min(reach), max(reach)
    is_whole = np.array_equal(ranking.scores, ranking.scores.round())
    n_bins = min(max(2 * math.sqrt(ranking.n_total), FEWEST_BINS), MOST_BINS)
    finest = 1 if is_whole else 1e-300
    rough = max(high / n_bins - low / n_bins, finest)
    power = math.floor(math.log10(rough))
    width = min((each * 10.0**power for each in (1, 2, 5, 10)), key=lambda w: abs(w - rough))
    steps = range(
        math.ceil(low / width - cutoff / width) - 1, int(high / width - cutoff / width) + 2
    )
    edges = (round(cutoff + step * width, 9 - power) for step in steps if step)
    return sorted({cutoff, *filter(math.isfinite, edges)})
