"""Missing values: the codes that are known, and numbers that look like codes nobody listed."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import product

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import TEXT, Cells, Doubt, without
from analyses.importing.cells.detection import Signs
from analyses.importing.cells.names import find_columns
from analyses.importing.cells.numbers import extremes
from analyses.importing.cells.plain import Values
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
        self.are_listed = bool(texts)
        self._texts = pa.array(_USUAL_IN_ANY_CASE | texts, TEXT)
        self._numbers = [float(text) for text in texts if re.fullmatch(PLAIN_NUMBER, text)]

    def clear(self, cells: Cells) -> Cells:
        """A column of text or of typed numbers, with null for every code."""
        if cells.type == TEXT:
            return self.clear_numbers_in_text(self.clear_text(cells))
        values = np.asarray(cells)
        return without(cells, np.isnan(values) | np.isin(values, self._numbers))

    def clear_text(self, cells: Cells) -> Cells:
        return _cleared(cells, self._texts)

    def clear_numbers(self, values: Values, signs: Signs | None = None) -> Values:
        """A limit is no code: ">999" stays where 999 is listed."""
        if self._numbers and (is_code := _measured_among(self._numbers, values, signs)).any():
            return np.where(is_code, np.nan, values)
        return values

    def clear_numbers_in_text(self, cells: Cells) -> Cells:
        if not self._numbers:
            return cells
        distinct = pc.unique(cells)
        numbers = distinct.filter(pc.match_substring_regex(distinct, f"^{PLAIN_NUMBER}$"))
        is_code = np.isin(np.asarray(numbers.cast(pa.float64())), self._numbers)
        return _cleared(cells, numbers.filter(is_code))


def codes_by_column(
    names: Collection[str], missing: Sequence[Code] | Mapping[str, Sequence[Code]]
) -> dict[str, MissingCodes]:
    """The codes of each column, from a recipe's `missing`."""
    if not isinstance(missing, Mapping):
        return dict.fromkeys(names, MissingCodes(missing))
    own: defaultdict[str, list[Code]] = defaultdict(list)
    found = find_columns(missing, names, key="missing")
    for name, codes in zip(found, missing.values(), strict=True):
        own[name] += codes
    return dict.fromkeys(names, MissingCodes()) | {name: MissingCodes(own[name]) for name in own}


def find_unlisted_code(
    values: Values, real: Collection[float], signs: Signs | None = None
) -> Doubt | None:
    """A value such as -999 or 9999 that the rest of its column shows to be a code."""
    lowest, highest = extremes(values)
    if lowest > -99 and highest < 999:
        return None
    is_suspect = _measured_among([c for c in SUSPECT_CODES if c not in real], values, signs)
    if not is_suspect.any():
        return None
    others = values[~is_suspect & np.isfinite(values)]
    if not others.size:
        return None
    lowest, highest = float(others.min()), float(others.max())
    suspects = np.unique(values[is_suspect])
    codes = [code for code in suspects if _stands_apart(code, lowest, highest)]
    if not codes:
        return None
    return Doubt(
        int(np.argmax(is_suspect & (values == codes[0]))),
        f"looks like a code for a missing value. List {codes[0]:.0f} in the recipe's `missing` "
        "if it is one, or in `read.real` if it is a measurement.",
    )


def _stands_apart(code: float, lowest: float, highest: float) -> bool:
    if code > 0:
        return code >= 10 * highest
    return lowest >= 0 or code <= min(-999, 10 * lowest)


def _measured_among(
    numbers: Sequence[float], values: Values, signs: Signs | None
) -> NDArray[np.bool_]:
    is_among = np.isin(values, numbers)
    return is_among if signs is None else is_among & (signs == 0)


def _cleared(cells: Cells, codes: Cells) -> Cells:
    if isinstance(cells, pa.ChunkedArray):
        return pa.chunked_array([_cleared(chunk, codes) for chunk in cells.chunks], cells.type)
    is_code = pc.is_in(cells, value_set=codes)
    if not is_code.true_count:
        return cells
    # A struct hands its nulls down to its field, whose text is not copied as `without` would.
    return pa.StructArray.from_arrays([cells], [""], mask=is_code).flatten()[0]
