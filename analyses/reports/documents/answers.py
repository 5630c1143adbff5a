"""Material for a report from answers that a user holds, with no server."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, NonNegativeInt, ValidationError

from analyses.importing import Table, check_recipe
from analyses.reports.documents.cohorts import rows_counted
from analyses.reports.documents.material import Finding, Material, Record, Source
from analyses.reports.documents.phrases import counted
from stats_engine import METHODS, InputError
from stats_engine.errors import unknown
from stats_engine.results import Caution

NOT_AN_ANSWER = (
    "It is not a finished analysis. Give what `rocservice analyze --json` printed, or what the "
    "API gives for an analysis that succeeded."
)


class Step(BaseModel):
    column: str
    removed: NonNegativeInt


class Subjects(BaseModel):
    found: NonNegativeInt
    without_index: NonNegativeInt


class ImportCounts(BaseModel):
    """What a report reads of an import's."""

    file: str = ""
    rows: NonNegativeInt
    keep: list[Step]
    subjects: Subjects | None = None
    rows_without_subject: NonNegativeInt = 0
    rows_merged: NonNegativeInt = 0
    warnings: list[Caution] = []


def material_of(
    answers: Sequence[Mapping[str, Any]],
    table: Table | None = None,
    recipe: Mapping[str, Any] | None = None,
    title: str = "",
) -> Material:
    if not answers:
        raise InputError("A report needs at least one result.")
    given = table and _source_of_table(table, recipe)
    saved: dict[str, Source] = {}
    findings = []
    for number, answer in enumerate(answers, 1):
        try:
            record = Record.model_validate(answer)
            if (method := record.provenance.spec.method) not in METHODS:
                raise InputError(unknown("method", method, list(METHODS)))
            reads_data = METHODS[method].reads_data_for(record.provenance.spec)
            source = given or _saved_source(record, saved) if reads_data else None
            findings.append(_checked(Finding(number, record, source)))
        except ValidationError:
            raise InputError(f"Result {number}: {NOT_AN_ANSWER}") from None
        except InputError as error:
            raise InputError(f"Result {number}: {error}") from None
    several = f"Report of {len(findings):,} analyses"
    return Material(title or (several if findings[1:] else findings[0].title), findings)


def _checked(finding: Finding) -> Finding:
    finding.presentation  # noqa: B018 (it validates the result and the options)
    if not (source := finding.source):
        return finding
    if source.columns and not set(finding.spec.used_columns) <= set(source.columns):
        raise InputError("It uses columns that the table lacks. Give the data that it came from.")
    n_counted, n_rows = rows_counted(finding), source.report.get("rows")
    if n_counted is not None and n_rows is not None and n_counted != n_rows:
        raise InputError(
            f"It was computed from {counted(n_counted, 'row')}, but the table has "
            f"{n_rows:,}. Give the data and the recipe that it came from."
        )
    return finding


def _source_of_table(table: Table, recipe: Mapping[str, Any] | None) -> Source:
    checked = check_recipe(recipe) if recipe else None
    if checked and len(checked.keep) != len(table.report["keep"]):
        raise InputError("The table was not read with this recipe.")
    return Source(
        name="The table",
        facts=_facts(table.report),
        report=table.report,
        recipe=checked,
        traits=table.traits,
        columns=table.frame.columns.tolist(),
        load=lambda names: table.frame[list(names)],
    )


def _saved_source(record: Record, known: dict[str, Source]) -> Source:
    """Results share a source if they record the same version, or the same import."""
    version, report = record.provenance.dataset, record.provenance.import_report
    if version:
        facts = [("Version", str(version.version)), ("Table SHA-256", version.sha256)]
        return known.setdefault(str(version.id), Source(f"Version {version.version}", facts))
    name = f"Data set {len(known) + 1}"
    if not report:
        return known.setdefault(record.provenance.result_sha256, Source(name))
    ImportCounts.model_validate(report)
    return known.setdefault(json.dumps(report), Source(name, _facts(report), report))


def _facts(report: Mapping[str, Any]) -> list[tuple[str, str | None]]:
    return [("File", report.get("file")), ("After import", counted(report["rows"], "row"))]
