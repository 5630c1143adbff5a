"""Text cells to numbers, with decimal commas and grouped thousands but never a guess."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import Cells, Doubt, in_one_piece, without
from analyses.importing.cells.detection import Floats, Signs, split_signs
from analyses.importing.cells.plain import FIRST_CELLS, Parsed, Values, parse
from analyses.importing.recipe import DecimalSign

OTHER_SIGN: dict[DecimalSign, DecimalSign] = {".": ",", ",": "."}
GROUPING_MARKS = " '’\u00a0\u2009\u202f"
LARGEST_EXACT_INTEGER = 2**53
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
    if (declared != "," or cells.null_count == len(cells)) and (parsed := parse(cells, ".")):
        return _numbers(parsed, ".", cells, cells)
    if declared != "." and (parsed := parse(cells, ",")):
        # Commas mark decimals only if some cell shows that they cannot group thousands.
        parts = (cells[:FIRST_CELLS], cells)
        if declared or not all(_all_match(part, NUMBER["."]) for part in parts):
            return _numbers(parsed, ",", cells, cells)
    return None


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
    parsed = parse(bare, ".")
    return None if parsed is None else _numbers(parsed, decimal, cells, bare)


def could_be_thousands(cells: Cells, sign: DecimalSign) -> Doubt | None:
    """A doubt if every cell with `sign` has two readings, as 1,250 has."""
    has_sign = pc.match_substring(cells, sign)
    signed = cells.filter(has_sign)
    either_way = f"^[-+−]?[1-9][0-9]{{0,2}}[{sign}][0-9]{{3}}$"
    if not len(signed) or not all(_all_match(part, either_way) for part in (signed[:20], signed)):
        return None
    problem = f'has two readings: "{sign}" may mark decimals or thousands. {SET_DECIMAL}.'
    return Doubt(pc.index(has_sign, True).as_py(), problem)


def _numbers(parsed: Parsed, decimal: DecimalSign, cells: Cells, bare: Cells) -> Numbers:
    """They are codes if different cells could become one number: 007 and 7, or very long ids."""
    values, is_padded = parsed
    is_long = values.dtype.kind == "f" and exceeds_floats(values) and _all_match(bare, "^-?[0-9]+$")
    return Numbers(values, decimal, cells, are_codes=is_padded or is_long)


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
