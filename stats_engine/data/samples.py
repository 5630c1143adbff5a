"""The layouts of data with a binary truth: markers apart, markers paired, or groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.base import Data
from stats_engine.data.cautions import (
    FEW_CLUSTERS,
    MANY_EXCLUDED,
    beyond_limits,
    count_lacking,
    few_clusters,
    incomplete_pairs,
    many_excluded,
)
from stats_engine.data.clusters import Clusters
from stats_engine.data.columns import count_distinct, read_labels, read_scores
from stats_engine.data.truth import Truth, read_truth
from stats_engine.effort import Size
from stats_engine.errors import InputError, quoted
from stats_engine.labels import in_label_order
from stats_engine.options import Options
from stats_engine.results import Caution, Classes, Entry
from stats_engine.spec import Marker, Spec

MAX_GROUPS = 100
MAX_COMPARED = 100


@dataclass(frozen=True)
class Sample:
    """One marker's scores in cases and in controls. Higher suggests the condition."""

    marker: Marker
    cases: NDArray[np.float64]
    controls: NDArray[np.float64]
    n_rows: int
    """Before exclusions."""
    group: str | None = None
    stream: int = 0
    """Of random numbers. Each group has its own; markers share one, so none moves another."""
    clusters: Clusters | None = None

    def __post_init__(self) -> None:
        if min(self.cases.size, self.controls.size) < 2:
            raise InputError(
                f"{self.title} has {self.cases.size} case(s) and {self.controls.size} control(s) "
                "with a usable value, but at least 2 of each are needed."
            )
        if self.clusters and min(self.n_independent) < 2:
            raise InputError(
                f"{self.title} has cases in {self.n_independent[0]:,} cluster(s) and controls in "
                f'{self.n_independent[1]:,}, but at least 2 of each are needed. Check "cluster".'
            )

    @property
    def name(self) -> str:
        return self.group or self.marker.name

    @property
    def title(self) -> str:
        """How a message names it."""
        within = f" in group {quoted(self.group)}" if self.group else ""
        return quoted(self.marker.name) + within

    @property
    def n_excluded(self) -> int:
        return self.n_rows - self.cases.size - self.controls.size

    @property
    def n_independent(self) -> tuple[int, int]:
        """The cases and the controls, or else the clusters that have one."""
        return self.clusters.n_by_class if self.clusters else (self.cases.size, self.controls.size)

    @property
    def n_beyond_limits(self) -> int:
        floor, ceiling = self.marker.measurable_scores
        scores = np.concatenate([self.cases, self.controls])
        return int(np.count_nonzero((scores < floor) | (scores > ceiling)))

    def entry_fields(self) -> dict[str, Any]:
        """The fields that every `Entry` has."""
        return {
            "name": self.name,
            "n_cases": self.cases.size,
            "n_controls": self.controls.size,
            "n_excluded": self.n_excluded,
            "n_clusters": self.clusters and self.clusters.occupied.size,
        }


