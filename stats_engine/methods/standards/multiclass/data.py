"""The data of `multiclass`."""

from stats_engine.data.graded import GradedData
from stats_engine.errors import InputError, listed
from stats_engine.methods.standards.multiclass.schema import MulticlassOptions

MOST_ORDERED = 10  # chance is then 1 in 3.6 million


class MulticlassData(GradedData):
    reference_kinds = ("ordinal",)

    def refuse_unusable(self, options: MulticlassOptions) -> None:
        n = len(self.levels)
        if n < 3:
            raise InputError(
                f'Method "multiclass" needs three "levels" or more, but the reference has {n}. '
                'For two, use "roc" or "compare" with a binary reference.'
            )
        if options.scores == "single" and n > MOST_ORDERED:
            raise InputError(
                f'The reference has {n} "levels", and the volume under the ROC surface takes at '
                f'most {MOST_ORDERED}. Merge some, or use the method "concordance".'
            )
        if options.scores == "per_class" and len(self.markers) != n:
            raise InputError(
                f'With "scores": "per_class", give {n} "markers" and not {len(self.markers)}: the '
                f'score for each of the "levels", in the order {listed(self.levels)}.'
            )
