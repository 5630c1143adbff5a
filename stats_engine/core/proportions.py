"""A proportion, with its binomial standard error and its interval."""

import math
from typing import Literal

from stats_engine.core import intervals
from stats_engine.results import Estimate

ProportionInterval = Literal["wilson", "clopper_pearson"]


def proportion(count: int, n: int, level: float, ci: ProportionInterval = "wilson") -> Estimate:
    share = count / n
    if ci == "wilson":
        return wilson_estimate(share, n, level)
    interval = intervals.clopper_pearson(count, n, level)
    return Estimate(estimate=share, se=binomial_se(share, n), ci=interval)


def wilson_estimate(share: float, n: int, level: float) -> Estimate:
    """For a share of n subjects that need not be a whole number of them."""
    return Estimate(estimate=share, se=binomial_se(share, n), ci=intervals.wilson(share, n, level))


def binomial_se(share: float, n: float) -> float:
    return math.sqrt(share * (1 - share) / n)
