"""The rules for cells, which make each column either numbers or text."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import Cells
from analyses.importing.cells.labels import unify_spellings
from analyses.importing.cells.missing import MissingCodes, find_unlisted_code
from analyses.importing.cells.numbers import (
    Doubt,
    Numbers,
    Values,
    could_be_thousands,
    read_numbers,
)
from analyses.importing.recipe import DecimalSign, ReadOptions

ROWS_WORTH_THREADS = 20_000


@dataclass(frozen=True)
class Column:
    values: Values | pd.api.extensions.ExtensionArray
    missing: int
    doubt: Doubt | None
    decimal: DecimalSign | None = None
    """None for text."""
    respelled: int = 0


def read_columns(
    cells: Mapping[str, Cells],
    codes: Mapping[str, MissingCodes],
    options: ReadOptions,
    *,
    hints_decimal_comma: bool,
) -> dict[str, Column]:

    def parse(name: str) -> tuple[Cells, Numbers | Doubt | None]:
        column = codes[name].clear_text(cells[name])
        return column, read_numbers(column, options.decimal)

    present, readings = {}, {}
    with ThreadPoolExecutor(pa.cpu_count()) as pool:  # Arrow releases the GIL
        is_long = len(next(iter(cells.values()))) >= ROWS_WORTH_THREADS
        parsed = pool.map(parse, cells) if is_long else map(parse, cells)
        for name, (column, reading) in zip(cells, parsed, strict=True):
            present[name], readings[name] = column, reading
    if options.decimal is None:
        signs = {name: r.decimal for name, r in readings.items() if isinstance(r, Numbers)}
        readings |= _doubtful_points(present, signs, hints_decimal_comma)
    return {
        name: _numeric_column(present[name], reading, codes[name], options)
        if isinstance(reading, Numbers)
        else _text_column(present[name], codes[name], reading)
        for name, reading in readings.items()
    }


def _doubtful_points(
    cells: Mapping[str, Cells], signs: Mapping[str, DecimalSign], hints_decimal_comma: bool
) -> dict[str, Doubt]:
    """1.250 is a decimal, except in a file that may come from where it means 1250."""
    has_commas = "," in signs.values()
    if not (has_commas or hints_decimal_comma):
        return {}
    doubts = {
        name: could_be_thousands(cells[name], ".")
        for name, sign in signs.items()
        if sign == "." and pc.any(pc.match_substring(cells[name], ".")).as_py()
    }
    if not has_commas and None in doubts.values():  # another column shows that points are decimal
        return {}
    return {name: doubt for name, doubt in doubts.items() if doubt}


def _numeric_column(
    cells: Cells, numbers: Numbers, codes: MissingCodes, options: ReadOptions
) -> Column:
    values = codes.clear_numbers(numbers.values)
    doubt = find_unlisted_code(values, options.real)
    if numbers.are_codes:
        return _text_column(cells, codes, doubt)
    return Column(values, int(np.count_nonzero(np.isnan(values))), doubt, numbers.decimal)


def _text_column(cells: Cells, codes: MissingCodes, doubt: Doubt | None) -> Column:
    labels, respelled = unify_spellings(codes.clear_numbers_in_text(cells))
    return Column(pd.array(labels, dtype="str"), labels.null_count, doubt, respelled=respelled)
