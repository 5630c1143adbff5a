"""The options and the result of `mrmc`."""

from stats_engine.core.readers.options import FigureOptions, InferenceOptions
from stats_engine.core.readers.results import Findings, Modality, Reader, readings_tally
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
        return [readings_tally(entry, n_readers, self.n_readings, self.n_other_modalities)]
