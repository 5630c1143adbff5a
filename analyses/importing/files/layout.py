"""Where the table stands in a delimited file: its separator and its header row."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import BytesIO
from itertools import islice
from statistics import mode
from typing import NamedTuple, get_args

from clevercsv import Detector

from analyses.importing.cells.numbers import looks_like_number
from analyses.importing.limits import MAX_COLUMNS, refuse_above
from analyses.importing.recipe import Delimiter, ReadOptions
from stats_engine import InputError

DIALECT_LINES = 40
DIALECT_LINE_BYTES = 200
SAMPLE_ROWS = 100
SAMPLE_COLUMNS = 50


class Row(NamedTuple):
    line: int
    last_line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Layout:
    delimiter: str
    header: Row
    fields: int
    """The most fields that a row may have."""


def find_layout(text: bytes, options: ReadOptions) -> Layout:
    start = options.header_row or 1
    delimiter = options.delimiter or _detect_delimiter(text, start)
    sample = _sample(text, delimiter, start)
    if not sample or (options.header_row and sample[0].line != start):
        raise InputError(
            f"Line {start} holds no column names. Give the line that does as `read.header_row`."
        )
    header = sample[0] if options.header_row else _find_header(sample)
    # Some programs end every data row, but not the header, with a separator.
    body = [row for row in sample if row.line > header.line and row.filled > 1]
    fields = max(len(header.cells), min((len(row.cells) for row in body), default=0))
    return Layout(delimiter, header, fields)


def rows(
    text: bytes, delimiter: str, start: int, *, strict: bool
) -> Iterator[tuple[int, int, list[str]]]:
    """The first line, last line and fields of each row from line `start` on."""
    lines = (line.decode().replace("\r\n", "\n") for line in _lines(text, start))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = start
    try:
        for fields in reader:
            following = start + reader.line_num
            yield line, following - 1, fields
            line = following
    except csv.Error:
        raise InputError(
            f"Line {line} has a quotation mark that does not close at the end of its cell, or a "
            f"cell of over {csv.field_size_limit():,} characters. Correct the cell (a quotation "
            "mark inside quotes is written twice), or check `read.delimiter`."
        ) from None


def _lines(text: bytes, start: int) -> Iterator[bytes]:
    return islice(BytesIO(text), min(start - 1, len(text)), None)


def _detect_delimiter(text: bytes, start: int) -> str:
    lines = b"".join(islice((line for line in _lines(text, start) if line.strip()), DIALECT_LINES))
    # Quoted cells are masked first, so that shortening a line cannot leave a quote open.
    masked = re.sub(rb'"[^"]*"', b"x", lines).splitlines()
    sample = b"\n".join(line[:DIALECT_LINE_BYTES] for line in masked).decode(errors="ignore")
    dialect = Detector().detect(sample, delimiters=get_args(Delimiter))
    if dialect is None:
        raise InputError(
            'The separator is unclear. Set `read.delimiter` to ",", ";", "|" or a tab.'
        )
    return dialect.delimiter or ","  # a single column has none


def _sample(text: bytes, delimiter: str, start: int) -> list[Row]:
    sample: list[Row] = []
    for line, last_line, fields in rows(text, delimiter, start, strict=False):
        refuse_above(MAX_COLUMNS, len(fields), "columns")
        if any(cells := [field.strip() for field in fields]):
            sample.append(Row(line, last_line, cells))
        if len(sample) == SAMPLE_ROWS:
            break
    return sample


def _find_header(sample: Sequence[Row]) -> Row:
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
            f"Line {sample[0].line} reads as data, not as column names. Add a header row, or "
            f"set `read.header_row` to {sample[0].line} if these are the names."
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
