"""Missing values: the codes that are known, and numbers that look like codes nobody listed."""

import re
from collections.abc import Collection, Iterable
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import Cells
from analyses.importing.cells.numbers import Doubt, Values
from analyses.importing.recipe import Code

USUAL_CODES = ("", "NA", "N/A", "#N/A", "NaN", "NULL", ".")
SUSPECT_CODES = (-99, -999, -9999, -99999, 999, 9999, 99999)
PLAIN_NUMBER = r"[-+]?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?"

_USUAL_IN_ANY_CASE = {
    "".join(letters)
    for code in USUAL_CODES
    for letters in product(*zip(code.lower(), code.upper(), strict=True))
}


class MissingCodes:
    """The usual codes in any letter case, and a recipe's as exact text or as equal numbers."""

    def __init__(self, listed: Iterable[Code] = ()) -> None:
        texts = {str(code).strip() for code in listed}
        self._texts = pa.array(_USUAL_IN_ANY_CASE | texts, pa.large_string())
        self._numbers = [float(text) for text in texts if re.fullmatch(PLAIN_NUMBER, text)]

    def clear_text(self, cells: Cells) -> Cells:
        return _cleared(cells, self._texts)

    def clear_numbers(self, values: Values) -> Values:
        if self._numbers and (is_code := np.isin(values, self._numbers)).any():
            return np.where(is_code, np.nan, values)
        return values

    def clear_numbers_in_text(self, cells: Cells) -> Cells:
        if not self._numbers:
            return cells
        distinct = pc.unique(cells)
        numbers = distinct.filter(pc.match_substring_regex(distinct, f"^{PLAIN_NUMBER}$"))
        is_code = np.isin(np.asarray(numbers.cast(pa.float64())), self._numbers)
        return _cleared(cells, numbers.filter(is_code))


def find_unlisted_code(values: Values, real: Collection[float]) -> Doubt | None:
    """A value such as -999 or 9999 that the rest of its column shows to be a code."""
    if not ((values <= -99) | (values >= 999)).any():
        return None
    is_suspect = np.isin(values, [code for code in SUSPECT_CODES if code not in real])
    others = values[~is_suspect & np.isfinite(values)]
    if not others.size:
        return None
    lowest, highest = float(others.min()), float(others.max())
    suspects = np.unique(values[is_suspect])
    codes = [code for code in suspects if _stands_apart(code, lowest, highest)]
    if not codes:
        return None
    return Doubt(
        int(np.argmax(values == codes[0])),
        f"looks like a code for a missing value. List {codes[0]:.0f} in the recipe's `missing` "
        "if it is one, or in `read.real` if it is a measurement.",
    )


def _stands_apart(code: float, lowest: float, highest: float) -> bool:
    if code > 0:
        return code >= 10 * highest
    return lowest >= 0 or code <= min(-999, 10 * lowest)


def _cleared(cells: Cells, codes: Cells) -> Cells:
    is_code = pc.is_in(cells, value_set=codes)
    if not pc.any(is_code).as_py():
        return cells
    return pc.if_else(is_code, pa.scalar(None, cells.type), cells)