@dataclass(frozen=True)
class BinaryData(Data):
    """Each marker on its own rows, or one marker in each group."""

    roles: ClassVar[tuple[str, ...]] = ("group",)
    reference_kinds: ClassVar[tuple[str, ...]] = ("binary",)

    classes: Classes
    samples: list[Sample]
    n_ungrouped: int = 0
    n_lacking: dict[str, int] | None = None
    """Where rows were dropped to keep markers paired: how many each marker lacked."""

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        if not spec.markers:
            raise InputError(f'Method {quoted(spec.method)} needs "markers".')
        truth, markers = read_truth(frame, spec), [cls.as_read(each) for each in spec.markers]
        group = spec.columns.get("group")
        if group is None:
            layout = cls._of_paired if cls.is_paired(spec, options) else cls._of_markers
            return layout(frame, markers, truth)
        if len(markers) > 1 or not isinstance(group, str):
            raise InputError('With "columns.group", give one marker and one group column.')
        return cls._of_groups(frame, markers[0], truth, group)

    @classmethod
    def as_read(cls, marker: Marker) -> Marker:
        """The marker as this method reads it. Only `lower` turns its values round."""
        if marker.direction == "both":
            raise InputError(
                f'Marker {quoted(marker.name)} has "direction": "both", but this method needs '
                '"higher" or "lower". For two-sided markers, use "groc" or "compare_groc".'
            )
        return marker

    @classmethod
    def is_paired(cls, spec: Spec, options: Any) -> bool:
        """Whether a subject who lacks one marker is left out for all."""
        return False

    @classmethod
    def _of_markers(cls, frame: pd.DataFrame, markers: list[Marker], truth: Truth) -> Self:
        samples = []
        for marker in markers:
            cases, controls = _by_class(frame, marker, truth)
            clusters = truth.clusters and truth.clusters.without(
                np.isnan(cases), np.isnan(controls)
            )
            scores = _present(cases), _present(controls)
            samples.append(Sample(marker, *scores, len(frame), clusters=clusters))
        return cls(truth.classes, samples)

    @classmethod
    def _of_paired(cls, frame: pd.DataFrame, markers: list[Marker], truth: Truth) -> Self:
        if len(markers) > MAX_COMPARED:
            raise InputError(f'At most {MAX_COMPARED} "markers" can be compared at once.')
        by_marker = [_by_class(frame, marker, truth) for marker in markers]
        cases, controls = (np.array(scores) for scores in zip(*by_marker, strict=True))
        case_gaps, control_gaps = np.isnan(cases), np.isnan(controls)
        n_lacking, clusters = {}, truth.clusters
        if np.count_nonzero(case_gaps) or np.count_nonzero(control_gaps):
            lost = case_gaps.any(axis=0), control_gaps.any(axis=0)
            cases, controls = cases.compress(~lost[0], axis=1), controls.compress(~lost[1], axis=1)
            clusters = clusters and clusters.without(*lost)
            n_lacking = count_lacking(markers, np.hstack([case_gaps, control_gaps]))
        if n_lacking and min(cases.shape[1], controls.shape[1]) < 2:
            raise InputError(
                f"Only {cases.shape[1]} case(s) and {controls.shape[1]} control(s) have every "
                f"marker, but at least 2 of each are needed; "
                f"{quoted(max(n_lacking, key=n_lacking.__getitem__))} lacks the most."
            )
        samples = [
            Sample(marker, cases[i], controls[i], len(frame), clusters=clusters)
            for i, marker in enumerate(markers)
        ]
        return cls(truth.classes, samples, n_lacking=n_lacking)

    @classmethod
    def _of_groups(cls, frame: pd.DataFrame, marker: Marker, truth: Truth, column: str) -> Self:
        names, groups = read_groups(frame[column])
        n_ungrouped, *n_rows = np.bincount(groups + 1, minlength=len(names) + 1).tolist()
        cases, controls = _by_class(frame, marker, truth)
        of_cases, of_controls = groups[truth.case_rows], groups[truth.control_rows]
        samples = []
        for i, name in enumerate(names):
            lost = np.isnan(cases) | (of_cases != i), np.isnan(controls) | (of_controls != i)
            clusters = truth.clusters and truth.clusters.without(*lost)
            scores = cases[~lost[0]], controls[~lost[1]]
            samples.append(Sample(marker, *scores, n_rows[i], name, stream=i, clusters=clusters))
        return cls(truth.classes, samples, n_ungrouped)

    @property
    def grouped(self) -> bool:
        return self.samples[0].group is not None

    def shared_fields(self, entries: Sequence[Entry]) -> dict[str, Any]:
        """The fields of a `BinaryResult` that has one of `entries` for each sample."""
        return {
            "reference": self.classes,
            "markers": None if self.grouped else entries,
            "groups": entries if self.grouped else None,
            "n_ungrouped": self.n_ungrouped,
        }

    @property
    def sizes(self) -> list[int]:
        return [sample.cases.size + sample.controls.size for sample in self.samples]

    def measure(self) -> list[Size]:
        return [
            Size(
                rows=rows,
                distinct=count_distinct(sample.cases, sample.controls),
                n_levels=len(sample.marker.levels or ()),
                n_samples=len(self.samples),
                grouped=self.grouped,
                clustered=sample.clusters is not None,
            )
            for sample, rows in zip(self.samples, self.sizes, strict=True)
        ]

    def cautions(self, options: Options) -> list[Caution]:
        found = []
        n_rows = self.n_ungrouped + sum(sample.n_rows for sample in self.samples)
        if self.n_ungrouped > MANY_EXCLUDED * n_rows:
            found.append(many_excluded(self.n_ungrouped, n_rows, "for want of a group"))
        for sample in self.samples:
            if sample.n_excluded > MANY_EXCLUDED * sample.n_rows:
                found.append(many_excluded(sample.n_excluded, sample.n_rows, f"for {sample.title}"))
            if sample.clusters and min(sample.n_independent) < FEW_CLUSTERS:
                found.append(few_clusters(sample.title, *sample.n_independent))
            if sample.marker.limits and options.uses_values and (n := sample.n_beyond_limits):
                found.append(beyond_limits(sample.title, n))
        if self.n_lacking:
            found.append(incomplete_pairs(self.n_lacking))
        return found


class ComparedData(BinaryData):
    """Two or more markers on the same rows, or one marker in two or more groups."""

    fewest_samples = 2

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        data = super().prepare(frame, spec, options)
        if len(data.samples) < cls.fewest_samples:
            raise InputError(
                'A comparison needs two or more "markers", '
                'or one marker and a "columns.group" with two or more groups.'
            )
        return data

    @classmethod
    def is_paired(cls, spec: Spec, options: Any) -> bool:
        return True


def read_groups(column: pd.Series) -> tuple[list[str], NDArray[np.int32]]:
    """Their names in order, and each row's place among them: -1 where it has none."""
    labels = read_labels(column)
    names = in_label_order(list(labels.spellings.values()))
    if not 1 <= len(names) <= MAX_GROUPS:
        raise InputError(
            f"The group column {quoted(column.name)} has {len(names):,} labels; "
            f"it needs at least one, and the limit is {MAX_GROUPS}."
        )
    return names, labels.spread({name.casefold(): i for i, name in enumerate(names)}, otherwise=-1)


def _by_class(
    frame: pd.DataFrame, marker: Marker, truth: Truth
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    scores = read_scores(frame[marker.column], marker)
    return scores[truth.case_rows], scores[truth.control_rows]


def _present(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    missing = np.isnan(scores)
    return scores[~missing] if np.count_nonzero(missing) else scores
