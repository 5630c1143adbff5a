"""What became of every row, from the files to each analysis.

A stored result counts its cases, its controls and the rest. The reasons for the rest come from the
table's columns, read as the engine reads them, and only if they lead to the stored counts.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analyses.reports.documents import recipe_words
from analyses.reports.documents.cohorts import Cohort, TalliedCohort, role
from analyses.reports.documents.material import Finding, Source, Unavailable
from stats_engine import InputError
from stats_engine.data.columns import read_clusters, read_labels
from stats_engine.data.truth import Truth, read_truth
from stats_engine.results import BinaryResult, Entry

Mask = NDArray[np.bool_]
Losses = tuple[tuple[str, int], ...]
"""Reasons, each with the number that it was the first to rule out. None is zero."""

NO_GROUP = "No group"
NO_PERIOD = "No date or period"
NO_TEST = "No test result"
NO_OTHER_TEST = "No result for a paired test"
NO_REFERENCE = "No reference result"
OTHER_REFERENCE = "Reference neither case nor control"
UNDIVIDED = "No usable reference or test result"
UNDIVIDED_IN_CLUSTERS = "No usable reference, test result or cluster"
UNDIVIDED_IN_PERIODS = "No usable reference, test result, period or cluster"
UNDIVIDED_REASONS = (UNDIVIDED, UNDIVIDED_IN_CLUSTERS, UNDIVIDED_IN_PERIODS)
BRANCH_REASONS = (NO_GROUP, NO_PERIOD, NO_TEST, NO_OTHER_TEST, *UNDIVIDED_REASONS)
UNEXPLAINED = "the table's columns do not account for the counts in the results"


class Stage(NamedTuple):
    label: str
    n: int
    unit: str
    losses: Losses = ()
    """On the way here from the stage before."""
    classes: tuple[int, int] | None = None
    """The cases and the controls among them."""
    n_repeated: int | None = None
    """The subjects or clusters that the rows belong to."""
    makeup: str = ""
    """What they amount to, where that is not simply cases and controls."""


class Branch(NamedTuple):
    """The last stage of one marker in one analysis."""

    analysis: int
    marker: str
    stage: Stage


@dataclass(frozen=True)
class Flow:
    trunk: list[Stage]
    branches: list[Branch]
    """Each starts from the end of the trunk."""
    truth: Truth | None = None
    """Which rows are cases and controls, if the columns were read."""
    undivided_because: str = ""


def trace(cohort: Cohort) -> Flow:
    trunk = import_stages(cohort.source, cohort.n_rows, cohort.unit)
    try:
        census = Census(cohort)
        branches = [b for each in cohort.results.items() for b in census.branches(*each)]
    except Unavailable as why:
        return Flow(trunk, list(_stored_branches(cohort)), undivided_because=str(why))
    return Flow([*trunk, census.verified], branches, census.truth)


def trace_tallies(cohort: TalliedCohort) -> Flow:
    branches = [
        Branch(
            finding.number,
            name,
            Stage("Analysed", n_used, cohort.unit, _losses(*left_out.items()), makeup=makeup),
        )
        for finding in cohort.findings
        for name, n_used, left_out, makeup in finding.tallies
    ]
    return Flow(import_stages(cohort.source, cohort.n_rows, cohort.unit), branches)


def import_stages(source: Source, n_rows: int, unit: str) -> list[Stage]:
    if not source.knows_every_import:
        return [Stage("Left after any exclusions at import", n_rows, unit)]
    report = source.report
    unmet = _losses(*zip(_unmet(source), (step["removed"] for step in report["keep"]), strict=True))
    n_judged = n_rows + sum(n for _, n in unmet)
    if "subjects" in report:
        stages = _export_stages(source, n_judged, unit)
    else:
        untidy = _losses(
            ("No subject id", report.get("rows_without_subject", 0)),
            ("Copy of another row", report.get("rows_merged", 0)),
        )
        stages = [Stage("Read from the file", n_judged + sum(n for _, n in untidy), "row")]
        unmet = untidy + unmet
    return [*stages, Stage("Eligible", n_rows, unit, unmet)] if unmet or report["keep"] else stages


def requirements(source: Source) -> list[str]:
    """The criteria of eligibility, if the recipe is known."""
    if not source.recipe:
        return []
    columns = [step["column"] for step in source.report["keep"]]
    return [
        recipe_words.requirement(criterion, name, holds_ids=name in source.identifiers)
        for criterion, name in zip(source.recipe.keep, columns, strict=True)
    ]


def _unmet(source: Source) -> list[str]:
    known = [f"Did not have {requirement}" for requirement in requirements(source)]
    return known or [f"Failed the criterion on {step['column']}" for step in source.report["keep"]]


def _export_stages(source: Source, n_rows: int, row_unit: str) -> list[Stage]:
    unit = "subject" if row_unit == "row" else row_unit
    found, lost = (source.report["subjects"][key] for key in ("found", "without_index"))
    stages = [Stage("In the export", found, unit)]
    if "index" in source.report:
        losses = _losses(("No index event", lost))
        stages.append(Stage("With an index event", found - lost, unit, losses))
    if n_rows != found - lost:
        stages.append(Stage("One row for each index event", n_rows, "row"))
    return stages


def _stored_branches(cohort: Cohort) -> Iterator[Branch]:
    usual = UNDIVIDED_IN_CLUSTERS if cohort.cluster else UNDIVIDED
    for finding, result in cohort.results.items():
        reason = UNDIVIDED_IN_PERIODS if role(finding.spec, "period") else usual
        for name, entries in _by_marker(finding, result):
            excluded = sum(entry.n_excluded for entry in entries)
            losses = _losses((NO_GROUP, result.n_ungrouped), (reason, excluded))
            # A cluster may lie in several groups, so theirs cannot be added up.
            n_clusters = None if result.groups else entries[0].n_clusters
            classes = _classes(entries)
            stage = Stage("Analysed", sum(classes), cohort.unit, losses, classes, n_clusters)
            yield Branch(finding.number, name, stage)


class Census:
    """Who has a reference result, a cluster, a group and each marker."""

    def __init__(self, cohort: Cohort) -> None:
        self._cohort = cohort
        names = [name for finding in cohort.results for name in finding.spec.used_columns]
        names += [cohort.repeated] if cohort.repeated else []
        frame = cohort.source.load(list(dict.fromkeys(names)))
        try:
            self.truth = read_truth(frame, cohort.spec)
        except InputError:
            raise Unavailable(UNEXPLAINED) from None
        self._reference = frame[cohort.classes.column]
        self._filled = {str(name): _is_filled(column) for name, column in frame.items()}
        self._repeated = read_clusters(frame[cohort.repeated]) if cohort.repeated else None
        self._cases, self._verified = np.zeros((2, len(frame)), np.bool_)
        self._cases[self.truth.case_rows] = True
        self._verified[self.truth.case_rows] = self._verified[self.truth.control_rows] = True

    @property
    def verified(self) -> Stage:
        classes = self._cohort.classes
        keys = {label.casefold(): 1 for label in [*classes.positive, *classes.negative]}
        steps = [
            (NO_REFERENCE, self._filled[classes.column]),
            (OTHER_REFERENCE, read_labels(self._reference, keys).spread(keys, otherwise=0) == 1),
            (f"No value of {self._cohort.cluster}", self._verified),
        ]
        return self._stage("With a reference result", np.ones_like(self._cases), steps)

    def branches(self, finding: Finding, result: BinaryResult[Entry]) -> Iterator[Branch]:
        markers, period = finding.spec.markers, role(finding.spec, "period")
        group = role(finding.spec, "group") if result.groups else None
        counted = _by_marker(finding, result)
        if len(counted) != len(markers):
            raise Unavailable(UNEXPLAINED)
        tested = [
            np.logical_and.reduce([self._filled[each.column] for each in marker.inputs])
            for marker in markers
        ]
        complete = np.logical_and.reduce(tested)
        for has_test, (name, entries) in zip(tested, counted, strict=True):
            steps = [(NO_GROUP, self._filled[group])] if group else []
            steps += [(NO_PERIOD, self._filled[period])] if period else []
            steps.append((NO_TEST, has_test))
            stage = self._stage("Analysed", self._verified, steps)
            if stage.classes != _classes(entries):  # then the method kept its markers paired
                stage = self._stage("Analysed", self._verified, [*steps, (NO_OTHER_TEST, complete)])
            if stage.classes != _classes(entries):
                raise Unavailable(UNEXPLAINED)
            yield Branch(finding.number, name, stage)

    def _stage(self, label: str, rows: Mask, steps: Sequence[tuple[str, Mask]]) -> Stage:
        losses = []
        for reason, passes in steps:
            losses.append((reason, int(np.count_nonzero(rows & ~passes))))
            rows = rows & passes
        n, n_cases = int(np.count_nonzero(rows)), int(np.count_nonzero(rows & self._cases))
        n_repeated = None
        if self._repeated is not None and ((codes := self._repeated[rows]) >= 0).all():
            n_repeated = int(np.count_nonzero(np.bincount(codes)))
        classes = n_cases, n - n_cases
        return Stage(label, n, self._cohort.unit, _losses(*losses), classes, n_repeated)


def _is_filled(column: pd.Series) -> Mask:
    if column.dtype.kind in "biuf":
        return column.notna().to_numpy()
    return read_clusters(column) >= 0


def _by_marker(finding: Finding, result: BinaryResult[Entry]) -> list[tuple[str, list[Entry]]]:
    if result.groups:
        spec = finding.spec
        return [(f"{spec.markers[0].name} by {role(spec, 'group')}", result.groups)]
    return [(entry.name, [entry]) for entry in result.entries]


def _classes(entries: Sequence[Entry]) -> tuple[int, int]:
    return sum(entry.n_cases for entry in entries), sum(entry.n_controls for entry in entries)


def _losses(*losses: tuple[str, int]) -> Losses:
    return tuple((reason, n) for reason, n in losses if n)
