"""CSV and TSV files to a grid of text cells."""

import csv
import re
from array import array
from io import BytesIO, StringIO
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv as arrow_csv

from analyses.importing.grid import Cells, Grid, Lines
from analyses.importing.layout import Layout, find_layout, rows
from analyses.importing.limits import MAX_CELLS, MAX_ROWS, refuse_above
from analyses.importing.numbers import looks_like_number
from analyses.importing.recipe import ReadOptions
from analyses.importing.text import decode
from stats_engine import InputError

MOST_NOTE_ROWS = 50


class Body(NamedTuple):
    columns: list[Cells]
    lines: Lines
    short_lines: Lines


def read_delimited(content: bytes, options: ReadOptions) -> Grid:
    text, encoding = decode(content, options.encoding)
    line_count = text.count(b"\n")
    refuse_above(MAX_ROWS, line_count, "lines")
    layout = find_layout(text, options)
    refuse_above(MAX_CELLS, line_count * layout.fields, "cells")

    body = _regular_body(text, layout) or _irregular_body(text, layout)
    columns = [pc.utf8_trim_whitespace(cells) for cells in body.columns]
    header = layout.header.cells + [""] * (layout.fields - len(layout.header.cells))
    _refuse_cells_past_header(header, columns, body.lines)

    empty = _rows_equal_to([""] * len(header), columns)
    repeated = _rows_equal_to(header, columns)
    notes = _notes_below(header, columns, empty)
    kept = ~(empty | repeated | notes)
    if not kept.any():
        raise InputError(
            f"There are no rows of data under the header on line {layout.header.line}. "
            "Add them, or give the header's line as `read.header_row`."
        )
    if not kept.all():
        mask = pa.array(kept)
        columns = [cells.filter(mask) for cells in columns]
    lines = body.lines[kept]
    report = {
        "encoding": encoding,
        "delimiter": layout.delimiter,
        "header_row": layout.header.line,
        "rows_skipped": {
            "above_header": layout.header.line - 1,
            "empty": int(empty.sum()),
            "repeated_header": int(repeated.sum()),
            "notes_below": int(notes.sum()),
        },
        "short_rows": int(np.isin(body.short_lines, lines).sum()),
    }
    return Grid(header, columns, lines, layout.delimiter == ";", report)


def _regular_body(text: bytes, layout: Layout) -> Body | None:
    """The fast way, for a body in which each line is one row of the full width."""
    start = sum(map(len, islice(BytesIO(text), layout.header.last_line)))
    body = pa.py_buffer(text).slice(start)
    # Arrow forgives a quote that is left open, and would swallow the rows that follow it.
    if text.find(b'"', start) >= 0 and not _quotes_are_regular(body, layout.delimiter):
        return None
    try:
        columns = _split(body, layout, multiline=False)
    except pa.ArrowInvalid:
        return None
    lines = np.arange(len(columns[0]), dtype=np.int64) + layout.header.last_line + 1
    return Body(columns, lines, short_lines=lines[:0])


def _quotes_are_regular(body: pa.Buffer, delimiter: str) -> bool:
    separator = re.escape(delimiter) + r"\n"
    cell = rf'(?:"(?:[^"\n]|"")*"|[^"{separator}]*)'
    whole = pa.scalar(memoryview(body), pa.large_binary())
    return bool(pc.match_substring_regex(whole, rf"^{cell}(?:[{separator}]{cell})*$").as_py())


def _irregular_body(text: bytes, layout: Layout) -> Body:
    """Row by row: refuse a faulty row by its line, and write the others out at full width."""
    regular = StringIO()
    writer = csv.writer(regular, delimiter=layout.delimiter)
    lines, short_lines = array("q"), array("q")
    for line, _, fields in rows(text, layout.delimiter, layout.header.last_line + 1, strict=True):
        lacking = layout.fields - len(fields)
        if lacking < 0 and any(map(str.strip, fields)):
            raise _too_wide(line, len(fields), len(layout.header.cells))
        if len(fields) < len(layout.header.cells):
            short_lines.append(line)
        writer.writerow(fields[: layout.fields] + [""] * lacking)
        lines.append(line)
    if not lines:
        columns = [pa.array([], pa.large_string())] * layout.fields
    else:
        columns = _split(pa.py_buffer(regular.getvalue().encode()), layout, multiline=True)
    return Body(columns, np.asarray(lines), np.asarray(short_lines))


def _split(body: pa.Buffer, layout: Layout, *, multiline: bool) -> list[Cells]:
    names = [str(index) for index in range(layout.fields)]
    # Each block costs time for each column, so a wide file needs large blocks to stay linear.
    block_size = max(2**22, 2**12 * layout.fields)
    if multiline:  # one block, which no row can be too long for
        block_size = min(body.size + 1, 2**30)
    table = arrow_csv.read_csv(
        body,
        arrow_csv.ReadOptions(column_names=names, block_size=block_size),
        arrow_csv.ParseOptions(
            delimiter=layout.delimiter, newlines_in_values=multiline, ignore_empty_lines=False
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
        ),
    )
    return list(table.columns)


def _refuse_cells_past_header(header: list[str], columns: list[Cells], lines: Lines) -> None:
    named = max(index for index, name in enumerate(header, 1) if name)
    for index in range(named, len(header)):
        filled = ~_rows_equal_to([""], [columns[index]])
        if filled.any():
            raise _too_wide(lines[filled.argmax()], index + 1, named)


def _too_wide(line: int, fields: int, named: int) -> InputError:
    return InputError(
        f"There are {fields} fields on line {line}, but the header has {named}. Put quotes round "
        "a cell that holds the separator, or name every column. If the header or the separator "
        "was mistaken, set `read.header_row` or `read.delimiter`."
    )


def _rows_equal_to(row: list[str], columns: list[Cells]) -> NDArray[np.bool_]:
    equal = np.ones(len(columns[0]), dtype=bool)
    for cell, cells in zip(row, columns, strict=True):
        equal &= np.asarray(pc.equal(cells, pa.scalar(cell, cells.type)))
        if not equal.any():
            break
    return equal


def _notes_below(
    header: list[str], columns: list[Cells], empty: NDArray[np.bool_]
) -> NDArray[np.bool_]:
    """The closing rows that hold only a remark in the first column, such as "Source: ward 3"."""
    notes = np.zeros_like(empty)
    first = next(index for index, name in enumerate(header) if name)
    others = columns[:first] + columns[first + 1 :]
    if not others:
        return notes
    for row in np.flatnonzero(~empty)[:-MOST_NOTE_ROWS:-1]:
        if any(cells[row].as_py() for cells in others):
            break
        cell = columns[first][row]
        is_set_apart = empty[row - 1] or " " in cell.as_py()
        is_label = pc.index(columns[first], cell).as_py() < row
        if not is_set_apart or is_label or looks_like_number(cell.as_py()):
            break
        notes[row] = True
    return notes
