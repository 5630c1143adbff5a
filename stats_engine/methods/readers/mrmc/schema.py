"""The options and the result of `mrmc`."""

from stats_engine.core.readers.options import FigureOptions, InferenceOptions
from stats_engine.core.readers.results import Findings, Modality, Reader
from stats_engine.effort import Effort, Size
from stats_engine.options import CurveOptions, MaxPoints
from stats_engine.results import Classes, CurvePoints, Tally


class MrmcOptions(CurveOptions, InferenceOptions, FigureOptions):
    max_points: MaxPoints = 200

    def effort(self, size: Size) -> Effort:
        """A sample is one reader in one modality."""
        return Effort(once=self.nanoseconds(size), figures=4)


class RatingReader(Reader):
    curve: CurvePoints | None
    """Null if some reader rated only one class."""


class MrmcResult(Findings[Modality[RatingReader], RatingReader]):
    reference: Classes
    rule: str | None
    """Which readings are positive, for a sensitivity or a specificity."""
    n_readings: int
    n_other_modalities: int
    """Rows of modalities that the option `modalities` does not name."""

    def tallies(self) -> list[Tally]:
        [entry], n_readers = self.markers, self.n_readers + bool(self.standalone)
        left_out = {"No usable reference, rating, reader, case or modality": entry.n_excluded}
        if self.n_other_modalities:
            left_out["Another modality"] = self.n_other_modalities
        makeup = (
            f"{entry.n_cases:,} cases and {entry.n_controls:,} controls, "
            f"read by {n_readers:,} reader{'s' * (n_readers > 1)}"
        )
        return [Tally(entry.name, self.n_readings, left_out, makeup)]
