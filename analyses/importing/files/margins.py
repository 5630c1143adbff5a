"""Rows under the header that are not data: empty rows, units, repeated headers, notes, totals."""

import re
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import Cells
from analyses.importing.cells.missing import USUAL_CODES
from analyses.importing.cells.numbers import looks_like_number

Mask: TypeAlias = NDArray[np.bool_]

MOST_CLOSING_ROWS = 50
ROWS_UNDER_UNITS = 20
SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average|median|sd):?")
DETECTION_LIMIT_SIGNS = ("<", ">", "≤", "≥")


def find_margins(header: list[str], columns: Sequence[Cells], short: Mask) -> dict[str, Mask]:
    """The rows to skip, by reason. `short` marks the rows that had too few fields."""
    empty = rows_equal_to([""] * len(header), columns)
    repeated = rows_equal_to(header, columns)
    remaining = np.flatnonzero(~(empty | repeated))
    units, closing = np.zeros_like(empty), np.zeros_like(empty)
    # Empty columns to the left of the table do not count as its first.
    indent = next(i for i, name in enumerate(header) if name or pc.max(columns[i]).as_py())
    table = columns[indent:]
    if len(table) > 1 and len(remaining) > 1:
        units[remaining[0]] = _holds_units(table, remaining[:ROWS_UNDER_UNITS])
        for row in remaining[:0:-1][:MOST_CLOSING_ROWS]:
            if not _is_note_or_total(table, row, is_set_apart=empty[row - 1] or short[row]):
                break
            closing[row] = True
    return {"empty": empty, "repeated_header": repeated, "units": units, "notes_below": closing}


def rows_equal_to(row: Sequence[str], columns: Sequence[Cells]) -> Mask:
    equal = np.ones(len(columns[0]), dtype=bool)
    for cell, cells in zip(row, columns, strict=True):
        equal &= np.asarray(pc.equal(cells, pa.scalar(cell, cells.type)))
        if not equal.any():
            break
    return equal


def _holds_units(columns: Sequence[Cells], rows: NDArray[np.intp]) -> bool:
    """Whether the first of `rows` has only words, each over numbers: no label, id or result."""
    for cells in columns:
        cell, *below = cells[: rows[-1] + 1].take(rows).to_pylist()
        if not cell:
            continue
        if looks_like_number(cell) or _is_missing(cell) or cell.startswith(DETECTION_LIMIT_SIGNS):
            return False
        present = [other for other in below if not _is_missing(other)]
        if not present or not all(map(looks_like_number, present)):
            return False
    return True


def _is_note_or_total(columns: Sequence[Cells], row: int, *, is_set_apart: bool) -> bool:
    """Whether the row opens with words that are new to the first column, and holds no data."""
    opening = columns[0][row].as_py()
    if looks_like_number(opening) or _is_missing(opening):
        return False
    rest = (cell for cells in columns[1:] if (cell := cells[row].as_py()))
    if SUMMARY.fullmatch(opening):
        is_margin = all(map(looks_like_number, rest))
    else:
        is_margin = (is_set_apart or " " in opening) and not any(rest)
    return is_margin and pc.index(columns[0], opening).as_py() == row


def _is_missing(cell: str) -> bool:
    return cell.casefold() in map(str.casefold, USUAL_CODES)
