"""Rules that call both tails of a marker positive: the best one, and how they are reported."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.curves import Curve, thin
from stats_engine.core.kernels import kernel
from stats_engine.core.points import cutoffs, operating_points
from stats_engine.core.ranking import Ranking
from stats_engine.results import Output
from stats_engine.spec import Marker

Cutoff = float | str | None
Blocks = NDArray[np.intp]


class TwoSidedCurve(Output):
    """Rules by falling specificity. The last calls everybody positive, and has no cutoffs."""

    lower_cutoffs: list[Cutoff]
    """Values below are positive; for grades, this one and those below. Null if none is."""
    upper_cutoffs: list[Cutoff]
    """Values above are positive; for grades, this one and those above. Null if none is."""
    sensitivity: list[float]
    specificity: list[float]
    n_points: int
    """Before thinning."""
    thinned: bool


class Rules(NamedTuple):
    """For each rule, how many blocks of the highest scores it calls positive, and of the lowest."""

    n_top: Blocks
    n_bottom: Blocks

    def curve(self, ranking: Ranking) -> Curve:
        tp, fp = (
            side[self.n_top] + (side[-1] - side[-1 - self.n_bottom]) for side in ranking.curve
        )
        return Curve(tp, fp)

    def cutoffs(self, ranking: Ranking, marker: Marker) -> tuple[list[Cutoff], list[Cutoff]]:
        """The lower and the upper ones."""
        lower, upper = (_tail_cutoffs(*tail) for tail in self.tails(ranking, marker))
        return lower, upper

    def tails(self, ranking: Ranking, marker: Marker) -> list[tuple[Ranking, Marker, Blocks]]:
        """The lower and the upper one, each as points of a marker that is read from that end."""
        falls = marker.direction == "lower"
        turned = marker.model_copy(update={"direction": "higher" if falls else "lower"})
        top = ranking, marker, self.n_top
        bottom = replace(ranking, scores=-ranking.scores[::-1]), turned, self.n_bottom
        return [top, bottom] if falls else [bottom, top]


def two_sided_curve(
    rules: Rules, ranking: Ranking, marker: Marker, max_points: int
) -> TwoSidedCurve:
    """The last of `rules` must call everybody positive."""
    curve = rules.curve(ranking)
    kept = thin(curve, max_points)
    sensitivity, specificity = operating_points(curve, kept)
    lower, upper = Rules(*(side[kept[:-1]] for side in rules)).cutoffs(ranking, marker)
    return TwoSidedCurve(
        lower_cutoffs=[*lower, None],
        upper_cutoffs=[*upper, None],
        sensitivity=sensitivity.tolist(),
        specificity=specificity.tolist(),
        n_points=curve.tp.size,
        thinned=kept.size < curve.tp.size,
    )


def _tail_cutoffs(ranking: Ranking, marker: Marker, n_blocks: Blocks) -> list[Cutoff]:
    found: Iterator[Cutoff] = iter(
        cutoffs(ranking, marker, n_blocks[n_blocks > 0].astype(np.uint32))
    )
    return [next(found) if n else None for n in n_blocks.tolist()]


@kernel
def negative_run(curve: Curve) -> tuple[int, int]:
    """The points between which the rule with the highest Youden index calls subjects negative.

    Among equals it is the most specific rule, and then the one whose run is lowest.
    """
    tp, fp = curve
    m, n = tp[-1], fp[-1]
    start = best_start = best_stop = least = most_controls = 0
    best = -1
    for k in range(1, tp.size):
        lead = m * fp[k] - n * tp[k]  # of controls over cases so far, in pairs
        if lead - least >= best and (lead - least > best or fp[k] - fp[start] >= most_controls):
            best, most_controls = lead - least, fp[k] - fp[start]
            best_start, best_stop = start, k
        start = k if lead < least else start
        least = min(lead, least)
    return best_start, best_stop
