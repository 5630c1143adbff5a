"""What a report is written from, whether a server holds it or a user's files do."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, Literal, NamedTuple
from uuid import UUID

import pandas as pd
from pydantic import AwareDatetime, BaseModel

import stats_engine
from analyses.importing import Traits
from analyses.importing.recipe import Recipe
from stats_engine import METHODS, Presentation, Spec
from stats_engine.presentation.words import series
from stats_engine.results import (
    BinaryResult,
    Caution,
    Entry,
    InPeriods,
    Output,
    Screening,
    Tallied,
    Tally,
)

MOST_MARKERS_IN_TITLE = 3


class Unavailable(Exception):
    """A table's cells cannot be had. The message is a clause that says why."""


def _not_at_hand(names: Sequence[str]) -> pd.DataFrame:
    raise Unavailable("this report was written from results, without their data")


@dataclass(frozen=True, eq=False)
class Source:
    """A table that was analysed. What is not known of it stays empty, and is left unsaid."""

    name: str
    facts: Sequence[tuple[str, str | None]] = ()
    report: Mapping[str, Any] = field(default_factory=dict)
    """Its import's. An erased version keeps only some totals."""
    recipe: Recipe | None = None
    traits: Traits | None = None
    columns: Sequence[str] = ()
    load: Callable[[Sequence[str]], pd.DataFrame] = _not_at_hand

    @property
    def knows_import(self) -> bool:
        return "keep" in self.report

    @property
    def is_appended(self) -> bool:
        """Its report and recipe are then those of its newest rows alone."""
        return "appended" in self.report

    @property
    def knows_every_import(self) -> bool:
        return self.knows_import and not self.is_appended

    @property
    def identifiers(self) -> tuple[str, ...]:
        return self.traits.identifiers if self.traits else ()


class Version(BaseModel):
    id: UUID
    version: int
    sha256: str


class Provenance(BaseModel):
    method: str
    method_version: int
    spec: Spec
    software: dict[str, str]
    result_sha256: str
    analysis: UUID | None = None
    created_by: str | None = None
    created_at: AwareDatetime | None = None
    dataset: Version | None = None
    import_report: dict[str, Any] | None = None


class Reproduction(BaseModel):
    analysis: UUID
    identical: bool


class Record(BaseModel):
    """An answer, with whatever the command line or the API has added. Other keys are ignored."""

    result: dict[str, Any]
    warnings: list[Caution]
    provenance: Provenance
    title: str = ""
    notes: str = ""
    purpose: Literal["planned", "exploratory"] | None = None
    purpose_changed_at: AwareDatetime | None = None
    reproduces: Reproduction | None = None


@dataclass(frozen=True, eq=False)
class Finding:
    """One analysis, in its place in a report."""

    number: int
    record: Record
    source: Source | None
    """None for a method that reads no data."""

    @property
    def name(self) -> str:
        return f"Analysis {self.number}"

    @property
    def spec(self) -> Spec:
        return self.record.provenance.spec

    @property
    def title(self) -> str:
        markers = series([marker.name for marker in self.spec.markers], most=MOST_MARKERS_IN_TITLE)
        method = METHODS[self.spec.method].asking.title
        return self.record.title or (f"{method}: {markers}" if markers else method)

    @cached_property
    def presentation(self) -> Presentation:
        provenance = self.record.provenance.model_dump(mode="json")
        return stats_engine.present({"result": self.record.result, "provenance": provenance})

    @cached_property
    def result(self) -> Output:
        return METHODS[self.spec.method].result.model_validate(self.record.result)

    @property
    def binary_result(self) -> BinaryResult[Entry] | None:
        """Its result, if each row that it used is one case or one control."""
        if isinstance(self.result, Tallied) or self.tallies:
            return None
        if isinstance(self.result, InPeriods):
            return self.result.pooled(self.spec.markers[0].name)
        return self.result if isinstance(self.result, BinaryResult) else None

    @cached_property
    def tallies(self) -> list[Tally]:
        """Its own account of the rows, if it gives one."""
        if isinstance(self.result, Screening):
            return self.result.screen_tallies()
        return self.result.tallies() if isinstance(self.result, Tallied) else []

    @cached_property
    def is_intact(self) -> bool:
        """A tool such as jq writes 1.0 as 1, which reading it as a result undoes."""
        recorded = self.record.provenance.result_sha256
        return recorded == stats_engine.result_sha256(self.record.result) or (
            recorded == stats_engine.result_sha256(self.result.model_dump(mode="json"))
        )


class PastAnalysis(NamedTuple):
    id: UUID
    title: str
    status: str
    purpose: str
    is_remarked: bool
    is_reproduction: bool
    version: int | None
    created_by: str
    created_at: datetime


class Count(NamedTuple):
    """Of the analyses that agree in all of these."""

    status: str
    purpose: str
    is_reproduction: bool
    n: int


class History(NamedTuple):
    """All that a study has run."""

    counts: Sequence[Count]
    newest: Sequence[PastAnalysis]


@dataclass(frozen=True)
class Material:
    title: str
    findings: Sequence[Finding]
    context: str = ""
    """Whose it is: the group, or the study that the analysis belongs to."""
    description: str = ""
    author: str = ""
    history: History | None = None
    created: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(each.source for each in self.findings if each.source))
