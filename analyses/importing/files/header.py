"""Which row holds the column names, in a text file or on a sheet."""

from collections.abc import Iterable, Sequence
from itertools import islice
from statistics import mode
from typing import NamedTuple

from analyses.importing.cells.numbers import looks_like_number
from stats_engine import InputError

SAMPLE_ROWS = 100
SAMPLE_COLUMNS = 50


class Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


def sample_of(rows: Iterable[Row]) -> list[Row]:
    return list(islice((row for row in rows if any(row.cells)), SAMPLE_ROWS))


def find_header(sample: Sequence[Row], declared: int | None, unit: str) -> Row:
    """`sample` starts at the `declared` row, if there is one. `unit` is "line" or "row"."""
    if not sample or (declared and sample[0].line != declared):
        raise InputError(
            f"{unit.title()} {declared or 1} holds no column names. "
            f"Give the {unit} that does as `read.header_row`."
        )
    return sample[0] if declared else _likeliest_header(sample, unit)


def _likeliest_header(sample: Sequence[Row], unit: str) -> Row:
    """The first row as wide as the table, unless it reads as data: then the fullest above it.

    A header that lacks a name is narrower than its data, and must not pass for a title.
    """
    tabular = [row for row in sample if len(row.cells) > 1] or sample
    usual_fields = mode(len(row.cells) for row in tabular)
    width = max(row.filled for row in tabular if len(row.cells) == usual_fields)
    widest = next(index for index, row in enumerate(sample) if row.filled >= width)
    if _is_title_over_header(sample[widest:]):
        return sample[widest + 1]
    candidates: list[Row] = []
    for index, row in enumerate(sample[: widest + 1]):
        names, values = _count_names_and_values(row, sample[index + 1 :])
        # Columns may be named by numbers (masses, gene ids), if nothing above names them better.
        if names >= values or (names and all(above.filled == 1 for above in candidates)):
            candidates.append(row)
    if not candidates:
        raise InputError(
            f"{unit.title()} {sample[0].line} reads as data, not as column names. Add a header "
            f"row, or set `read.header_row` to {sample[0].line} if these are the names."
        )
    return max(candidates, key=lambda row: row.filled)


def _is_title_over_header(sample: Sequence[Row]) -> bool:
    """In a narrow table a title can fill every column. An empty line and names then follow it."""
    if len(sample) < 3:
        return False
    title, header, *below = sample
    names, values = _count_names_and_values(header, below)
    is_set_apart = header.line > title.last_line + 1 and below[0].line == header.last_line + 1
    return is_set_apart and header.filled >= title.filled and names > 1 and not values


def _count_names_and_values(row: Row, below: Sequence[Row]) -> tuple[int, int]:
    """How many cells stand out from the column under them, and how many belong in it."""
    names = values = 0
    others = [other.cells for other in below if other.cells != row.cells]
    for index, cell in enumerate(row.cells[:SAMPLE_COLUMNS]):
        column = [cells[index] for cells in others if index < len(cells) and cells[index]]
        if looks_like_number(cell) or cell in column:
            values += 1
        elif cell and column:
            is_categorical = 2 * len(set(column)) <= len(column)
            names += is_categorical or any(map(looks_like_number, column))
    return names, values
