"""Text cells to numbers, with decimal commas and grouped thousands but never a guess."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import TEXT, Cells, Doubt, in_one_piece, without
from analyses.importing.cells.detection import Floats, Signs, split_signs
from analyses.importing.recipe import DecimalSign

Values: TypeAlias = NDArray[np.int64] | NDArray[np.float64]

OTHER_SIGN: dict[DecimalSign, DecimalSign] = {".": ",", ",": "."}
GROUPING_MARKS = " '’\u00a0\u2009\u202f"
LARGEST_EXACT_INTEGER = 2**53
FIRST_CELLS = 500
SET_DECIMAL = 'Set `read.decimal` to "." or ","'
STRAY_TEXT = "is text among numbers. Correct it, or list it in the recipe's `missing`."
ORDINARY_NUMBER = r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+([eE]-[0-9]+)?)?$"
BAND = r"^[0-9.,]+ ?(-|–|to) ?<?[0-9.,]+$"


def _number_pattern(decimal: DecimalSign) -> str:
    whole = f"[0-9]+|[1-9][0-9]{{0,2}}(?:[{OTHER_SIGN[decimal]}{GROUPING_MARKS}][0-9]{{3}})+"
    digits = f"(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+"
    return f"^[-+−]?(?:(?:{digits})(?:[eE][-+−]?[0-9]+)?|(?i:inf|infinity))$"


NUMBER = {decimal: _number_pattern(decimal) for decimal in OTHER_SIGN}
ANY_NUMBER = re.compile("|".join(NUMBER.values()))


class Numbers(NamedTuple):
    values: Values
    decimal: DecimalSign
    cells: Cells
    """The text of the values, without the signs."""
    are_codes: bool
    """Whether the column must stay text, although an analysis could read it as numbers."""
    signs: Signs | None = None


class Results(NamedTuple):
    values: Floats
    """NaN where the cell is other text."""
    signs: Signs


def looks_like_number(cell: str) -> bool:
    return ANY_NUMBER.match(cell) is not None


def exceeds_floats(values: Values) -> bool:
    """Whether some are so large that floats confuse neighbouring whole numbers."""
    lowest, highest = extremes(values)
    return max(-lowest, highest) >= LARGEST_EXACT_INTEGER


def extremes(values: Values) -> tuple[float, float]:
    """The lowest and the highest, or 0 if that is further out. It makes no copy, as `abs` would."""
    return float(np.fmin.reduce(values, initial=0)), float(np.fmax.reduce(values, initial=0))


def read_numbers(cells: Cells, declared: DecimalSign | None) -> Numbers | Doubt | None:
    """The column's numbers; a doubt if they have no single reading; None if it holds labels."""
    if plain := read_plain(cells, declared):
        return plain
    if not _has_measurement(cells):  # words, or bands such as "<65" and ">=65"
        return None
    signs, bare = split_signs(cells)
    if signs is None:
        return _read_spelled(cells, declared, has_signs=False)
    numbers = read_plain(bare, declared) or _read_spelled(bare, declared, has_signs=True)
    return numbers._replace(signs=signs) if isinstance(numbers, Numbers) else numbers


def read_ordinary_numbers(stacked: Cells, rows: int) -> Iterator[Numbers | None]:
    """What `read_numbers` gives for each of many columns laid end to end, where it is plain.

    With thousands of short columns, a call to Arrow for each costs far more than its cells.
    """
    is_odd = pc.invert(pc.match_substring_regex(stacked, ORDINARY_NUMBER))
    is_whole = pc.invert(pc.match_substring(stacked, "."))
    numbers = np.array(without(stacked, is_odd).cast(pa.float64())).reshape(-1, rows)
    odd, whole = (
        np.asarray(mask.fill_null(False)).reshape(-1, rows).sum(axis=1)
        for mask in (is_odd, is_whole)
    )
    for index, values in enumerate(numbers):
        if odd[index]:
            yield None
        else:
            typed = values.astype(np.int64) if whole[index] == rows else values
            yield Numbers(typed, ".", stacked.slice(index * rows, rows), are_codes=False)


def read_results(
    texts: Cells, decimal: DecimalSign | None, *, hints_decimal_comma: bool
) -> Results | Doubt:
    """The numbers in a column that holds the results of many tests, some of them words."""
    signs, bare = split_signs(texts)
    bare = without(bare, pc.invert(pc.match_substring_regex(bare, ANY_NUMBER.pattern)))
    numbers = read_plain(bare, decimal) or _read_spelled(bare, decimal, has_signs=False)
    if isinstance(numbers, Doubt):
        return numbers
    assert numbers is not None  # noqa: S101 - every word was taken out above
    may_group = hints_decimal_comma and not decimal and numbers.decimal == "."
    if may_group and (doubt := could_be_thousands(bare, ".")):
        return doubt
    values = numbers.values.astype(np.float64)
    signs = np.zeros(len(values), np.int8) if signs is None else signs
    return Results(values, signs * ~np.isnan(values))


