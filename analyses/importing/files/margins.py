"""Rows under the header that are not data: empty rows, units, repeated headers, notes, totals."""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow.compute as pc

from analyses.importing import limits
from analyses.importing.cells import Cells, as_text
from analyses.importing.cells.detection import SIGNS
from analyses.importing.cells.missing import USUAL_CODES
from analyses.importing.cells.numbers import looks_like_number
from analyses.importing.files.grid import Grid, blank_rows, joined, rows_equal_to
from analyses.importing.files.header import Row

MOST_CLOSING_ROWS = 50
ROWS_UNDER_UNITS = 20
MOST_LABELS = 50_000
LONGEST_ID = 100
DIGITS = re.compile("[0-9]+")
SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|mean|average|median|sd):?")
STATISTIC = re.compile(r"(?i)(n|count|min|max|minimum|maximum|st(d|andard)?\.? ?dev\w*\.?|sem?):?")
"""These may be labels or names too, so they do not open a run of closing rows unless set apart."""
SIGN_CHARACTERS = "".join(SIGNS) + " "


class Margins:
    """One pass over the rows under a header, all of them text."""

    def __init__(self, header: Row) -> None:
        self._names = header.cells
        reasons = ("empty", "repeated_header", "units", "notes_below")
        self.skipped = {"above_header": header.line - 1, **dict.fromkeys(reasons, 0)}
        self._rows_passed = 0
        self._labels: set[str] = set()
        """What the first column has held. One with more than `MOST_LABELS` holds ids."""

    def data(self, grids: Iterable[Grid]) -> Iterator[Grid]:
        """The last rows are held back until it is known whether they close the file."""
        held = None
        for grid in self._filled(grids):
            if held is not None and len(held.lines) > MOST_CLOSING_ROWS + ROWS_UNDER_UNITS:
                # A cut doubles the chunks of every column, so only a short grid calls for one.
                stop = len(held.lines) - max(0, MOST_CLOSING_ROWS - len(grid.lines))
                yield self._pass_on(held, stop)
                held = held.part(stop, None) if stop < len(held.lines) else None
            held = grid if held is None else joined([held, grid])
        if held is not None:
            self.skipped["notes_below"] = self._count_closing_rows(held)
            yield self._pass_on(held, len(held.lines) - self.skipped["notes_below"])

    def _filled(self, grids: Iterable[Grid]) -> Iterator[Grid]:
        last_empty = False
        for grid in grids:
            empty = blank_rows(grid.columns)
            repeated = rows_equal_to(self._names, grid.columns)
            self.skipped["empty"] += int(empty.sum())
            self.skipped["repeated_header"] += int(repeated.sum())
            surplus = sum(self.skipped.values()) - self._rows_passed
            limits.refuse_above(limits.MAX_ROWS, surplus, "rows without data")
            after_empty = np.append(last_empty, empty)
            last_empty = after_empty[-1]
            filled = grid.marked(after_empty=after_empty[:-1]).only(~(empty | repeated))
            if len(filled.lines):
                yield filled

    def _pass_on(self, grid: Grid, stop: int) -> Grid:
        table = self._table(grid)
        start = int(not self._rows_passed and _holds_units(table))
        self.skipped["units"] += start
        self._rows_passed += stop
        if len(self._labels) < MOST_LABELS:
            self._labels.update(pc.unique(table[0][:stop])[:MOST_LABELS].to_pylist())
        return grid.part(start, stop)

    def _count_closing_rows(self, grid: Grid) -> int:
        table = self._table(grid)
        is_set_apart = grid.marks["after_empty"] | grid.marks.get("short", False)
        last_rows = range(len(grid.lines))[bool(not self._rows_passed) :][-MOST_CLOSING_ROWS:]
        closing = 0
        for count, row in enumerate(reversed(last_rows if len(table) > 1 else []), 1):
            opening = table[0][row].as_py() or ""
            if opening in self._labels:
                break
            if not _is_note_or_total(table, row, is_set_apart=is_set_apart[row]):
                break
            if not STATISTIC.fullmatch(opening) or (count > 1 and grid.marks["after_empty"][row]):
                closing = count
        return closing

    def _table(self, grid: Grid) -> list[Cells]:
        """Empty columns to the left of the table do not count as its first."""
        named = enumerate(self._names)
        indent = next(index for index, name in named if name or pc.max(grid.columns[index]).as_py())
        return grid.columns[indent:]


def _holds_units(columns: Sequence[Cells]) -> bool:
    """Whether the first row has only words, each over numbers: no label, id or result."""
    for cells in columns:
        cell, *below = as_text(cells[:ROWS_UNDER_UNITS]).to_pylist()
        if not cell:
            continue
        if _is_result(cell) or _is_missing(cell) or cell.startswith(tuple(SIGNS)):
            return False
        present = [other for other in below if not _is_missing(other)]
        if not present or not all(map(_is_result, present)):
            return False
    return len(columns) > 1


def _is_note_or_total(columns: Sequence[Cells], row: int, *, is_set_apart: bool) -> bool:
    """Whether the row opens with words that are new to the first column, and holds no data."""
    opening = columns[0][row].as_py() or ""
    if _is_result(opening) or _is_missing(opening):
        return False
    rest = (cell for cells in columns[1:] if (cell := as_text(cells[row : row + 1])[0].as_py()))
    if SUMMARY.fullmatch(opening) or STATISTIC.fullmatch(opening):
        is_margin = all(map(looks_like_number, rest))
    else:
        is_remark = (is_set_apart or " " in opening) and not any(rest)
        is_margin = is_remark and not _is_numbered_id(columns, opening)
    return is_margin and pc.index(columns[0], opening).as_py() == row


def _is_numbered_id(columns: Sequence[Cells], opening: str) -> bool:
    """Whether a row with data opens alike but for its digits, as "Case 7" does with "Case 60"."""
    if not DIGITS.search(opening) or len(opening) > LONGEST_ID:
        return False
    shapes = pc.replace_substring_regex(columns[0], DIGITS.pattern, "0")
    is_alike = pc.equal(shapes, DIGITS.sub("0", opening))
    return not blank_rows([cells.filter(is_alike) for cells in columns[1:]]).all()


def _is_result(cell: str) -> bool:
    return looks_like_number(cell.lstrip(SIGN_CHARACTERS))


def _is_missing(cell: str | None) -> bool:
    return (cell or "").casefold() in map(str.casefold, USUAL_CODES)
