"""The options and the result of `compare_curves`."""

from typing import Literal

from stats_engine.options import BOOTSTRAP_REPLICATES, CurveOptions, Effort, Replicates
from stats_engine.results import AucEntry, BinaryResult, Test

Norm = Literal["l2", "l1", "sup"]
DRAWING_PASSES = 15


class CompareCurvesOptions(CurveOptions):
    test: Norm = "l2"
    """The distance from the mean curve: its squared gap, its absolute gap or its widest gap."""
    replicates: Replicates = BOOTSTRAP_REPLICATES
    """Bootstrap samples."""

    def effort(self, n_samples: int) -> Effort:
        # Each group's curve is read at the steps of all groups.
        return Effort(self.replicates, DRAWING_PASSES + n_samples, values=1)


class CompareCurvesResult(BinaryResult[AucEntry]):
    paired: bool
    global_test: Test
    """That all curves are the same everywhere."""
