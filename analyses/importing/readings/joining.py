"""What does not fit when ratings meet the truth: refused, or counted and named."""

from collections import Counter
from typing import Any

import numpy as np

from analyses.importing.cells.columns import Column
from analyses.importing.finishing import warned
from analyses.importing.readings.cases import NO_ID, Rows
from analyses.importing.readings.stack import Stack
from analyses.importing.readings.tables import Returned
from analyses.importing.subjects import find_recurrences
from stats_engine import InputError
from stats_engine.errors import listed, quoted

MOST_NAMED = 3


def refuse_two_truths(stack: Stack, truth: Returned) -> None:
    """Neither row can be preferred, and joining both would double the case's readings."""
    cases = stack.cases.of_rows[truth]
    key = Column(np.where(cases == NO_ID, np.nan, cases))
    rows, _, differ, conflict = find_recurrences({"": key} | stack.read[truth], "")
    if conflict:
        others = np.unique(cases[rows[differ]]).size - 1
        is_truth = stack.layout.targets[truth][conflict.column] == stack.layout.truth
        raise InputError(
            f"{truth.place(conflict.first)} and {truth.file.unit} {truth.lines[conflict.second]} "
            f"give {stack.cases.name(cases[conflict.first])} two "
            f"{'truths' if is_truth else 'values'} in column {quoted(conflict.column)}. "
            + f"Cases with such a conflict besides: {others:,}. " * bool(others)
            + "Keep the row that is right"
            + ("." if is_truth else ", or list that column in the recipe's `drop`.")
        )


def account_for(stack: Stack, report: dict[str, Any]) -> dict[str, Any]:
    """The report, with how each table was read and all in them that makes no row."""
    tables, files = stack.layout.tables, [table.file for table in stack.layout.targets]
    skipped = sum((Counter(file.report.get("rows_skipped", {})) for file in files), Counter[str]())
    names = list(dict.fromkeys(file.name for file in files))
    nameless = np.flatnonzero(stack.case_of_rows == NO_ID)
    report = report | {
        "file": f"{len(names):,} files" if names[1:] else names[0],
        "files": [{"file": file.name, **file.report} for file in files],
        "files_unused": tables.unread,
        "rows_skipped": dict(skipped),
        "rows_without_subject": nameless.size,
        "rows_merged": 0,
        "readings": {"cases_respelled": stack.cases.n_respelled},
    }
    if tables.unread:
        message = f"Hidden, or holding no table, and so not read: {listed(tables.unread)}."
        report = warned(report, "tables_not_read", message)
    if nameless.size:
        message = (
            f"Readings left out for want of a case id: {nameless.size:,}. The first is on "
            f"{stack.place(int(nameless[0]))}."
        )
        report = warned(report, "rows_without_subject", message)
    return _account_for_truth(stack, tables.truth, report) if tables.truth else report


def _account_for_truth(stack: Stack, truth: Returned, report: dict[str, Any]) -> dict[str, Any]:
    cases = stack.cases.of_rows[truth]
    distinct, firsts = np.unique(cases, return_index=True)
    firsts = firsts[distinct != NO_ID]
    unread = np.sort(firsts[~np.isin(cases[firsts], stack.case_of_rows)])
    copies = np.setdiff1d(np.flatnonzero(cases != NO_ID), firsts)
    nameless = np.flatnonzero(cases == NO_ID)
    for code, rows, what in (
        ("cases_only_in_truth", unread, "Cases in the truth that no reader's table lists"),
        ("truth_rows_repeated", copies, "Rows of the truth that only repeat another, used once"),
        ("truth_rows_without_case", nameless, "Rows of the truth left out for want of a case id"),
    ):
        report = report | {"readings": report["readings"] | {code: rows.size}}
        if rows.size:
            named = [_named(stack, cases, truth, row) for row in rows[:MOST_NAMED]]
            report = warned(report, code, with_first_few(what, rows.size, named))
    return report


def with_first_few(what: str, count: int, named: list[str]) -> str:
    lead = "" if count == len(named) else "The first: "
    text = lead + "; ".join(named)
    return f"{what}: {count:,}. {text[:1].upper()}{text[1:]}."


def _named(stack: Stack, cases: Rows, truth: Returned, row: int) -> str:
    name = "a row" if cases[row] == NO_ID else stack.cases.name(cases[row])
    return f"{name} ({truth.place(row)})"
