"""The p-value that a screen ranks and adjusts, which must hold far into its tail."""

import math
from typing import cast

import numpy as np

from stats_engine.core.auc import mann_whitney_z
from stats_engine.core.ranking import Ranking
from stats_engine.core.significance import wald_p
from stats_engine.data.clusters import Clusters
from stats_engine.options import Alternative
from stats_engine.results import Test


def strict_p(ranking: Ranking, usual: Test, alternative: Alternative) -> float | None:
    """The largest of the usual p and those of tests that take their variance as under chance.

    The usual variance shrinks as the AUC strays, so very small p-values come out too small.
    Mann and Whitney's is right if the classes are alike. If their spreads differ, the usual one
    is scaled back up by the ratio of its bounds, AUC (1 - AUC), at 0.5 and at the estimate.
    """
    if usual.statistic is None or usual.p_value is None:
        return None
    if ranking.clusters:
        return max(usual.p_value, wald_p(_clustered_z(ranking, ranking.clusters), alternative))
    p = max(usual.p_value, wald_p(mann_whitney_z(ranking), alternative))
    if bound := ranking.auc * (1 - ranking.auc):
        rescaled = usual.statistic * math.sqrt(4 * bound)
        return max(p, wald_p(rescaled, alternative, cast("float", usual.df)))
    return p


def _clustered_z(ranking: Ranking, clusters: Clusters) -> float:
    """Each cluster's share of the centred rank sum: their total over their root sum of squares."""
    above = np.add(*ranking.curve, dtype=np.float64)
    ranks = ranking.n_total - above[:-1] - above[1:]
    of_cases, of_controls = (
        np.bincount(members, ranks.repeat(np.diff(side)), clusters.occupied.size)
        for members, side in zip((clusters.cases, clusters.controls), ranking.curve, strict=True)
    )
    shares = of_cases * ranking.n_controls - of_controls * ranking.n_cases
    spread = math.sqrt(np.square(shares).sum())
    return float(shares.sum()) / spread if spread else 0.0
