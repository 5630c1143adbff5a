"""The last steps of wide files, events and appending: eligibility, then detection limits."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from analyses.importing.cells import Cells, Mask
from analyses.importing.cells.columns import Column, text_column
from analyses.importing.cells.detection import MEASURED, find_limits, why_unranked, with_stand_ins
from analyses.importing.cells.joining import written
from analyses.importing.eligibility import apply_criteria
from analyses.importing.recipe import ROW_NAMES, Criterion
from analyses.importing.table import Table
from analyses.importing.traits import DetectionLimits, Traits
from stats_engine import InputError, stand_in
from stats_engine.errors import quoted

SIDE_NAMES = {-1: "below", 1: "above"}


def finish(
    columns: Mapping[str, Column],
    keep: Sequence[Criterion],
    *,
    report: dict[str, Any],
    unusable: dict[str, str],
    subject: str | None,
) -> Table:
    """The table that was built from events, whose `subject` and encounters are pseudonyms."""
    traits = Traits(
        unusable=unusable,
        subject=subject,
        pseudonyms=tuple(name for name in ROW_NAMES[:2] if subject and name in columns),
        recurring_rows="replace" if subject else None,
    )
    columns, report = keep_eligible(columns, keep, report, traits)
    return assemble(columns, report, traits)


def keep_eligible(
    columns: Mapping[str, Column], keep: Sequence[Criterion], report: dict[str, Any], traits: Traits
) -> tuple[dict[str, Column], dict[str, Any]]:
    """The rows that meet every criterion, and the report with what each one removed."""
    rows, report = eligible_rows(columns, keep, report, traits)
    return only_rows(columns, rows), report


def eligible_rows(
    columns: Mapping[str, Column], keep: Sequence[Criterion], report: dict[str, Any], traits: Traits
) -> tuple[Mask, dict[str, Any]]:
    rows, steps, cautions = apply_criteria(columns, keep, traits.unusable, traits.identifiers)
    report = report | {"keep": steps, "warnings": report.get("warnings", [])}
    for code, message in cautions:
        report = warned(report, code, message)
    return rows, report


def set_aside_unranked(
    columns: Mapping[str, Column], traits: Traits
) -> tuple[dict[str, Column], Traits]:
    """A wide file has columns that nobody asked for, so one with faulty limits only stays text."""
    reasons = {
        name: f"It {problem}"
        for name, column in columns.items()
        if column.signs is not None and (problem := why_unranked(column.values, column.signs))
    }
    texts = {name: text_column(written(columns[name], columns[name].decimal)) for name in reasons}
    return {**columns, **texts}, traits.model_copy(update={"unusable": traits.unusable | reasons})


def assemble(columns: Mapping[str, Column], report: dict[str, Any], traits: Traits) -> Table:
    """Tie the results beyond each limit, and complete the report and the traits."""
    limits = {name: found for name, column in columns.items() if (found := limits_of(name, column))}
    stored = {name: stored_values(column, limits.get(name)) for name, column in columns.items()}
    frame = pd.DataFrame({name: _writable(values) for name, values in stored.items()}, copy=False)
    beyond = {name: _count_beyond(columns[name], stored[name], limits[name]) for name in limits}
    report = report | {
        "rows": len(frame),
        "columns": len(columns),
        "missing_cells": {name: count for name, c in columns.items() if (count := c.missing)},
        "beyond_limits": beyond,
    }
    absorbed = [
        f"Column {quoted(name)} has {count['absorbed']:,} measured values {side} its limit of "
        f"{count['limit']:g}, perhaps from another assay. They tie with the results {side} it."
        for name, sides in beyond.items()
        for side, count in sides.items()
        if count["absorbed"]
    ]
    repeats = traits.subject is not None and count_repeats(columns[traits.subject].cells) > 0
    traits = traits.model_copy(update={"limits": limits, "repeats": repeats})
    return Table(frame, warned(report, "absorbed_values", *absorbed), traits)


def limits_of(name: str, column: Column) -> DetectionLimits | None:
    if column.signs is None:
        return None
    if problem := why_unranked(column.values, column.signs):
        raise InputError(f"Column {quoted(name)} {problem}")
    limits = find_limits(column.values, column.signs)
    return limits if limits.sides else None


def stored_values(column: Column, limits: DetectionLimits | None) -> Any:
    if limits is None or column.signs is None:
        return column.values
    return with_stand_ins(column.values, column.signs, limits)


def only_rows(columns: Mapping[str, Column], rows: Any) -> dict[str, Column]:
    return dict(columns) if rows.all() else {name: c.take(rows) for name, c in columns.items()}


def count_repeats(ids: Cells) -> int:
    """How many rows have an id that an earlier row has."""
    return int(len(ids) - ids.null_count - pc.count_distinct(ids).as_py())


def warned(report: dict[str, Any], code: str, *messages: str) -> dict[str, Any]:
    """The report with further warnings."""
    given = report.get("warnings", [])
    further = ({"code": code, "message": message} for message in messages)
    return report | {"warnings": given + [warning for warning in further if warning not in given]}


def _writable(values: Any) -> Any:
    """Only numbers that still lie in Arrow's memory are copied."""
    return (
        values.copy() if isinstance(values, np.ndarray) and not values.flags.writeable else values
    )


def _count_beyond(column: Column, stored: Any, limits: DetectionLimits) -> dict[str, Any]:
    measured = stored[column.signs == MEASURED]
    return {
        SIDE_NAMES[side]: {
            "limit": limit.value,
            "results": limit.count,
            "absorbed": int(np.count_nonzero(measured == stand_in(limit.value, side))),
            "stored_as": stand_in(limit.value, side),
        }
        for side, limit in limits.sides.items()
    }
