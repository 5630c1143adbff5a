"""Two yes/no tests on the same subjects. Everything follows from how often they agree."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from stats_engine.core import intervals
from stats_engine.core.differences import Difference
from stats_engine.core.roots import root
from stats_engine.core.significance import ZERO_SE
from stats_engine.methods.decisions.accuracy.schema import Contrast
from stats_engine.results import NO_ESTIMATE, NO_TEST, Estimate, Test

NUDGE = 1e-12


class Agreement(NamedTuple):
    """The subjects of one class, by which of the two tests call them positive."""

    both: int
    first_only: int
    second_only: int
    neither: int

    @classmethod
    def of(cls, first: NDArray[np.bool_], second: NDArray[np.bool_]) -> Self:
        one, other, both = (int(np.count_nonzero(each)) for each in (first, second, first & second))
        return cls(both, one - both, other - both, first.size - one - other + both)

    def negated(self) -> "Agreement":
        """The same subjects, by which tests call them negative."""
        return Agreement(*reversed(self))

    @property
    def difference(self) -> float:
        """In the share called positive."""
        return (self.first_only - self.second_only) / sum(self)

    @property
    def variance(self) -> float:
        """Of `difference`."""
        b, c, k = self.first_only, self.second_only, sum(self)
        return (k * (b + c) - (b - c) ** 2) / k**3


def youden_difference(cases: Agreement, controls: Agreement) -> Difference:
    """Twice the difference of the two AUCs, with DeLong's variance."""
    variance = sum(side.variance * sum(side) / (sum(side) - 1) for side in (cases, controls))
    return Difference(cases.difference - controls.difference, math.sqrt(variance))


def compare_shares(agreement: Agreement, exact: bool, level: float) -> Contrast:
    """Two sensitivities; or two specificities, given the controls negated. McNemar (1947)."""
    b, c = agreement.first_only, agreement.second_only
    if exact:
        p_value = min(1, 2 * special.bdtr(min(b, c), b + c, 0.5))
        test = Test(statistic=b, df=None, p_value=p_value)
    else:
        test = _chi_square((b - c) ** 2 / (b + c) if b + c else 0)
    se, ci = math.sqrt(agreement.variance), tango(b, c, sum(agreement), level)
    return Contrast(difference=Estimate(estimate=agreement.difference, se=se, ci=ci), test=test)


def tango(b: int, c: int, k: int, level: float) -> intervals.Interval:
    """Tango's (1998) score interval for (b − c)/k, where b and c of k pairs are discordant."""
    z, estimate = intervals.critical_value(level), (b - c) / k

    def beyond(delta: float) -> float:
        linear, spread = (2 * k - b + c) * delta - b - c, delta * (1 - delta)
        second_only = (math.sqrt(max(linear**2 + 8 * k * c * spread, 0)) - linear) / (4 * k)
        return abs(b - c - k * delta) - z * math.sqrt(max(k * (2 * second_only + spread), 0))

    # Where the variance vanishes the estimate is itself a root, so start just beside it.
    low = root(beyond, -1, estimate - NUDGE) if c < k else -1.0
    return low, root(beyond, estimate + NUDGE, 1) if b < k else 1.0


def compare_predictive_values(right: Agreement, wrong: Agreement, level: float) -> Contrast:
    """Two PPVs, from cases and controls; or two NPVs, from controls and cases, both negated.

    The test is Kosinski's (2013) weighted score test, and the interval is the delta method's.
    """
    n_first = right.both + right.first_only + wrong.both + wrong.first_only
    n_second = right.both + right.second_only + wrong.both + wrong.second_only
    if not (n_first and n_second):
        return Contrast(difference=NO_ESTIMATE, test=NO_TEST)
    first, second = (
        (right.both + right.first_only) / n_first,
        (right.both + right.second_only) / n_second,
    )
    pooled = (2 * right.both + right.first_only + right.second_only) / (n_first + n_second)
    variance = null_variance = 0.0
    for truth, side in ((1, right), (0, wrong)):
        one, other = (truth - first) / n_first, (truth - second) / n_second
        variance += side.both * (one - other) ** 2
        variance += side.first_only * one**2 + side.second_only * other**2
        # Kosinski's denominator, once the subjects positive on both tests have cancelled out.
        null_variance += (side.first_only + side.second_only) * (truth - pooled) ** 2
    null_variance /= n_first * n_second
    se = math.sqrt(variance)
    return Contrast(
        difference=Difference(first - second, se if se > ZERO_SE else 0.0).estimate(level),
        test=_chi_square((first - second) ** 2 / null_variance) if null_variance else NO_TEST,
    )


def _chi_square(statistic: float) -> Test:
    return Test(statistic=statistic, df=1, p_value=special.chdtrc(1, statistic))
