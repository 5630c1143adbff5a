"""The chance that a patient of one arm does better than a patient of another."""

import math
from typing import Literal, NamedTuple, Self

from stats_engine.core import intervals
from stats_engine.core.placements import variance_parts
from stats_engine.core.ranking import Ranking
from stats_engine.core.significance import ZERO_SE, welch_df
from stats_engine.results import Estimate

EffectInterval = Literal["logit", "wald"]


class Superiority(NamedTuple):
    auc: float
    se: float
    """0 if the arms do not overlap, or if everybody is tied."""
    df: float | None = None

    @classmethod
    def of(cls, ranking: Ranking) -> Self:
        """With the variance and the degrees of freedom of Brunner and Munzel (2000)."""
        parts = variance_parts(ranking.curve, ranking.auc)[:2]
        if (se := math.sqrt(sum(parts))) < ZERO_SE:
            return cls(ranking.auc, 0.0)
        return cls(ranking.auc, se, welch_df(parts, (ranking.n_cases, ranking.n_controls)))

    def estimate(self, level: float, ci: EffectInterval = "logit") -> Estimate:
        if not self.se:
            return Estimate(estimate=self.auc, se=0, ci=None)
        limits = intervals.logit if ci == "logit" else intervals.wald
        interval = intervals.clipped(limits(self.auc, self.se, level, self.df))
        return Estimate(estimate=self.auc, se=self.se, ci=interval)
