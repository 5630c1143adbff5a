"""The options and the result of `roc`."""

from typing import Literal, Self

from pydantic import model_validator

from stats_engine.core import estimates
from stats_engine.core.bootstrap import bootstrap_bytes, bootstrap_nanoseconds
from stats_engine.core.measures import AUC, BAND_DISTANCE, Kind, Measure
from stats_engine.core.parts import part_measures
from stats_engine.effort import Effort, Memory, Size
from stats_engine.options import (
    BOOTSTRAP_REPLICATES,
    RESAMPLED_INTERVALS,
    Alternative,
    AucOptions,
    Partial,
    Prevalence,
    Replicates,
    Shares,
)
from stats_engine.results import (
    AucEntry,
    Band,
    BinaryResult,
    PartialAuc,
    PrecisionRecall,
    SensitivityAt,
    SpecificityAt,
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
            *part_measures(self),
            *(estimates.BAND_HEIGHTS if self.band == "pointwise" else []),
            *([BAND_DISTANCE] if self.band == "simultaneous" else []),
            *([Measure(Kind.AVERAGE_PRECISION, prevalence)] if self.precision_recall else []),
        ]

    def effort(self, size: Size) -> Effort:
        measures = self.resampled()
        return Effort(
            replicates=self.replicates,
            each=bootstrap_nanoseconds(measures, size),
            stored=len(measures),
            values=len(measures),
            figures=len(measures),
            memory=Memory(in_each_thread=bootstrap_bytes(measures, size)),
        )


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