def read_plain(cells: Cells, declared: DecimalSign | None) -> Numbers | None:
    """The numbers, if every cell is written as a program writes them."""
    if (declared == "," and cells.null_count < len(cells)) or (values := _cast(cells)) is None:
        return None
    return Numbers(values, ".", cells, _are_codes(cells, values))


def _has_measurement(cells: Cells) -> bool:
    pattern = ANY_NUMBER.pattern
    return _any_match(cells[:FIRST_CELLS], pattern) or _any_match(pc.unique(cells), pattern)


def _read_spelled(
    cells: Cells, declared: DecimalSign | None, *, has_signs: bool
) -> Numbers | Doubt | None:
    encoded = in_one_piece(cells).dictionary_encode()
    distinct = encoded.dictionary
    is_number = pc.match_substring_regex(distinct, ANY_NUMBER.pattern)
    if is_number.false_count:
        numbers, words = distinct.filter(is_number), distinct.filter(pc.invert(is_number))
        # The engine quotes the first cell that it cannot read, which may be a sound "0,13" or "<5".
        misleads = has_signs or (declared != "." and _any_match(numbers, ","))
        is_stray = misleads and len(words) < len(numbers) and not _all_match(words, BAND)
        return Doubt(_first_mismatch(cells, ANY_NUMBER.pattern), STRAY_TEXT) if is_stray else None
    decimal = declared or ("." if _all_match(distinct, NUMBER["."]) else ",")
    if not _all_match(distinct, NUMBER[decimal]):
        return _mixed_signs(cells, declared)
    if not declared and could_be_thousands(distinct, OTHER_SIGN[decimal]):
        return could_be_thousands(cells, OTHER_SIGN[decimal])
    bare = pc.replace_substring_regex(distinct, f"[{OTHER_SIGN[decimal]}{GROUPING_MARKS}]", "")
    bare = pc.replace_substring(pc.replace_substring(bare, decimal, "."), "−", "-")
    bare = bare.take(encoded.indices)
    values = _cast(bare)
    return None if values is None else Numbers(values, decimal, cells, _are_codes(bare, values))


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
        if len(cells) > FIRST_CELLS:  # Arrow is slow to give up on a long column of words
            cells[:FIRST_CELLS].cast(pa.float64())
        floats: NDArray[np.float64] = _as_array(cells, pa.float64())
    except pa.ArrowInvalid:
        return None
    if np.count_nonzero(np.isnan(floats)) > cells.null_count:  # Arrow accepts "nan(1)"
        return None
    if not all((part == np.trunc(part)).all() for part in (floats[:FIRST_CELLS], floats)):
        return floats
    try:
        return _as_array(cells, pa.int64())
    except pa.ArrowInvalid:
        return floats


def _are_codes(cells: Cells, values: Values) -> bool:
    """Whether different cells could become one number: 007 and 7, or two very long ids."""
    if any(map(_has_padded, _chunks(cells.cast(TEXT)))):
        return True
    return values.dtype.kind == "f" and exceeds_floats(values) and _all_match(cells, "^-?[0-9]+$")


def _has_padded(cells: Cells) -> bool:
    """Whether a cell starts with 0 and a digit. Its bytes show that faster than Arrow does."""
    _validity, offsets, characters = cells.buffers()
    if not characters:
        return False
    starts = np.frombuffer(offsets, np.int64)[cells.offset :][: len(cells) + 1]
    text = np.frombuffer(characters, np.uint8)
    rows = np.flatnonzero(text.take(starts[:-1], mode="clip") == ord("0"))
    seconds = starts[rows] + 1
    rows = rows[(text.take(seconds, mode="clip") - ord("0") <= 9) & (seconds < starts[rows + 1])]
    return len(rows) > 0 and cells.take(rows).null_count < len(rows)


def _as_array(cells: Cells, kind: Any) -> NDArray[Any]:
    """Writable, as a table's columns must be. Chunk by chunk, the one copy is made in the cache."""
    values = np.empty(len(cells), np.float64 if cells.null_count else kind.to_pandas_dtype())
    start = 0
    for chunk in _chunks(cells):
        values[start : (start := start + len(chunk))] = chunk.cast(kind).to_numpy(False)
    return values


def _chunks(cells: Cells) -> list[Cells]:
    return (cells.chunks or [cells.combine_chunks()]) if hasattr(cells, "chunks") else [cells]


def _mixed_signs(cells: Cells, declared: DecimalSign | None) -> Doubt:
    if declared:
        problem = f'does not fit `read.decimal`, which is "{declared}". Correct one of them.'
    else:
        problem = "has a decimal comma, and other cells have a point. Use one sign in the column."
    return Doubt(_first_mismatch(cells, NUMBER[declared or "."]), problem)


def _all_match(cells: Cells, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern), min_count=0).as_py())


def _any_match(cells: Cells, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern), min_count=0).as_py())


def _first_mismatch(cells: Cells, pattern: str) -> int:
    return int(pc.index(pc.match_substring_regex(cells, pattern), False).as_py())
