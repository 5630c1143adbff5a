"""Markers on the same subjects, against a truth that comes in degrees."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.base import Data
from stats_engine.data.cautions import rows_lost
from stats_engine.data.columns import count_distinct
from stats_engine.data.grades import Grading, labels_found, read_grades
from stats_engine.data.kinds import reference_of
from stats_engine.data.paired import read_paired
from stats_engine.effort import Size
from stats_engine.errors import InputError, listed, quoted
from stats_engine.options import Options
from stats_engine.results import Caution
from stats_engine.spec import Marker, Spec

FEWEST_SUBJECTS = 3
FEWEST_IN_LEVEL = 2


@dataclass(frozen=True)
class GradedData(Data):
    """The subjects who have the reference and every marker; if it is ordinal, level by level."""

    grading: Grading
    truth: NDArray[np.float64]
    markers: list[Marker]
    scores: list[NDArray[np.float64]]
    """Of each marker. Higher suggests a higher truth."""
    n_rows: int
    n_without_reference: int
    n_lacking: dict[str, int]
    """How many each marker lacked, of the subjects who had another."""

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        reference = reference_of(spec, cls.reference_kinds)
        grading, truth = read_grades(frame[reference.column], reference)
        graded = ~np.isnan(truth)
        markers, scores, rows, n_lacking = read_paired(frame, spec, graded)
        if grading.levels:
            rows = rows[truth[rows].astype(np.uint8).argsort(kind="stable")]
        data = cls(
            grading,
            truth[rows],
            markers,
            [each[rows] for each in scores],
            n_rows=len(frame),
            n_without_reference=len(frame) - int(np.count_nonzero(graded)),
            n_lacking=n_lacking,
        )
        data._refuse_too_few(frame[reference.column])
        data.refuse_unusable(options)
        return data

    def refuse_unusable(self, options: Any) -> None:
        """Raise InputError for what the method itself cannot analyse."""

    def _refuse_too_few(self, reference: pd.Series) -> None:
        counts = zip(self.levels, self.n_per_level, strict=True)
        if sparse := [level for level, n in counts if n < FEWEST_IN_LEVEL]:
            raise InputError(
                f"Each level needs at least {FEWEST_IN_LEVEL} subjects who have every marker, but "
                f"there are fewer in {listed(sparse)}. Merge such a level with its neighbour, or "
                f'leave it out of "levels". {labels_found(reference)}'
            )
        if self.truth.size < FEWEST_SUBJECTS:
            raise InputError(
                f"Only {self.truth.size} subject(s) have a value in {quoted(reference.name)} and "
                f"every marker, but at least {FEWEST_SUBJECTS} are needed."
            )

    @property
    def levels(self) -> list[str]:
        return self.grading.levels or []

    @cached_property
    def n_per_level(self) -> list[int]:
        if not self.levels:
            return []
        counts: list[int] = np.diff(self.truth.searchsorted(range(len(self.levels) + 1))).tolist()
        return counts

    def by_level(self, values: NDArray[Any]) -> list[NDArray[Any]]:
        """A value for each subject, split into the levels."""
        return np.split(values, np.cumsum(self.n_per_level[:-1]))

    def entry_fields(self, marker: Marker) -> dict[str, Any]:
        """The fields that every `UnclassedEntry` has."""
        n_total = self.truth.size
        return {"name": marker.name, "n_total": n_total, "n_excluded": self.n_rows - n_total}

    def shared_fields(self) -> dict[str, Any]:
        """The fields of a `GradedResult` that come from the data alone."""
        return {"reference": self.grading, "n_without_reference": self.n_without_reference}

    @property
    def sizes(self) -> list[int]:
        return [self.truth.size] * len(self.markers)

    def measure(self) -> list[Size]:
        return [
            Size(scores.size, count_distinct(scores), len(self.levels), len(self.markers))
            for scores in self.scores
        ]

    def cautions(self, options: Options) -> list[Caution]:
        why = "for want of a usable reference or marker"
        return rows_lost(self.n_lacking, self.truth.size, self.n_rows, why)
