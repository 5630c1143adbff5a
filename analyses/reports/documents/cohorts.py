"""The analyses that judge tests against one reference in one table, and so share a diagram."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from analyses.reports.documents.material import Finding, Source
from stats_engine import METHODS, Spec
from stats_engine.results import BinaryResult, Classes, Entry, Tally


@dataclass(frozen=True)
class Cohort:
    source: Source
    classes: Classes
    results: dict[Finding, BinaryResult[Entry]]

    @property
    def findings(self) -> list[Finding]:
        return list(self.results)

    @property
    def spec(self) -> Spec:
        """Any of theirs, for the reference and the clusters."""
        return self.findings[0].spec

    @property
    def n_rows(self) -> int:
        return rows_of(next(iter(self.results.values())))

    @property
    def cluster(self) -> str | None:
        return role(self.spec, "cluster")

    @property
    def repeated(self) -> str | None:
        """The column that tells which rows belong together, if some do."""
        traits = self.source.traits
        return self.cluster or (traits.subject if traits and traits.repeats else None)

    @property
    def unit(self) -> str:
        """A row is called a participant only where nothing suggests that one has several."""
        return "row" if self.repeated or not self.source.traits else "participant"

    @property
    def repeated_unit(self) -> str:
        traits = self.source.traits
        return "subject" if traits and traits.subject == self.repeated else "cluster"


@dataclass(frozen=True)
class TalliedCohort:
    """Analyses of one table, with one reference or none, that each account for their rows."""

    source: Source
    findings: list[Finding]

    @property
    def spec(self) -> Spec:
        """Any of theirs, for the reference."""
        return self.findings[0].spec

    @property
    def n_rows(self) -> int:
        return _rows_tallied(self.findings[0].tallies[0])

    @property
    def repeated(self) -> str | None:
        """The column that tells which rows belong together, if some do."""
        traits = self.source.traits
        return _repeating(self.spec) or (traits.subject if traits and traits.repeats else None)

    @property
    def unit(self) -> str:
        """With no reference, a row may be anything: an image, a mark or a whole study."""
        is_somebody = self.spec.reference and self.source.traits and not self.repeated
        return "participant" if is_somebody else "row"


def cohorts_of(findings: Sequence[Finding]) -> list[Cohort]:
    found: dict[Any, Cohort] = {}
    for each in findings:
        if each.source and (result := each.binary_result):
            classes = result.reference
            labels = frozenset(classes.positive), frozenset(classes.negative)
            key = each.source, classes.column, labels, role(each.spec, "cluster")
            found.setdefault(key, Cohort(each.source, classes, {})).results[each] = result
    return list(found.values())


def tallied_cohorts_of(findings: Sequence[Finding]) -> list[TalliedCohort]:
    found: dict[Any, TalliedCohort] = {}
    for each in findings:
        if each.source and each.tallies:
            reference = each.spec.reference and each.spec.reference.model_dump_json()
            key = each.source, reference, _repeating(each.spec)
            found.setdefault(key, TalliedCohort(each.source, [])).findings.append(each)
    return list(found.values())


def rows_counted(finding: Finding) -> int | None:
    """Of the table that it was computed from, if its result tells."""
    if result := finding.binary_result:
        return rows_of(result)
    return _rows_tallied(finding.tallies[0]) if finding.tallies else None


def _rows_tallied(tally: Tally) -> int:
    return tally.n_used + sum(tally.left_out.values())


def rows_of(result: BinaryResult[Entry]) -> int:
    """Of the table that it was computed from."""
    parts = result.groups or result.entries[:1]
    return result.n_ungrouped + sum(e.n_cases + e.n_controls + e.n_excluded for e in parts)


def role(spec: Spec, name: str) -> str | None:
    column = spec.columns.get(name)
    return column if isinstance(column, str) else None


def _repeating(spec: Spec) -> str | None:
    roles = (*METHODS[spec.method].data.repeating_roles, "cluster")
    return next(filter(None, (role(spec, name) for name in roles)), None)
