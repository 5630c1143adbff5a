"""Rows that share a subject: which are copies, and which contradict one another."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analyses.importing.cells.columns import Column
from analyses.importing.finishing import warned
from analyses.importing.table import Table
from stats_engine.errors import quoted


class Conflict(NamedTuple):
    """Two rows of one subject, and a column in which they differ."""

    first: int
    second: int
    column: str


class Recurrences(NamedTuple):
    rows: NDArray[np.intp]
    """The rows whose id an earlier row has."""
    firsts: NDArray[np.intp]
    """For each of them, the first row with that id."""
    differ: NDArray[np.bool_]
    """For each of them, whether some cell differs from that row's."""
    conflict: Conflict | None


def find_recurrences(columns: Mapping[str, Column], key: str) -> Recurrences:
    ids, _ = pd.factorize(columns[key].values)
    _, first_rows, places = np.unique(ids, return_index=True, return_inverse=True)
    rows = np.flatnonzero((first_rows[places] != np.arange(len(ids))) & (ids >= 0))
    firsts = first_rows[places[rows]]
    differ, conflict = np.zeros(len(rows), bool), None
    for name, column in columns.items() if len(rows) else ():
        here = _differ(column.take(rows), column.take(firsts))
        if conflict is None and here.any():
            conflict = Conflict(int(firsts[here.argmax()]), int(rows[here.argmax()]), name)
        differ |= here
    return Recurrences(rows, firsts, differ, conflict)


def warn_of_repeats(table: Table) -> Table:
    """For a table whose recipe does not say that subjects may repeat."""
    if not table.traits.repeats:
        return table
    message = (
        f"Some ids in column {quoted(table.traits.subject)} have several rows, so analyses treat "
        "each id as a cluster, and leave out rows that have no id."
    )
    if table.traits.recurring_rows is None:
        message += (
            " Name it as the recipe's `subject` to merge rows that are copies, and set `repeats` "
            "if a subject may have several."
        )
    return replace(table, report=warned(table.report, "repeated_subjects", message))


def _differ(one: Column, other: Column) -> NDArray[np.bool_]:
    both_missing = pd.isna(one.values) & pd.isna(other.values)
    return np.asarray(((one.values != other.values) | (one.signs != other.signs)) & ~both_missing)
