"""How the values of the two classes are spread, for the chart of the cutoffs."""

import numpy as np

from stats_engine.core.points import midpoints
from stats_engine.core.ranking import Ranking
from stats_engine.methods.generalized.groc.schema import Histogram, Youden

OUTLYING = 0.01  # of each class at each end; they would squeeze the rest into a corner
FEWEST_BINS, MOST_BINS = 12, 60


def histogram(ranking: Ranking, best: Youden) -> Histogram | None:
    """Edges lie midway between values, so that grades and rounded values fill their bins evenly."""
    scores = ranking.scores
    if scores.size == 1:
        return None
    inner = midpoints(scores, np.arange(1, scores.size, dtype=np.uint32), 1.0)
    with np.errstate(over="ignore"):
        ends = scores[[0, -1]] + (scores[[0, -1]] - inner[[0, -1]])
    edges = np.nan_to_num(np.concatenate([ends[:1], inner, ends[1:]]))[::-1]
    cases, controls = (1 - side[::-1] / side[-1] for side in ranking.curve)
    first = int(np.maximum(cases, controls).searchsorted(OUTLYING, "right")) - 1
    last = int(np.minimum(cases, controls).searchsorted(1 - OUTLYING))
    cutoffs = [each for each in (best.lower_cutoff, best.upper_cutoff) if isinstance(each, float)]
    low, high = min([edges[first], *cutoffs]), max([edges[last], *cutoffs])
    n_bins = int(np.clip(3 * ranking.n_total ** (1 / 3), FEWEST_BINS, MOST_BINS))
    along = np.linspace(0, 1, n_bins + 1)
    nearest = np.interp(low * (1 - along) + high * along, edges, np.arange(edges.size))
    kept = np.unique([first, *np.rint(np.nan_to_num(nearest, posinf=last)).astype(int), last])
    return Histogram(
        edges=edges[kept].tolist(),
        cases=np.diff(cases[kept]).tolist(),
        controls=np.diff(controls[kept]).tolist(),
    )
