"""The options and the result of `roc`."""

from typing import Literal, Self

from pydantic import model_validator

from stats_engine.core import estimates
from stats_engine.core.measures import AUC, BAND_DISTANCE, Kind, Measure, partial_area
from stats_engine.options import (
    BOOTSTRAP_REPLICATES,
    RESAMPLED_INTERVALS,
    Alternative,
    AucOptions,
    Effort,
    Partial,
    Prevalence,
    Replicates,
    Shares,
)
from stats_engine.results import (
    AucEntry,
    Band,
    BinaryResult,
    Estimate,
    Output,
    PrecisionRecall,
    Test,
)


class RocOptions(AucOptions):
    replicates: Replicates = BOOTSTRAP_REPLICATES
    """Bootstrap samples, where an option asks for the bootstrap."""
    alternative: Alternative = "two_sided"
    """For the test of AUC = 0.5; intervals are always two-sided."""
    partial: Partial | None = None
    """Add the area over part of the curve, such as `{"specificity": [0.9, 1]}`."""
    at_specificity: Shares | None = None
    """Add the sensitivity at these specificities."""
    at_sensitivity: Shares | None = None
    """Add the specificity at these sensitivities."""
    band: Literal["none", "pointwise", "simultaneous"] = "none"
    """Add limits around the curve: for each point by itself, or for the whole curve at once."""
    precision_recall: bool = False
    """Add the precision-recall curve and the average precision."""
    prevalence: Prevalence | None = None
    """The share with the condition at which precision is computed; by default the sample's."""

    @model_validator(mode="after")
    def _prevalence_has_a_use(self) -> Self:
        if self.prevalence and not self.precision_recall:
            raise ValueError('"prevalence" has no effect without "precision_recall": true.')
        return self

    def resampled(self, prevalence: float = 0.5) -> list[Measure]:
        """Everything that needs the bootstrap."""
        return [
            *([AUC] if self.ci in RESAMPLED_INTERVALS else []),
            *([partial_area(self.partial)] if self.partial else []),
            *(Measure(Kind.SENSITIVITY, at) for at in self.at_specificity or []),
            *(Measure(Kind.SPECIFICITY, at) for at in self.at_sensitivity or []),
            *(estimates.BAND_HEIGHTS if self.band == "pointwise" else []),
            *([BAND_DISTANCE] if self.band == "simultaneous" else []),
            *([Measure(Kind.AVERAGE_PRECISION, prevalence)] if self.precision_recall else []),
        ]

    def effort(self, n_samples: int) -> Effort:
        n_measures = len(self.resampled())
        return Effort(self.replicates, passes=min(n_measures, 5), values=n_measures)


class PartialAuc(Output):
    area: Estimate
    standardized: Estimate
    """McClish's: 0.5 for chance and 1 for a perfect marker."""
    index: Estimate
    """The area over the range's width: the mean sensitivity, or mean specificity, within it."""


class SensitivityAt(Output):
    specificity: float
    sensitivity: Estimate


class SpecificityAt(Output):
    sensitivity: float
    specificity: Estimate


class RocEntry(AucEntry):
    test: Test
    """Of AUC = 0.5."""
    partial_auc: PartialAuc | None
    sensitivity_at: list[SensitivityAt] | None
    specificity_at: list[SpecificityAt] | None
    band: Band | None
    precision_recall: PrecisionRecall | None


class RocResult(BinaryResult[RocEntry]):
    """An entry for each marker, or for each group."""
