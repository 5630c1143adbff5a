"""The data of `fuzzy`."""

from stats_engine.data.graded import GradedData
from stats_engine.errors import InputError, quoted
from stats_engine.methods.standards.fuzzy.schema import FuzzyOptions

NO_WEIGHT = 1e-9


class FuzzyData(GradedData):
    reference_kinds = ("fuzzy",)

    def refuse_unusable(self, options: FuzzyOptions) -> None:
        for value, side in enumerate(("case", "control")):
            if abs(self.truth - value).sum() < NO_WEIGHT:
                raise InputError(
                    f"Column {quoted(self.grading.column)} is {value} for every subject with a "
                    f"result, so nobody counts as a {side} to any degree. Both sides are needed."
                )
