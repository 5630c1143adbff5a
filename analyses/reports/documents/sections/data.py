"""Where each table came from, who was eligible, and what its outcome and markers are."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from analyses.importing.recipe import OutputColumn
from analyses.reports.documents import recipe_words
from analyses.reports.documents.draft import Draft, plain_rows
from analyses.reports.documents.evidence import Topic
from analyses.reports.documents.flow import requirements
from analyses.reports.documents.material import Finding, Material, Source, Unavailable
from analyses.reports.documents.phrases import counted
from stats_engine import METHODS, Marker, Reference
from stats_engine.asking import Sides
from stats_engine.labels import label_text
from stats_engine.presentation.panels import formula
from stats_engine.presentation.words import capitalised, paragraph, series
from stats_engine.results import Classes
from stats_engine.spec import Pattern, as_list

RECIPE_KEY = re.compile("`([^`]+)`")
DIRECTIONS = {
    "higher": "Higher values were declared to suggest the condition.",
    "lower": "Lower values were declared to suggest the condition.",
    "both": "Both extremes were declared to suggest the condition.",
}
KINDS = {
    "ordinal": "Ordered grades.",
    "continuous": "A measurement.",
    "fuzzy": "The degree, from 0 to 1, to which the condition was present.",
}
SIDES = {
    "binary": ("Cases had the value", "controls"),
    "survival": ("The event had the value", "censoring"),
}
OF_ONE_UPLOAD = (
    Topic.SOURCES,
    Topic.IDENTIFICATION,
    Topic.ELIGIBILITY,
    Topic.PREPARATION,
    Topic.TIMING,
)
CHANGED_CELLS = {
    "recoded_cells": "recoded",
    "respelled_cells": "given their label's usual spelling",
}


def write(draft: Draft, material: Material) -> None:
    place = draft.section("Data")
    for source in material.sources:
        if len(material.sources) > 1:
            draft.heading(source.name)
        draft.facts(source.facts)
        if source.knows_import:
            _write_import(draft, source, place)
        else:
            draft.say("The record of how this table was imported is not available.", tone="quiet")
        _write_variables(draft, source, [f for f in material.findings if f.source is source])


def _write_import(draft: Draft, source: Source, place: str) -> None:
    report, recipe = source.report, source.recipe
    draft.evidence.found(place, Topic.SOURCES)
    if source.is_appended:
        _write_appending(draft, report["appended"])
    if recipe and recipe.columns:
        draft.say(recipe_words.cohort(recipe), lead="Cohort.")
        draft.evidence.found(place, Topic.IDENTIFICATION)
    if period := _period(source):
        draft.say(period, lead="Period.")
        draft.evidence.found(place, Topic.DATES)
    if report["keep"]:
        draft.say(_eligibility(source), lead="Eligibility.")
        draft.evidence.found(place, Topic.ELIGIBILITY)
    if preparation := paragraph(*_preparation(source)):
        draft.say(preparation, lead="Preparation.")
        draft.evidence.found(place, Topic.PREPARATION)
    for warning in report.get("warnings", []):
        draft.say(RECIPE_KEY.sub(r"“\1”", warning["message"]), lead="At import.", tone="warning")
        draft.evidence.found(place, Topic.WARNINGS)


def _write_appending(draft: Draft, counts: Mapping[str, int]) -> None:
    draft.say(
        f"This table extends an earlier version. Its last upload added "
        f"{counted(counts['added'], 'row')}, replaced {counts['replaced']:,} and repeated "
        f"{counts['already_there']:,}. Any period and detection limits below are those of the "
        "whole table. The rest describes that upload alone: earlier rows may have been chosen and "
        "defined differently, and their exclusions are not counted."
    )
    draft.evidence.lacks("the same for the earlier uploads", *OF_ONE_UPLOAD)


def _period(source: Source) -> str | None:
    if "index" in source.report and "index_month" in source.columns:
        with suppress(Unavailable):
            months = source.load(["index_month"])["index_month"]
            return f"The index events lie in the months from {months.min()} to {months.max()}."
    return None


def _eligibility(source: Source) -> str:
    steps = source.report["keep"]
    wanted = requirements(source) or [f"a criterion on {step['column']}" for step in steps]
    each = [
        f"{what} ({counted(step['removed'], 'row')} excluded)"
        for what, step in zip(wanted, steps, strict=True)
    ]
    where = " of the last upload" if source.is_appended else ""
    required = f"These were required{where}, in order: {'; '.join(each)}."
    return f"{required} A missing value failed a criterion."


def _preparation(source: Source) -> Iterator[str]:
    report = source.report
    if n := sum(report.get("rows_skipped", {}).values()):
        yield f"{counted(n, 'line')} of the file held no data, such as titles and empty rows."
    for key, change in CHANGED_CELLS.items():
        if n := sum(report.get(key, {}).values()):
            yield f"{counted(n, 'cell was', 'cells were')} {change}."
    if missing := source.recipe and source.recipe.missing:
        lists = missing.values() if isinstance(missing, dict) else [missing]
        codes = list(dict.fromkeys(label_text(code) for codes in lists for code in codes))
        yield f"The codes for a missing value included {series(codes)}."
    for name, counts in report.get("events", {}).items():
        for key, why in (
            ("rows_in_doubt", "uncertain times"),
            ("rows_immature", "short follow-up"),
        ):
            if n := counts.get(key):
                yield f"For {name}, {counted(n, 'row')} had {why}."
    for name, sides in report.get("beyond_limits", {}).items():
        for side, found in sides.items():
            results = counted(found["results"], "result")
            limit = label_text(found["limit"])
            yield f"{results} of {name} lay {side} the detection limit of {limit}, ranked as tied."
    if source.traits and source.traits.pseudonyms:
        yield "Identifiers were replaced by pseudonyms."


def _write_variables(draft: Draft, source: Source, findings: Sequence[Finding]) -> None:
    built = {each.name: each for each in source.recipe.columns} if source.recipe else {}
    variables = list(dict.fromkeys(row for each in findings for row in _variables(each)))
    rows = [
        [name, role, paragraph(_origin(built.get(column), source), meaning)]
        for name, column, role, meaning in sorted(variables, key=lambda row: row[2] != "Outcome")
    ]
    has_reference = any(each.spec.reference for each in findings)
    caption = "The outcome (reference standard) and the markers (index tests)"
    caption = caption if has_reference else "The columns that were analysed"
    table = draft.table(caption, ["Variable", "Role", "Definition"], plain_rows(rows))
    if has_reference:
        draft.evidence.found(table, Topic.REFERENCE, Topic.REFERENCE_LABELS)
    if any(each.spec.markers for each in findings):
        draft.evidence.found(table, Topic.TESTS)
    timed = {role for _, column, role, _ in variables if _has_window(built.get(column))}
    if {"Outcome", "Marker"} <= timed:
        draft.evidence.found(table, Topic.TIMING)
    if "Outcome" not in timed:
        draft.evidence.lacks("when the outcome was assessed", Topic.REFERENCE)


def _variables(finding: Finding) -> Iterator[tuple[str, str, str, str]]:
    """The name, column, role and meaning of each."""
    spec = finding.spec
    sides = METHODS[spec.method].asking.sides
    if reference := spec.reference:
        meaning = _as_declared(reference)
        classes = getattr(finding.binary_result or finding.result, "reference", None)
        if reference.kind == "binary" and isinstance(classes, Classes):
            cases, controls = map(_labels, (classes.positive, classes.negative))
            first, second = sides.names if sides else ("Cases", "controls")
            meaning = f"{first} had the value {cases}, and {second} {controls}."
        yield reference.column, reference.column, sides.role if sides else "Outcome", meaning
        if reference.time:
            yield reference.time, reference.time, "Follow-up", "The time to the outcome."
    for marker in spec.markers:
        yield marker.name, marker.column, "Marker", _meaning(marker, sides)
        for term in marker.panel.terms if marker.panel else ():
            yield term.column, term.column, "Marker", f"A part of the panel {marker.name}."
    for role, columns in spec.columns.items():
        wording = METHODS[spec.method].asking.wording(role)
        meaning = f"One of the {role}." if wording and wording.many else f"Gives each row's {role}."
        for column in as_list(columns):
            yield column, column, capitalised(role), meaning


def _as_declared(reference: Reference) -> str:
    if reference.levels:
        grades = series([f"“{label_text(level)}”" for level in reference.levels])
        return f"Its grades, from the lowest, are {grades}."
    if reference.kind not in SIDES:
        return KINDS[reference.kind]
    sides = (map(label_text, as_list(side)) for side in (reference.positive, reference.negative))
    positive, negative = (_labels(list(side)) for side in sides)
    first, second = SIDES[reference.kind]
    return f"{first} {positive or '1, true or yes'}, and {second} {negative or 'the other'}."


def _labels(labels: Sequence[str]) -> str:
    return series([f"“{label}”" for label in labels], "or")


def _meaning(marker: Marker, sides: Sides | None) -> str:
    levels = [label_text(level) for level in marker.levels or ()]
    return paragraph(
        f"A panel with fixed coefficients: {formula(marker.panel)}." if marker.panel else None,
        f"Every column that matches {marker.column}." if isinstance(marker, Pattern) else None,
        f"The column {marker.column}." if marker.column != marker.name else None,
        f"Its grades, from the lowest, are {series(levels)}." if levels else None,
        f"{capitalised(marker.direction)} values {sides.meaning}."
        if sides
        else DIRECTIONS[marker.direction],
    )


def _origin(column: OutputColumn | None, source: Source) -> str | None:
    return recipe_words.definition(column, source.recipe) if column and source.recipe else None


def _has_window(column: OutputColumn | None) -> bool:
    return bool(column and (column.days or column.hours))
