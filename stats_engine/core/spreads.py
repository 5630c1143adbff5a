"""A marker's percentiles in groups of subjects: enough to draw it, and no subject's own row."""

import numpy as np

from stats_engine.core.kernels import Floats
from stats_engine.core.points import score_sign
from stats_engine.results import Output
from stats_engine.spec import Marker

PERCENTS = np.array([5, 25, 50, 75, 95])


class Spread(Output):
    """A marker among the subjects of one level, or of one stretch of a continuous reference."""

    at: float
    """The level's position from 0, or the stretch's median."""
    n_total: int
    percentiles: list[float]
    """The 5th, 25th, 50th, 75th and 95th, in the marker's units or as positions of its levels."""


def spread(marker: Marker, scores: Floats, at: float) -> Spread:
    """Each percentile is a value that occurs, or the detection limit that it lies beyond."""
    values = np.sort(score_sign(marker) * scores)
    found = values[(PERCENTS * values.size - 1) // 100].clip(*marker.measurable) + 0.0
    return Spread(at=at, n_total=scores.size, percentiles=found.tolist())


def level_spreads(marker: Marker, by_level: list[Floats]) -> list[Spread]:
    return [spread(marker, scores, place) for place, scores in enumerate(by_level)]
