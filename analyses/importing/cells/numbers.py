"""Text cells to numbers, with decimal commas and grouped thousands but never a guess."""

import re
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import Cells
from analyses.importing.recipe import DecimalSign

Values: TypeAlias = NDArray[np.int64] | NDArray[np.float64]

OTHER_SIGN: dict[DecimalSign, DecimalSign] = {".": ",", ",": "."}
GROUPING_MARKS = " '’\u00a0\u2009\u202f"
LARGEST_EXACT_INTEGER = 2**53
SET_DECIMAL = 'Set `read.decimal` to "." or ","'

# "00" to "09" sort between these two, and comparing is many times faster than a pattern.
_PADDED_FROM, _PADDED_BELOW = (pa.scalar(text, pa.large_string()) for text in ("00", "0:"))


def _number_pattern(decimal: DecimalSign) -> str:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:[{OTHER_SIGN[decimal]}{GROUPING_MARKS}][0-9]{{3}})+"
    digits = f"(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return f"^[-+−]?(?:(?:{digits})(?:[eE][-+−]?[0-9]+)?|(?i:inf|infinity))$"


NUMBER = {decimal: _number_pattern(decimal) for decimal in OTHER_SIGN}
ANY_NUMBER = re.compile("|".join(NUMBER.values()))


class Numbers(NamedTuple):
    values: Values
    decimal: DecimalSign
    are_codes: bool
    """Whether the column must stay text, although an analysis could read it as numbers."""


class Doubt(NamedTuple):
    """A row whose cell keeps a column from being a marker."""

    row: int
    problem: str
    """Completes a sentence that starts with the cell."""


def looks_like_number(cell: str) -> bool:
    return ANY_NUMBER.match(cell) is not None


def read_numbers(cells: Cells, declared: DecimalSign | None) -> Numbers | Doubt | None:
    """The column's numbers; a doubt if they have no single reading; None if it is text."""
    if declared != "," and (plain := _cast(cells)) is not None:
        return Numbers(plain, ".", _are_codes(cells, plain))
    distinct = pc.unique(cells).drop_null()
    is_number = pc.match_substring_regex(distinct, ANY_NUMBER.pattern)
    if is_number.false_count:
        return _text_among_commas(cells, distinct.filter(is_number), len(distinct), declared)
    decimal = declared or ("." if _all_match(distinct, NUMBER["."]) else ",")
    if not _all_match(distinct, NUMBER[decimal]):
        return _mixed_signs(cells, declared)
    if not declared and (doubt := could_be_thousands(cells, OTHER_SIGN[decimal])):
        return doubt
    bare = pc.replace_substring_regex(cells, f"[{OTHER_SIGN[decimal]}{GROUPING_MARKS}]", "")
    bare = pc.replace_substring(pc.replace_substring(bare, decimal, "."), "−", "-")
    values = _cast(bare)
    return None if values is None else Numbers(values, decimal, _are_codes(bare, values))


def could_be_thousands(cells: Cells, sign: DecimalSign) -> Doubt | None:
    """A doubt if every cell with `sign` has two readings, as 1,250 has."""
    has_sign = pc.match_substring(cells, sign)
    signed = cells.filter(has_sign)
    either_way = f"^[-+−]?[1-9][0-9]{{0,2}}[{sign}][0-9]{{3}}$"
    if not len(signed) or not all(_all_match(part, either_way) for part in (signed[:20], signed)):
        return None
    problem = f'has two readings: "{sign}" may mark decimals or thousands. {SET_DECIMAL}.'
    return Doubt(pc.index(has_sign, True).as_py(), problem)


def _cast(cells: Cells) -> Values | None:
    """Plain numbers, rounded as `float` rounds them. Whole numbers with no gaps stay integers."""
    try:
        floats: NDArray[np.float64] = np.asarray(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None
    if np.count_nonzero(np.isnan(floats)) > cells.null_count:  # Arrow accepts "nan(1)"
        return None
    if not (floats == np.trunc(floats)).all():
        return floats
    try:
        return np.asarray(cells.cast(pa.int64()))
    except pa.ArrowInvalid:
        return floats


def _are_codes(cells: Cells, values: Values) -> bool:
    """Whether different cells could become one number: 007 and 7, or two very long ids."""
    padded = pc.and_(pc.greater_equal(cells, _PADDED_FROM), pc.less(cells, _PADDED_BELOW))
    if pc.any(padded).as_py():
        return True
    is_inexact = values.dtype.kind == "f" and (np.abs(values) >= LARGEST_EXACT_INTEGER).any()
    return bool(is_inexact) and _all_match(cells, "^[0-9]+$")


def _text_among_commas(
    cells: Cells, numbers: Cells, distinct: int, declared: DecimalSign | None
) -> Doubt | None:
    # The engine quotes the first cell that it cannot read, and here that would be a sound "0,13".
    if declared == "." or 2 * len(numbers) <= distinct or _all_match(numbers, "^[^,]*$"):
        return None
    return Doubt(
        _first_mismatch(cells, ANY_NUMBER.pattern),
        "is text among numbers. Correct it, or list it in the recipe's `missing`.",
    )


def _mixed_signs(cells: Cells, declared: DecimalSign | None) -> Doubt:
    if declared:
        problem = f'does not fit `read.decimal`, which is "{declared}". Correct one of them.'
    else:
        problem = "has a decimal comma, and other cells have a point. Use one sign in the column."
    return Doubt(_first_mismatch(cells, NUMBER[declared or "."]), problem)


def _all_match(cells: Cells, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern), min_count=0).as_py())


def _first_mismatch(cells: Cells, pattern: str) -> int:
    return int(pc.index(pc.match_substring_regex(cells, pattern), False).as_py())
