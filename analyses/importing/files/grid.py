"""A table as its file spells it: what every file format hands to the rules for cells."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing import limits
from analyses.importing.cells import Cells, Mask
from analyses.importing.files.errors import naming
from analyses.importing.limits import refuse_above
from stats_engine import InputError
from stats_engine.errors import quoted

Lines: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class Grid:
    """A run of rows."""

    columns: list[Cells]
    """Chunked arrays: trimmed text in which "" or null is blank, or else int64 or float64."""
    lines: Lines
    """The line or row of the file on which each row starts."""
    marks: dict[str, Mask] = field(default_factory=dict)
    """What a reader has noted about each row, for its own later steps."""

    def marked(self, **marks: Mask) -> "Grid":
        return Grid(self.columns, self.lines, self.marks | marks)

    def only(self, kept: Mask) -> "Grid":
        if kept.all():
            return self
        mask = pa.array(kept)
        return self._rows(kept, [cells.filter(mask) for cells in self.columns])

    def part(self, start: int, stop: int | None) -> "Grid":
        if (start, stop) == (0, len(self.lines)):
            return self
        return self._rows(slice(start, stop), [cells[start:stop] for cells in self.columns])

    def select(self, positions: Sequence[int]) -> "Grid":
        return Grid([self.columns[position] for position in positions], self.lines)

    def _rows(self, rows: Mask | slice, columns: list[Cells]) -> "Grid":
        marks = {name: mask[rows] for name, mask in self.marks.items()}
        return Grid(columns, self.lines[rows], marks)


class NoShortcut(Exception):
    """A column that started as numbers holds something else too."""


@dataclass(frozen=True, eq=False)
class TableFile:
    name: str
    header: list[str]
    """Trimmed; a name may be blank or repeated."""
    read: Callable[[Sequence[int]], Iterator[Grid]] = field(repr=False)
    """One pass over the columns at these positions."""
    report: dict[str, Any]
    """Complete after the first full pass."""
    hints_decimal_comma: bool = False
    """The file is of a kind that is usual where 1.250 means 1250."""
    unit: str = "row"
    sheet: str | None = None
    shortcut: Callable[[Collection[int]], Iterator[Grid]] | None = field(default=None, repr=False)
    """A quicker pass, which types some columns other than these. It may raise `NoShortcut`."""

    def grids(self, wanted: Sequence[int] | None = None) -> Iterator[Grid]:
        """The rows in bounded memory. No grid is empty, and a column has one type in them all."""
        rows = 0
        with naming(self.name):
            for grid in self.read(range(len(self.header)) if wanted is None else wanted):
                rows += len(grid.lines)
                refuse_above(limits.MAX_STREAMED_ROWS, rows, "rows")
                if len(grid.lines):
                    yield grid

    def whole(self, as_written: Collection[int] = ()) -> Grid:
        """Columns of text may come as numbers, except those at the positions `as_written`."""
        if self.shortcut:
            with suppress(NoShortcut):
                return self._joined(self.shortcut(as_written))
        return self._joined(self.grids())

    def _joined(self, runs: Iterator[Grid]) -> Grid:
        grids, rows, size = [], 0, 0
        with naming(self.name):
            for grid in (run for run in runs if len(run.lines)):
                grids.append(grid)
                rows += len(grid.lines)
                size += sum(cells.nbytes for cells in grid.columns)
                refuse_above(limits.MAX_ROWS, rows, "rows")
                refuse_above(limits.MAX_CELLS, rows * len(self.header), "cells")
                refuse_above(limits.MAX_TABLE_BYTES, size, "bytes of cells")
            if not grids:
                raise self._no_rows()
        return joined(grids)

    @property
    def title(self) -> str:
        return self.name if self.sheet is None else f"{self.name}, sheet {quoted(self.sheet)}"

    def place(self, line: int) -> str:
        return f"{self.title}, {self.unit} {line}"

    def _no_rows(self) -> InputError:
        if "header_row" not in self.report:
            return InputError("There are no rows of data.")
        return InputError(
            f"There are no rows of data under the header on {self.unit} "
            f"{self.report['header_row']}. Add them, or give the header's {self.unit} as "
            "`read.header_row`."
        )


def joined(grids: Sequence[Grid]) -> Grid:
    if len(grids) == 1:
        return grids[0]
    columns = [
        pa.chunked_array([chunk for part in parts for chunk in part.chunks], parts[0].type)
        for parts in zip(*(grid.columns for grid in grids), strict=True)
    ]
    marks = {name: np.concatenate([grid.marks[name] for grid in grids]) for name in grids[0].marks}
    return Grid(columns, np.concatenate([grid.lines for grid in grids]), marks)


def rows_equal_to(row: Sequence[str], columns: Sequence[Cells]) -> Mask:
    """A null, in a column of any type, equals the blank cell."""
    equal = np.ones(len(columns[0]), dtype=bool)
    for cell, cells in zip(row, columns, strict=True):
        if pa.types.is_large_string(cells.type):
            equal &= np.asarray(pc.equal(cells, pa.scalar(cell, cells.type)).fill_null(not cell))
        else:
            equal &= np.asarray(cells.is_null()) & (not cell)
        if not equal.any():
            break
    return equal


def blank_rows(columns: Sequence[Cells]) -> Mask:
    return rows_equal_to([""] * len(columns), columns)


def trimmed(cells: Cells) -> Cells:
    """The column without space round its cells. Most have none, which their bytes show at once."""
    for chunk in cells.chunks:
        _validity, _offsets, characters = chunk.buffers()
        # As signed bytes, both ASCII space and all that is not ASCII lie at or below " ".
        if characters and np.frombuffer(characters, np.int8).min() <= ord(" "):
            return pc.utf8_trim_whitespace(cells)
    return cells
