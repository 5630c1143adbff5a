"""Differences between estimates with a known covariance: intervals, tests and margins."""

import math
from dataclasses import dataclass
from typing import Literal

from stats_engine.core import intervals
from stats_engine.core.significance import ZERO_SE, wald_test
from stats_engine.options import Alternative
from stats_engine.results import NO_TEST, Estimate, Test

Hypothesis = Literal["difference", "non_inferiority", "equivalence"]
CANCELLATION = 1e-13  # what is left of equal variances after subtracting them, as a share


@dataclass(frozen=True)
class Difference:
    """Its interval and its tests rest on one distribution, so they always agree."""

    value: float
    se: float
    df: float | None = None
    """Of Student's t; None for the normal distribution."""

    def estimate(self, level: float) -> Estimate:
        ci = intervals.wald(self.value, self.se, level, self.df) if self.se else None
        return Estimate(estimate=self.value, se=self.se, ci=ci)

    def test(self, alternative: Alternative) -> Test:
        if self.se:
            return wald_test(self.value / self.se, alternative, self.df)
        return Test(statistic=0, df=None, p_value=1) if abs(self.value) < ZERO_SE else NO_TEST

    def margin_test(
        self, hypothesis: Hypothesis, margin: float, level: float
    ) -> tuple[Test, bool | None]:
        """The test, and whether the interval clears the margin (Liu et al. 2006).

        Equivalence is two one-sided tests, of which the weaker is reported.
        """
        if not self.se:
            return NO_TEST, None
        met = clears(intervals.wald(self.value, self.se, level, self.df), hypothesis, margin)
        if hypothesis == "equivalence" and self.value > 0:
            return wald_test((self.value - margin) / self.se, "less", self.df), met
        return wald_test((self.value + margin) / self.se, "greater", self.df), met


def difference_se(first_variance: float, second_variance: float, covariance: float) -> float:
    """Exactly 0 where rounding is all that is left."""
    total = first_variance + second_variance
    variance = total - 2 * covariance
    return math.sqrt(variance) if variance > max(CANCELLATION * total, ZERO_SE**2) else 0.0


def correlation(first_variance: float, second_variance: float, covariance: float) -> float | None:
    if min(first_variance, second_variance) <= ZERO_SE**2:
        return None
    return max(-1.0, min(1.0, covariance / math.sqrt(first_variance * second_variance)))


def mover_interval(
    first: Estimate, second: Estimate, correlation: float
) -> intervals.Interval | None:
    """An interval of first minus second that keeps the skew of their own (Zou and Donner 2008)."""
    if first.ci is None or second.ci is None:
        return None

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one * one + other * other - 2 * correlation * one * other, 0))

    value = first.estimate - second.estimate
    return (
        value - reach(first.estimate - first.ci[0], second.ci[1] - second.estimate),
        value + reach(first.ci[1] - first.estimate, second.estimate - second.ci[0]),
    )


def clears(interval: intervals.Interval, hypothesis: Hypothesis, margin: float) -> bool:
    return interval[0] > -margin and (hypothesis == "non_inferiority" or interval[1] < margin)
