"""Measurements, reduced to each subject's mean and to the variance of their error."""

from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from stats_engine.core.normal import exact_unit
from stats_engine.data.base import Data
from stats_engine.data.columns import read_scores
from stats_engine.data.samples import BinaryData, Sample
from stats_engine.data.truth import Truth, read_truth
from stats_engine.effort import Size
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import label_text
from stats_engine.methods.standards.measurement_error.replicates import (
    Side,
    Subjects,
    number_subjects,
)
from stats_engine.methods.standards.measurement_error.schema import MeasurementErrorOptions
from stats_engine.options import Options
from stats_engine.results import Caution
from stats_engine.spec import Marker, Spec

LARGEST_VALUE = 1e300
SOURCES = (
    'Give exactly one source of the error: "subject" in "columns", where subjects were measured '
    'more than once; or, with a row for each subject, the option "error_sd" or "reliability".'
)


@dataclass(frozen=True)
class Measured:
    """One marker, in multiples of `unit`, which keeps its squares finite."""

    subjects: Sample
    unit: float
    cases: Side
    controls: Side
    error_variance: float
    error_df: int
    """Where the error is estimated from replicates; else 0."""

    @property
    def observed_variance(self) -> float:
        """Of a case's mean minus a control's."""
        return self.cases.variance + self.controls.variance

    @property
    def error_part(self) -> float:
        """Of that variance."""
        return (self.cases.error_share + self.controls.error_share) * self.error_variance


@dataclass(frozen=True)
class MeasurementErrorData(Data):
    roles: ClassVar[tuple[str, ...]] = ("subject",)
    repeating_roles: ClassVar[tuple[str, ...]] = ("subject",)
    reference_kinds: ClassVar[tuple[str, ...]] = ("binary",)

    rows: BinaryData
    """Each marker's single measurements."""
    markers: list[Measured]

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: MeasurementErrorOptions) -> Self:
        if not spec.markers:
            raise InputError(f'Method {quoted(spec.method)} needs "markers".')
        column = _subject_column(spec, options)
        truth = read_truth(frame, spec)
        subjects = None if column is None else _read_subjects(frame[column], truth)
        samples, markers = [], []
        for marker in map(BinaryData.as_read, spec.markers):
            sample, whose = _measurements(frame, marker, truth, subjects)
            samples.append(sample)
            markers.append(_measured(sample, whose, options))
            _refuse_no_true_variance(markers[-1])
        return cls(BinaryData(truth.classes, samples), markers)

    @property
    def sizes(self) -> list[int]:
        return self.rows.sizes

    def measure(self) -> list[Size]:
        return self.rows.measure()

    def cautions(self, options: Options) -> list[Caution]:
        return self.rows.cautions(options)


def _subject_column(spec: Spec, options: MeasurementErrorOptions) -> str | None:
    column = spec.columns.get("subject")
    if isinstance(column, list):
        raise InputError('columns: "subject" takes one column.')
    sources = {"subject": column, "error_sd": options.error_sd, "reliability": options.reliability}
    given = [name for name, source in sources.items() if source is not None]
    if len(given) != 1:
        raise InputError(f"{listed(given)} cannot go together. {SOURCES}" if given else SOURCES)
    return column


def _read_subjects(column: pd.Series, truth: Truth) -> Subjects:
    subjects = number_subjects(column)
    is_case = np.zeros(subjects.max(initial=0) + 2, np.bool_)
    is_case[subjects[truth.case_rows]] = True
    is_case[-1] = False  # the place of rows with no subject
    if (both := truth.control_rows[is_case[subjects[truth.control_rows]]]).size:
        raise InputError(
            f"Subject {quoted(label_text(column.iloc[both[0]]))} of column {quoted(column.name)} "
            f"is both a case and a control in {quoted(truth.classes.column)}. Replicates measure "
            "one state: correct the label, or give each occasion a subject of its own."
        )
    return subjects


def _measurements(
    frame: pd.DataFrame, marker: Marker, truth: Truth, subjects: Subjects | None
) -> tuple[Sample, list[Subjects | None]]:
    """The usable rows, and whose they are among the cases and among the controls."""
    scores = read_scores(frame[marker.column], marker)
    unusable = np.isnan(scores) if subjects is None else np.isnan(scores) | (subjects < 0)
    sides = [truth.case_rows, truth.control_rows]
    if unusable.any():
        sides = [rows[~unusable[rows]] for rows in sides]
    sample = Sample(marker, scores[sides[0]], scores[sides[1]], len(frame))
    return sample, [None if subjects is None else subjects[rows] for rows in sides]


def _measured(
    sample: Sample, whose: list[Subjects | None], options: MeasurementErrorOptions
) -> Measured:
    largest = max(np.abs(sample.cases).max(), np.abs(sample.controls).max())
    if largest > LARGEST_VALUE:
        raise InputError(f"{sample.title} has a value beyond {LARGEST_VALUE:g}. Check its units.")
    unit = exact_unit(largest)
    cases, controls = (
        Side.of(sample.cases / unit, whose[0]),
        Side.of(sample.controls / unit, whose[1]),
    )
    subjects = replace(sample, cases=cases.means, controls=controls.means)
    df = sample.cases.size + sample.controls.size - cases.means.size - controls.means.size
    if options.error_sd is not None:
        error_variance = (options.error_sd / unit) * (options.error_sd / unit)
    elif options.reliability is not None:
        error_variance = (1 - options.reliability) * (cases.variance + controls.variance) / 2
    elif df:
        error_variance = (cases.squares + controls.squares) / df
    else:
        raise InputError(f"No subject has two measurements of {sample.title}. {SOURCES}")
    return Measured(subjects, unit, cases, controls, error_variance, df)


def _refuse_no_true_variance(marker: Measured) -> None:
    title = marker.subjects.title
    if marker.observed_variance == 0:
        raise InputError(
            f"{title} has no variance among the cases or among the controls, so it cannot be "
            'modelled as normal. Use "roc" for its empirical AUC.'
        )
    if marker.error_part >= marker.observed_variance:
        remedy = (
            'Check that "subject" joins only measurements of one state'
            if marker.error_df
            else 'Check that "error_sd" is in the marker\'s units'
        )
        observed_sd = marker.unit * (marker.observed_variance / 2) ** 0.5
        raise InputError(
            f"The error variance of {title} is at least the observed variance within the classes "
            f"(a standard deviation of {observed_sd:.3g}), which leaves none for the true values. "
            f"{remedy}; otherwise the marker is too noisy to correct in a sample of this size."
        )
