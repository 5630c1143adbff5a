"""JSON rows: an array of flat objects, or such objects one to a line."""

import io
import re
from itertools import chain
from typing import Any

from analyses.importing import limits
from analyses.importing.files.grid import TableFile
from analyses.importing.files.sources import Source
from analyses.importing.files.streams import read_whole
from analyses.importing.files.typed import Mixed, loaded_table, settled
from analyses.importing.limits import refuse_above
from analyses.importing.recipe import ReadOptions
from stats_engine import InputError
from stats_engine.errors import quoted

OPENING_BYTES = 2**20


def is_fhir(source: Source) -> bool:
    if source.kind != "json":
        return False
    with source.text() as stream:
        return re.search(rb'"resourceType"\s*:', stream.read(OPENING_BYTES)) is not None


def open_rows(source: Source, options: ReadOptions) -> TableFile:
    with source.text() as stream:
        rows = _parse(read_whole(stream, limits.MAX_JSON_BYTES))
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise InputError(f'Row {number} is not an object such as {{"status": 1, "crp": 12.5}}.')
    names = list(dict.fromkeys(chain.from_iterable(rows)))
    refuse_above(limits.MAX_COLUMNS, len(names), "columns")
    refuse_above(limits.MAX_LOADED_CELLS, len(names) * len(rows), "cells")
    columns = [_column(rows, name) for name in names]
    return loaded_table(source.name, names, settled(columns, options.decimal))


def _parse(content: bytes) -> list[Any]:
    # Nearly every value follows one of these marks, so they bound the memory that parsing takes.
    refuse_above(limits.MAX_LOADED_CELLS, sum(map(content.count, b",[{")), "cells")
    if re.match(rb"\s*\[", content):
        return list(_decode(content, "It"))
    refuse_above(limits.MAX_ROWS, content.count(b"\n"), "lines")
    lines = enumerate(io.BytesIO(content), 1)
    return [_decode(line, f"Line {number}") for number, line in lines if not line.isspace()]


def _decode(content: bytes, what: str) -> Any:
    import msgspec

    try:
        return msgspec.json.decode(content)
    except RecursionError:
        raise InputError(f"{what} is nested too deeply to hold rows of cells.") from None
    except UnicodeError:
        raise InputError(f"{what} is not written in UTF-8, as JSON must be.") from None
    except msgspec.DecodeError as error:
        raise InputError(
            f"{what} is not valid JSON ({error}). Send an array of objects, or one object on each "
            "line, with null for a missing cell."
        ) from None


def _column(rows: list[dict[str, Any]], name: str) -> Mixed:
    values = [row.get(name) for row in rows]
    if {list, dict}.intersection(map(type, values)):
        number = next(n for n, value in enumerate(values, 1) if isinstance(value, list | dict))
        raise InputError(
            f"In row {number}, {quoted(name)} holds a list or an object. A cell of JSON rows is a "
            "number, text, true, false or null."
        )
    return Mixed.of(values)
