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
from pyarrow import csv as arrow_csv

from analyses.importing.cells import Cells
from analyses.importing.files.grid import Grid, Lines, TableFile, trimmed
from analyses.importing.files.layout import Layout, find_layout, rows
from analyses.importing.files.margins import find_margins, rows_equal_to
from analyses.importing.files.text import decode
from analyses.importing.limits import MAX_CELLS, MAX_ROWS, refuse_above
from analyses.importing.recipe import ReadOptions
from stats_engine import InputError


class Body(NamedTuple):
    columns: list[Cells]
    lines: Lines
    short_lines: Lines


def read_delimited(name: str, content: bytes, options: ReadOptions) -> TableFile:
    text, encoding = decode(content, options.encoding)
    line_count = text.count(b"\n")
    refuse_above(MAX_ROWS, line_count, "lines")
    layout = find_layout(text, options)
    refuse_above(MAX_CELLS, line_count * layout.fields, "cells")

    body = _regular_body(text, layout) or _irregular_body(text, layout)
    columns = list(map(trimmed, body.columns))
    header = layout.header.cells + [""] * (layout.fields - len(layout.header.cells))
    _refuse_cells_past_header(header, columns, body.lines)

    short = np.isin(body.lines, body.short_lines)
    margins = find_margins(header, columns, short)
    kept = ~np.any(list(margins.values()), axis=0)
    if not kept.any():
        raise InputError(
            f"There are no rows of data under the header on line {layout.header.line}. "
            "Add them, or give the header's line as `read.header_row`."
        )
    if not options.short_rows and (short & kept).any():
        raise InputError(
            f"The row on line {body.lines[(short & kept).argmax()]} has fewer fields than the "
            "header, so its cells may be under the wrong columns. Correct it or, if such rows "
            "only leave off empty cells at their end, set `read.short_rows` to true."
        )
    if not kept.all():
        mask = pa.array(kept)
        columns = [cells.filter(mask) for cells in columns]
    skipped = {reason: int(mask.sum()) for reason, mask in margins.items()}
    report = {
        "encoding": encoding,
        "delimiter": layout.delimiter,
        "header_row": layout.header.line,
        "rows_skipped": {"above_header": layout.header.line - 1, **skipped},
        "short_rows": int((short & kept).sum()),
    }
    return TableFile(
        name,
        header,
        lambda wanted: iter([Grid([columns[index] for index in wanted], body.lines[kept])]),
        report,
        hints_decimal_comma=layout.delimiter == ";",
        unit="line",
    )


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
    separator = re.escape(delimiter) + r"\r\n"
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
        columns = [pa.chunked_array([], pa.large_string())] * layout.fields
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
        filled = ~rows_equal_to([""], [columns[index]])
        if filled.any():
            raise _too_wide(lines[filled.argmax()], index + 1, named)


def _too_wide(line: int, fields: int, named: int) -> InputError:
    return InputError(
        f"There are {fields} fields on line {line}, but the header has {named}. Put quotes round "
        "a cell that holds the separator, or name every column. If the header or the separator "
        "was mistaken, set `read.header_row` or `read.delimiter`."
    )
