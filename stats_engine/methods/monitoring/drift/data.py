"""One marker's rows by period, for everybody and for each group."""

from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats
from stats_engine.core.splits import Split, split_at
from stats_engine.data.base import Data
from stats_engine.data.cautions import MANY_EXCLUDED, beyond_limits, many_excluded
from stats_engine.data.columns import read_clusters, read_scores
from stats_engine.data.limits import refuse_undecidable
from stats_engine.data.risks import refuse_unless_risks
from stats_engine.data.samples import BinaryData, Sample, read_groups
from stats_engine.data.truth import read_truth
from stats_engine.effort import Size
from stats_engine.errors import InputError, quoted
from stats_engine.methods.monitoring.drift.schema import DriftOptions
from stats_engine.methods.monitoring.drift.timeline import Timeline, read_timeline
from stats_engine.options import Options
from stats_engine.results import Caution, Classes
from stats_engine.spec import Marker, Spec

MAX_ENTRIES = 20_000
KINDS = CASE, CONTROL, UNKNOWN, UNUSABLE = range(4)

Members = NDArray[np.intp]


@dataclass(frozen=True)
class Rows:
    """Those of some periods: the cases, then the controls, then those of unknown outcome."""

    scores: Floats
    members: Members | None
    """The cluster of each."""
    n_cases: int
    n_controls: int
    n_unusable: int
    """Further rows, which lack a score or a cluster."""

    @property
    def cases(self) -> slice:
        return slice(self.n_cases)

    @property
    def controls(self) -> slice:
        return slice(self.n_cases, self.n_known)

    @property
    def n_known(self) -> int:
        return self.n_cases + self.n_controls

    def has_of_each_class(self, least: int) -> bool:
        """A cluster counts once in a class."""
        if self.members is None or min(self.n_cases, self.n_controls) < least:
            return min(self.n_cases, self.n_controls) >= least
        sides = self.members[self.cases], self.members[self.controls]
        return all(pd.unique(side).size >= least for side in sides)


@dataclass(frozen=True)
class Cohort:
    """Everybody, or one group. Its rows are sorted by kind, and within that by period."""

    name: str | None
    scores: Floats
    members: Members | None
    starts: NDArray[np.intp]
    """By kind and period, with one more for each kind's end. The baseline is period 0."""

    @classmethod
    def of(
        cls,
        name: str | None,
        cells: NDArray[np.int16],
        n_places: int,
        scores: Floats,
        members: Members | None,
    ) -> Self:
        """A row's cell is its kind times `n_places`, plus its period."""
        order = cells.argsort(kind="stable") if members is None else _order(cells, scores, members)
        edges = np.arange(len(KINDS))[:, None] * n_places + np.arange(n_places + 1)
        starts = cells.take(order).searchsorted(edges.astype(np.int16))
        renumbered = None if members is None else pd.factorize(members.take(order))[0]
        return cls(name, scores.take(order), renumbered, starts)

    def rows(self, first: int, last: int) -> Rows:
        starts, stops = self.starts[:, first].tolist(), self.starts[:, last + 1].tolist()
        counts = [stop - start for start, stop in zip(starts, stops, strict=True)]
        usable = [slice(starts[kind], stops[kind]) for kind in (CASE, CONTROL, UNKNOWN)]
        scores = np.concatenate([self.scores[each] for each in usable])
        members = self.members
        if members is not None:
            members = np.concatenate([members[each] for each in usable])
        return Rows(scores, members, counts[CASE], counts[CONTROL], counts[UNUSABLE])


def _order(cells: NDArray[np.int16], scores: Floats, members: Members) -> NDArray[np.intp]:
    """By what rows and their clusters hold, so that no label or row order can change a sum."""
    held = pd.util.hash_pandas_object(pd.DataFrame({"cell": cells, "score": scores}), index=False)
    fingerprints = np.zeros(members.max(initial=0) + 2, np.uint64)  # the last is for no cluster
    np.add.at(fingerprints, members, held.to_numpy())
    return np.lexsort((members, fingerprints[members], scores, cells))


