"""The options and the result of `compare_groc`."""

from typing import Literal

from stats_engine.core.gauc import GaucOptions
from stats_engine.core.peeling import NANOSECONDS_PER_VALUE
from stats_engine.core.tails import TwoSidedCurve
from stats_engine.options import BOOTSTRAP_REPLICATES, Effort, Replicates
from stats_engine.results import BinaryResult, Entry, Estimate, Pair


class CompareGrocOptions(GaucOptions):
    test: Literal["robust", "wald", "bootstrap"] = "robust"
    """`robust` needs the cross-validated difference to agree with the apparent one."""
    replicates: Replicates = BOOTSTRAP_REPLICATES
    """Bootstrap samples, for the test `bootstrap`."""

    def effort(self, n_samples: int) -> Effort:
        if self.test != "bootstrap":
            return Effort(self.repeats, self.validation_passes(self.repeats))
        passes = NANOSECONDS_PER_VALUE + self.validation_passes(self.replicates)
        return Effort(self.replicates, passes, values=n_samples)


class GaucEntry(Entry):
    direction: Literal["higher", "lower", "both"]
    gauc: Estimate
    """Cross-validated; for a marker that is read in one direction, its ordinary AUC."""
    apparent_gauc: Estimate
    """The area under `curve`, which is optimistic where the direction is `both`."""
    curve: TwoSidedCurve


class GaucPair(Pair):
    difference: Estimate
    """First minus second: of `gauc` under the test `robust`, else of `apparent_gauc`."""


class CompareGrocResult(BinaryResult[GaucEntry]):
    paired: bool
    pairs: list[GaucPair]
