"""The intervals of areas and concordances, and the differences between markers."""

from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self, TypeVar

from stats_engine.core import intervals
from stats_engine.core.auc import FEW_SUBJECTS
from stats_engine.core.curves import ROUNDING
from stats_engine.core.differences import Difference
from stats_engine.core.driver import Run
from stats_engine.core.indices import Index, IndexOptions
from stats_engine.core.kernels import Floats
from stats_engine.core.significance import ZERO_SE, with_holm
from stats_engine.errors import quoted
from stats_engine.results import NO_ESTIMATE, NO_TEST, Estimate, OpenEstimate, Pair, Test
from stats_engine.spec import Marker


class Compared(NamedTuple):
    difference: OpenEstimate = NO_ESTIMATE
    test: Test = NO_TEST


@dataclass(frozen=True)
class Analytic:
    """A figure whose standard error comes from each subject's influence on it."""

    index: Index

    def estimate(self, level: float) -> Estimate:
        return self.index.estimate(IndexOptions(level=level))

    def minus(self, other: Self, level: float) -> Compared:
        difference = self.index.minus(other.index)
        return Compared(difference.estimate(level), difference.test("two_sided"))


@dataclass(frozen=True)
class Resampled:
    """A figure with its bootstrap replicates."""

    value: float
    replicates: Floats

    def estimate(self, level: float) -> Estimate:
        if self.replicates.size < 2:
            return Estimate(estimate=self.value, se=None, ci=None)
        if (se := float(self.replicates.std(ddof=1))) <= ZERO_SE:
            return Estimate(estimate=self.value, se=0, ci=None)
        ci = intervals.percentile(self.replicates, level)
        return Estimate(estimate=self.value, se=se, ci=ci)

    def minus(self, other: Self, level: float) -> Compared:
        gap = Resampled(self.value - other.value, self.replicates - other.replicates).estimate(
            level
        )
        return Compared(gap, Difference(gap.estimate, gap.se or 0).test("two_sided"))


Figure = TypeVar("Figure", Analytic, Resampled)


def widened(area: Estimate, n_cases: int, n_controls: int, level: float) -> Estimate:
    """Where few subjects carry the variance, each end moves out to that of Newcombe's interval."""
    share = area.estimate
    if min(n_cases, n_controls) * min(share, 1 - share) >= FEW_SUBJECTS:
        return area
    if area.ci is None and 0 < share < 1:
        return area
    inside = min(max(share, ROUNDING), 1 - ROUNDING)
    ends = [*intervals.newcombe(inside, n_cases, n_controls, level), share, *(area.ci or ())]
    return area.model_copy(update={"ci": (min(ends), max(ends))})


def compare(
    markers: list[Marker],
    figures: list[Figure],
    what: str,
    level: float,
    run: Run,
) -> list[Pair]:
    """Every two markers' difference in `what`. Without `figures` it could not be estimated."""
    pairs, without_se = [], []
    for (i, first), (j, second) in combinations(enumerate(markers), 2):
        found = figures[i].minus(figures[j], level) if figures else Compared()
        pairs.append(Pair(first=first.name, second=second.name, **found._asdict(), p_adjusted=None))
        if figures and not found.difference.se:
            without_se.append(f"{quoted(first.name)} and {quoted(second.name)}")
    if without_se:
        others = f" (and {len(without_se) - 1:,} more)" if without_se[1:] else ""
        run.warn(
            "zero_variance",
            f"The difference in {what} between {without_se[0]}{others} has no standard error, as "
            "when two markers rank everybody alike, so it has no interval.",
        )
    return with_holm(pairs)
