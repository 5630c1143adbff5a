"""The data of `concordance`."""

import numpy as np

from stats_engine.data.graded import GradedData
from stats_engine.errors import InputError, quoted
from stats_engine.methods.standards.concordance.schema import ConcordanceOptions


class ConcordanceData(GradedData):
    reference_kinds = ("continuous", "ordinal")

    def refuse_unusable(self, options: ConcordanceOptions) -> None:
        if self.truth.min() == self.truth.max():
            raise InputError(
                f"Column {quoted(self.grading.column)} has one value for every subject with a "
                "result, so there is no order for a marker to agree with."
            )
        penalty, n = options.penalty, len(self.levels)
        if penalty is None:
            return
        if not n:
            raise InputError('"penalty" needs a reference of kind "ordinal".')
        if [len(row) for row in penalty] != [n] * n:
            raise InputError(f'With {n} "levels", "penalty" needs {n} rows of {n} numbers.')
        if not np.triu(penalty, 1).any():
            raise InputError(
                '"penalty" is 0 everywhere above its diagonal, the only part that is read, so '
                "every marker would be perfect."
            )
