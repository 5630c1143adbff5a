"""Two parts of a column, read apart, as the column that they would have given together."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import TEXT, Cells, as_text, in_one_piece
from analyses.importing.cells.columns import Column, read_columns, text_column
from analyses.importing.cells.detection import join_signs
from analyses.importing.cells.missing import MissingCodes, find_unlisted_code
from analyses.importing.cells.numbers import Results, exceeds_floats, read_results
from analyses.importing.recipe import DecimalSign, ReadOptions


def join_ids(parts: Sequence[Column]) -> Column:
    return _stacked_numbers(parts) or Column.of_text(_stacked_text(parts))


def join_results(parts: Sequence[Column]) -> Column:
    """For cells that were picked from events, whose text was judged there and stays text."""
    return _stacked_numbers(parts) or text_column(_stacked_text(parts))


def join_cells(parts: Sequence[Column], options: ReadOptions) -> Column:
    """For a wide file's cells. One part may settle a doubt about the other, or raise one."""
    if any(part.signs is not None for part in parts):
        parts = [part if part.is_numeric else _as_limits(part, options) for part in parts]
    if numbers := _stacked_numbers(parts):
        doubt = find_unlisted_code(numbers.values, options.real, numbers.signs)
        if doubt and numbers.signs is not None:
            return text_column(written(numbers), doubt)
        decimal = next((part.decimal for part in parts if part.decimal), None)
        return Column(numbers.values, numbers.signs, doubt, decimal)
    cells = pa.chunked_array([written(part, options.decimal or part.decimal) for part in parts])
    # Text such as 1.250 may have been left unread for reasons that only its own file showed.
    has_points = any(
        not part.is_numeric and pc.any(pc.match_substring(part.cells, ".")).as_py()
        for part in parts
    )
    columns = read_columns(
        {"": cells}, {"": MissingCodes()}, options, hints_decimal_comma=has_points
    )
    return columns[""]


def _as_limits(text: Column, options: ReadOptions) -> Column:
    """Cells that are all like "<5" were taken for labels, but the other part shows otherwise."""
    results = read_results(text.cells, options.decimal, hints_decimal_comma=True)
    if isinstance(results, Results) and np.count_nonzero(results.signs == 0) == text.missing:
        return Column(*results)
    return text


def _stacked_numbers(parts: Sequence[Column]) -> Column | None:
    if not all(part.is_numeric for part in parts):
        return None
    values = np.concatenate([part.values for part in parts])
    whole = [part.values for part in parts if part.values.dtype != values.dtype]
    if any(map(exceeds_floats, whole)):
        return None
    if all(part.signs is None for part in parts):
        return Column(values)
    signs = [np.zeros(len(p.values), np.int8) if p.signs is None else p.signs for p in parts]
    return Column(values, np.concatenate(signs))


def _stacked_text(parts: Sequence[Column]) -> Cells:
    return pa.chunked_array(map(written, parts), TEXT)


def written(part: Column, decimal: DecimalSign | None = None) -> Cells:
    text = as_text(part.cells) if part.signs is None else join_signs(part.signs, part.cells)
    text = in_one_piece(text)
    return pc.replace_substring(text, ".", ",") if part.is_numeric and decimal == "," else text
