"""Markers on the same subjects, against an event and the follow-up until it."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.core.blocks import tie_blocks
from stats_engine.core.kernels import Counts, Floats
from stats_engine.data.base import Data
from stats_engine.data.cautions import rows_lost
from stats_engine.data.columns import count_distinct, read_labels, read_numbers
from stats_engine.data.kinds import reference_of
from stats_engine.data.paired import read_paired
from stats_engine.data.truth import split_labels
from stats_engine.effort import Size
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import in_label_order, label_text
from stats_engine.methods.models.time_dependent.follow_up import (
    CENSORED,
    COMPETING,
    EVENT,
    STATUSES,
    FollowUp,
)
from stats_engine.methods.models.time_dependent.schema import Events, TimeDependentOptions
from stats_engine.options import MAX_CURVE_POINTS, Options
from stats_engine.results import Caution
from stats_engine.spec import Marker, Reference, Spec, as_list

UNKNOWN = -1
FEWEST_SUBJECTS = 3
MAX_COMPETING_LABELS = 50
MAX_CURVES = 500
MAX_HEAGERTY_STEPS = 10**9  # about two seconds, for each bootstrap sample


@dataclass(frozen=True)
class SurvivalData(Data):
    """The subjects who have the event's status, a follow-up and every marker."""

    reference_kinds: ClassVar[tuple[str, ...]] = ("survival",)

    events: Events
    follow_up: FollowUp
    markers: list[Marker]
    scores: list[Floats]
    """Of each marker, in the order of `follow_up`. Higher suggests an earlier event."""
    n_rows: int
    n_without_reference: int
    n_lacking: dict[str, int]
    """How many each marker lacked, of the subjects who had another."""
    n_event_times: int
    """Distinct ones, up to the last time that was asked for."""

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: TimeDependentOptions) -> Self:
        reference = reference_of(spec, cls.reference_kinds)
        times, (events, status) = _read_times(frame, reference), _read_status(frame, reference)
        known = (status != UNKNOWN) & ~np.isnan(times)
        markers, scores, rows, n_lacking = read_paired(frame, spec, known)
        _refuse_follow_up_as_marker(markers, events.time)
        _refuse_too_few(status[rows], events)
        rows = _in_time_order(rows, times, status, scores)
        follow_up = FollowUp(times[rows], status[rows])
        data = cls(
            events,
            follow_up,
            markers,
            [each[rows] for each in scores],
            n_rows=len(frame),
            n_without_reference=len(frame) - int(np.count_nonzero(known)),
            n_lacking=n_lacking,
            n_event_times=follow_up.event_times(max(options.times)).size,
        )
        data._refuse_too_many_curves(options)
        if options.resamples:
            data._refuse_beyond_heagerty(options.estimator)
        return data

    def _refuse_too_many_curves(self, options: TimeDependentOptions) -> None:
        n_curves = len(self.markers) * len(options.times)
        if n_curves > MAX_CURVES:
            raise InputError(
                f'{len(self.markers)} "markers" at {len(options.times)} "times" make '
                f"{n_curves:,} curves, but there can be at most {MAX_CURVES}. Ask for fewer."
            )
        if n_curves * min(self.n_used, options.max_points) > MAX_CURVE_POINTS:
            most = MAX_CURVE_POINTS // n_curves
            raise InputError(f'With this many curves, "max_points" can be at most {most:,}.')

    def _refuse_beyond_heagerty(self, estimator: str) -> None:
        if self.follow_up.count(COMPETING):
            raise InputError(
                f'The estimator "{estimator}" cannot allow for competing events '
                f'({listed(self.events.competing)}). Use "ipcw", which can.'
            )
        n_values = max(size.distinct for size in self.measure())
        if n_values * self.n_event_times > MAX_HEAGERTY_STEPS:
            raise InputError(
                f'The estimator "{estimator}" would take too long for about {n_values:,} marker '
                f'values and {self.n_event_times:,} times of events. Use "ipcw", or round either.'
            )

    @property
    def n_used(self) -> int:
        return self.follow_up.times.size

    @property
    def sizes(self) -> list[int]:
        return [self.n_used] * len(self.markers)

    def measure(self) -> list[Size]:
        return [
            Size(self.n_used, count_distinct(scores), self.n_event_times, len(self.markers))
            for scores in self.scores
        ]

    def cautions(self, options: Options) -> list[Caution]:
        why = "for want of the event, the follow-up or a marker"
        return rows_lost(self.n_lacking, self.n_used, self.n_rows, why)


def _read_times(frame: pd.DataFrame, reference: Reference) -> Floats:
    if reference.time == reference.column:
        raise InputError('The reference\'s "column" is the event, and its "time" another column.')
    advice = "The follow-up is a length of time, such as days from the test, and not a date"
    times = read_numbers(frame[reference.time], advice)
    if np.count_nonzero(negative := times < 0):
        raise InputError(
            f"Column {quoted(reference.time)} holds {label_text(times[negative].min())}, but a "
            "follow-up cannot be negative. Correct the cell or leave it empty."
        )
    return times


def _read_status(frame: pd.DataFrame, reference: Reference) -> tuple[Events, Counts]:
    declared = [*as_list(reference.positive), *as_list(reference.negative)]
    labels = read_labels(frame[reference.column], declared)
    positive, negative = split_labels(reference, labels.spellings)
    named = dict.fromkeys(positive, EVENT) | dict.fromkeys(negative, CENSORED)
    competing = [text for key, text in labels.spellings.items() if key not in named]
    if len(competing) > MAX_COMPETING_LABELS:
        raise InputError(
            f"Column {quoted(reference.column)} has {len(competing):,} other labels, which would "
            f"all be competing events. There can be at most {MAX_COMPETING_LABELS}: merge them."
        )
    events = Events(
        column=reference.column,
        positive=[labels.spellings[key] for key in positive],
        negative=[labels.spellings[key] for key in negative],
        competing=in_label_order(competing),
        time=str(reference.time),
    )
    return events, labels.spread(dict.fromkeys(labels.spellings, COMPETING) | named, UNKNOWN)


def _refuse_follow_up_as_marker(markers: list[Marker], time: str) -> None:
    if any(marker.column == time for marker in markers):
        raise InputError(f"Column {quoted(time)} cannot be both the follow-up and a marker.")


def _refuse_too_few(status: Counts, events: Events) -> None:
    n_events = np.count_nonzero(status == EVENT)
    if status.size < FEWEST_SUBJECTS or not n_events:
        raise InputError(
            f"At least {FEWEST_SUBJECTS} subjects are needed, and 1 event. The rows with "
            f"{quoted(events.column)}, {quoted(events.time)} and every marker number "
            f"{status.size:,}, of which {n_events:,} had the event."
        )


def _in_time_order(
    rows: NDArray[np.intp], times: Floats, status: Counts, scores: list[Floats]
) -> NDArray[np.intp]:
    """Ties go by status and then by the markers, so the order owes nothing to the table's."""
    stages = len(STATUSES) * tie_blocks(-times[rows]).of_subjects + status[rows]
    alike = tie_blocks(stages.astype(float))
    for each in scores:
        if alike.scores.size == rows.size:
            break
        ranks = tie_blocks(each[rows]).of_subjects
        alike = tie_blocks((ranks - alike.of_subjects * rows.size).astype(float))
    return rows[alike.rising]
