"""Thousands of markers as one matrix. A column that cannot be analysed is marked, not refused."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.clusters import Clusters
from stats_engine.data.columns import LARGEST_EXACT, read_scores
from stats_engine.data.samples import BinaryData, Sample
from stats_engine.data.truth import Truth, read_truth
from stats_engine.errors import InputError, listed
from stats_engine.patterns import columns_by_marker
from stats_engine.spec import Marker, Pattern, Spec

MAX_SCREENED = 100_000

Unfit = Literal["unreadable", "too_sparse"]


@dataclass(frozen=True)
class Screen:
    """Markers in the spec's order, and a pattern's in the table's."""

    names: list[str]
    sources: list[Marker]
    """For each, the marker that lists it, or the pattern that matched it."""
    cases: NDArray[np.float64]
    """A row of scores for each marker, with NaN where one is missing."""
    controls: NDArray[np.float64]
    unreadable: frozenset[int]
    truth: Truth
    n_rows: int

    @classmethod
    def read(cls, frame: pd.DataFrame, spec: Spec) -> Self:
        truth, names, sources = read_truth(frame, spec), *_members(frame, spec)
        scores, unreadable = _read_matrix(frame, names, sources, set(_doubted(spec)))
        cases, controls = (scores.take(rows, 1) for rows in (truth.case_rows, truth.control_rows))
        screen = cls(names, sources, cases, controls, unreadable, truth, len(frame))
        if all(map(screen.unfit, range(len(names)))):
            raise InputError(
                f'None of the "markers" ({listed(names)}) has numbers for at least 2 cases and '
                "2 controls. Check the pattern and the reference."
            )
        return screen

    def sample(self, i: int) -> Sample:
        """Of a marker that is not unfit."""
        cases, controls = (side[i][~np.isnan(side[i])] for side in (self.cases, self.controls))
        marker = _marker(self.sources[i], self.names[i])
        return Sample(marker, cases, controls, self.n_rows, clusters=self.clusters(i))

    def clusters(self, i: int) -> Clusters | None:
        if clusters := self.truth.clusters:
            return clusters.without(np.isnan(self.cases[i]), np.isnan(self.controls[i]))
        return None

    def counts(self, i: int) -> tuple[int, int]:
        """The cases and the controls that have a value."""
        m, n = (np.count_nonzero(~np.isnan(side[i])) for side in (self.cases, self.controls))
        return int(m), int(n)

    def unfit(self, i: int) -> Unfit | None:
        if i in self.unreadable:
            return "unreadable"
        if min(self.counts(i)) < 2:
            return "too_sparse"
        clusters = self.clusters(i)
        return "too_sparse" if clusters and min(clusters.n_by_class) < 2 else None


def _members(frame: pd.DataFrame, spec: Spec) -> tuple[list[str], list[Marker]]:
    names: list[str] = []
    sources: list[Marker] = []
    # What the import dropped is counted all the same.
    dropped = [name for name in _doubted(spec) if name not in frame.columns]
    by_marker = columns_by_marker(spec, [*frame.columns.tolist(), *dropped])
    for marker, columns in zip(spec.markers, by_marker, strict=True):
        names += columns if isinstance(marker, Pattern) else [marker.name]
        sources += [BinaryData.as_read(marker)] * len(columns)
    if len(names) > MAX_SCREENED:
        raise InputError(
            f'The "markers" are {len(names):,} columns, and the limit is {MAX_SCREENED:,}. '
            "Narrow the pattern."
        )
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f'Several "markers" are named {listed(repeated)}. Rename their columns.')
    return names, sources


def _doubted(spec: Spec) -> list[str]:
    return [name for pattern in spec.patterns for name in pattern.unusable or ()]


def _marker(source: Marker, name: str) -> Marker:
    return source.member(name) if isinstance(source, Pattern) else source


def _read_matrix(
    frame: pd.DataFrame, names: list[str], sources: list[Marker], doubted: set[str]
) -> tuple[NDArray[np.float64], frozenset[int]]:
    """Plain numbers are copied together, since pandas is slow to hand out single columns."""
    dtypes = zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True)
    numeric = {name for name, dtype in dtypes if dtype.kind in "biuf"}
    scores = np.full((len(names), len(frame)), np.nan)
    is_plain, is_refused = np.zeros((2, len(names)), np.bool_)
    for i, (name, source) in enumerate(zip(names, sources, strict=True)):
        if isinstance(source, Pattern):
            is_refused[i] = name in doubted
            is_plain[i] = name in numeric and name not in (source.column_limits or ())
    plain = np.flatnonzero(is_plain & ~is_refused).tolist()
    scores[plain] = frame[[names[i] for i in plain]].to_numpy(np.float64, na_value=np.nan).T
    scores[[i for i in plain if sources[i].direction == "lower"]] *= -1
    is_plain &= ~((scores >= LARGEST_EXACT) | (scores <= -LARGEST_EXACT)).any(axis=1)
    for i in np.flatnonzero(~is_plain & ~is_refused).tolist():
        marker = _marker(sources[i], names[i])
        try:
            scores[i] = read_scores(frame[marker.column], marker)
        except InputError:
            if not isinstance(sources[i], Pattern):
                raise
            scores[i], is_refused[i] = np.nan, True
    return scores, frozenset(np.flatnonzero(is_refused).tolist())