@dataclass(frozen=True)
class DriftData(Data):
    roles: ClassVar[tuple[str, ...]] = ("period", "group", "cluster")
    reference_kinds: ClassVar[tuple[str, ...]] = ("binary",)

    classes: Classes
    timeline: Timeline
    baseline: Sample
    split: Split | None
    cohorts: list[Cohort]
    """Everybody, and then each group."""
    n_ungrouped: int
    n_undated: int

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: DriftOptions) -> Self:
        marker, period, group, cluster = _one_of_each(spec)
        truth = read_truth(frame, spec.model_copy(update={"columns": {}}))
        timeline = read_timeline(frame[period], options.baseline_until, options.mature_until)
        scores = read_scores(frame[marker.column], marker)
        if options.risks:
            refuse_unless_risks(marker, scores, 'turn "risks" off')
        members = read_clusters(frame[cluster]) if cluster else None

        kinds = np.full(len(frame), UNKNOWN, np.int16)
        kinds[truth.case_rows], kinds[truth.control_rows] = CASE, CONTROL
        kinds[np.isnan(scores) if members is None else np.isnan(scores) | (members < 0)] = UNUSABLE
        n_places, undated = len(timeline.labels) + 1, timeline.places < 0
        cells = kinds * n_places + timeline.places.astype(np.int16)
        cells[undated] = -1  # before every cell, and so in none
        cohorts, n_ungrouped = [Cohort.of(None, cells, n_places, scores, members)], 0
        if group:
            rows_of, n_ungrouped = _rows_by_group(frame[group], n_places)
            for name, rows in rows_of.items():
                own = None if members is None else members[rows]
                cohorts.append(Cohort.of(name, cells[rows], n_places, scores[rows], own))
        baseline = _baseline_sample(marker, cohorts[0].rows(0, 0), options)
        split, n_undated = _split(frame, marker, options), int(np.count_nonzero(undated))
        return cls(truth.classes, timeline, baseline, split, cohorts, n_ungrouped, n_undated)

    @property
    def sizes(self) -> list[int]:
        """Each period of each cohort is a sample of its own."""
        return [n for each in self.cohorts for n in np.diff(each.starts).sum(axis=0).tolist()]

    def measure(self) -> list[Size]:
        clustered = self.cohorts[0].members is not None
        return [Size(rows, rows, grouped=True, clustered=clustered) for rows in self.sizes]

    def cautions(self, options: Options) -> list[Caution]:
        everybody, found = self.cohorts[0], []
        n_rows, n_unusable = everybody.scores.size, int(np.ptp(everybody.starts[UNUSABLE]))
        losses = {"a period": self.n_undated, "a marker value or a cluster": n_unusable}
        for wanted, n_lost in losses.items():
            if n_lost > MANY_EXCLUDED * n_rows:
                found.append(many_excluded(n_lost, n_rows, f"for want of {wanted}"))
        if self.n_ungrouped > MANY_EXCLUDED * n_rows:
            found.append(many_excluded(self.n_ungrouped, n_rows, "of the groups, for want of one"))
        low, high = self.baseline.marker.measurable_scores
        if self.baseline.marker.limits and options.uses_values:
            n_beyond = int(np.count_nonzero((everybody.scores < low) | (everybody.scores > high)))
            found += [beyond_limits(self.baseline.title, n_beyond)] if n_beyond else []
        return found


def _one_of_each(spec: Spec) -> tuple[Marker, str, str | None, str | None]:
    """The marker, and the columns of the period, the group and the cluster."""
    if len(spec.markers) != 1:
        raise InputError(f'Method {quoted(spec.method)} follows one marker: give one in "markers".')
    columns = {}
    for role, column in spec.columns.items():
        if isinstance(column, list):
            raise InputError(f"columns: {quoted(role)} takes one column.")
        columns[role] = column
    if (period := columns.get("period")) is None:
        raise InputError(
            f'Method {quoted(spec.method)} needs "columns.period": the column with each row\'s '
            "date, or its period, such as 2024-03."
        )
    return BinaryData.as_read(spec.markers[0]), period, columns.get("group"), columns.get("cluster")


def _rows_by_group(column: pd.Series, n_places: int) -> tuple[dict[str, NDArray[np.intp]], int]:
    """Also the number of rows that have no group."""
    names, groups = read_groups(column)
    if len(names) * (n_places - 1) > MAX_ENTRIES:
        raise InputError(
            f"{len(names)} groups in {n_places - 1:,} periods are more than the {MAX_ENTRIES:,} "
            "that can be judged at once. Use fewer groups, or longer periods."
        )
    order = groups.astype(np.int16).argsort(kind="stable")
    starts = np.bincount(groups + 1, minlength=len(names) + 1).cumsum().tolist()
    rows = [order[start:stop] for start, stop in pairwise(starts)]
    return dict(zip(names, rows, strict=True)), starts[0]


def _baseline_sample(marker: Marker, rows: Rows, options: DriftOptions) -> Sample:
    if not rows.has_of_each_class(options.min_events):
        counting = "" if rows.members is None else ", in as many different clusters"
        raise InputError(
            f"The baseline, up to {quoted(options.baseline_until)}, has {rows.n_cases:,} case(s) "
            f"and {rows.n_controls:,} control(s), but needs {options.min_events:,} of "
            f'each{counting}. Give a later "baseline_until".'
        )
    n_rows = rows.scores.size + rows.n_unusable
    return Sample(marker, rows.scores[rows.cases], rows.scores[rows.controls], n_rows)


def _split(frame: pd.DataFrame, marker: Marker, options: DriftOptions) -> Split | None:
    if options.cutoff is None:
        return None
    split = split_at(marker, options.cutoff, options.inclusive)
    if isinstance(split.cutoff, float):
        equal_is_above = options.inclusive != (marker.direction == "lower")
        refuse_undecidable(frame, marker, "cutoff", [split.cutoff], equal_is_above=equal_is_above)
    return split
