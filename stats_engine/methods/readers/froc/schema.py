"""The options and the result of `froc`."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from stats_engine.core.readers.options import InferenceOptions
from stats_engine.core.readers.results import Findings, Modality, Reader
from stats_engine.data.readings_roles import MAX_MODALITIES
from stats_engine.effort import Effort, Memory, Size
from stats_engine.options import BOOTSTRAP_REPLICATES, CurveOptions, Replicates
from stats_engine.presentation.readers import counted
from stats_engine.results import Estimate, Output, Tally
from stats_engine.spec import as_list

Measure = Literal["wafroc", "afroc", "wafroc1", "highest_rating"]
Rate = Annotated[float, Field(ge=0, le=1_000_000)]
Rates = Annotated[
    list[Rate],
    Field(min_length=1, max_length=101),
    BeforeValidator(as_list, json_schema_input_type=Rate | list[Rate]),
]
LUNA16_RATES = [0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0]


class FrocOptions(CurveOptions, InferenceOptions):
    measure: Measure = "wafroc"
    """The figure of merit. `wafroc1` needs no cases without lesions."""
    at_fp_rate: Rates = LUNA16_RATES
    """False positives for each case, at which to report the share of lesions found."""
    replicates: Replicates = BOOTSTRAP_REPLICATES
    """Bootstrap samples of the cases, for the intervals of those shares."""

    def effort(self, size: Size) -> Effort:
        n_rates, points = len(self.at_fp_rate), min(size.distinct, self.max_points)
        return Effort(
            once=size.rows * (80 + 1.5 * size.n_samples),
            replicates=self.replicates,
            each=0.3 * size.rows + 12 * n_rates,
            stored=n_rates * min(2 / size.n_samples, 1),
            values=n_rates * min(size.n_samples, MAX_MODALITIES),
            figures=size.n_samples / 20 + points / 8,  # the second curve, and the covariances
            memory=Memory(held=110, working=160, in_each_thread=64),
        )


class FrocCurve(Output):
    """From no mark to all of them."""

    fp_rate: list[float]
    """False positives on all cases, over the number of cases."""
    sensitivity: list[float]
    """The share of lesions found."""
    cutoffs: list[float | None] | list[str | None]
    """The least suspicious rating that counts; null for the first point, and beyond a limit."""
    n_points: int
    """Before thinning."""
    thinned: bool


class AfrocCurve(Output):
    """Its last step, straight to a sensitivity of 1, is that of all that went unmarked."""

    sensitivity: list[float]
    """The share of lesions found, weighted as in the measure."""
    specificity: list[float]
    """The share of controls without a false positive; for `wafroc1`, of all cases."""
    n_points: int
    thinned: bool


class FrocReader(Reader):
    froc_curve: FrocCurve
    afroc_curve: AfrocCurve


class SensitivityAtRate(Output):
    fp_rate: float
    sensitivity: Estimate


class Sensitivities(Output):
    """Read off each FROC, and averaged over readers, who are held fixed."""

    sensitivity_at: list[SensitivityAtRate]
    mean_sensitivity: Estimate
    """Over the rates. At the default ones, it is the score of the LUNA16 challenge."""


class FrocModality(Sensitivities, Modality[FrocReader]):
    pass


class FrocStandalone(Sensitivities, FrocReader):
    pass


class FrocResult(Findings[FrocModality, FrocStandalone]):
    n_lesions: int
    n_marks: int
    """Rows with a rating, in the modalities that were analysed."""
    n_truth_rows: int
    """Rows without one, which list a case or a lesion."""
    n_other_modalities: int
    """Marks in modalities that the option `modalities` does not name."""

    def tallies(self) -> list[Tally]:
        [entry] = self.markers
        left_out = {"No case": entry.n_excluded, "Another modality": self.n_other_modalities}
        makeup = (
            f"{counted(self.n_marks, 'mark')} on {entry.n_cases:,} cases with "
            f"{self.n_lesions:,} lesions and {counted(entry.n_controls, 'control')}"
        )
        n_used = self.n_marks + self.n_truth_rows
        return [Tally(entry.name, n_used, {why: n for why, n in left_out.items() if n}, makeup)]
