"""Results beyond a detection limit, such as "<0.01": reading their signs, and ranking them."""

from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import TEXT, Cells, as_text, in_one_piece
from analyses.importing.traits import DetectionLimits, Limit
from stats_engine import stand_in

Signs: TypeAlias = NDArray[np.int8]
Floats: TypeAlias = NDArray[np.float64]

LARGEST_LIMIT = 1e300
BELOW, AT_MOST, MEASURED, AT_LEAST, ABOVE = range(-2, 3)
SPELLINGS = {
    BELOW: ("<", "＜"),
    AT_MOST: ("<=", "=<", "≤", "≦", "⩽"),
    MEASURED: ("=",),
    AT_LEAST: (">=", "=>", "≥", "≧", "⩾"),
    ABOVE: (">", "＞"),
}
SIGNS = {text: sign for sign, texts in SPELLINGS.items() for text in texts}
SIGN = rf"(?P<sign>{'|'.join(sorted(SIGNS, key=len, reverse=True))})[\s\p{{Zs}}]*"

_SIGNED = f"^{SIGN}(?P<rest>[-+−]?[.,]?[0-9].*)$"
_FIRST_SIGN = pa.scalar(min(SIGNS), TEXT)


def split_signs(cells: Cells) -> tuple[Signs | None, Cells]:
    """The sign of each cell, or None if no cell has one; and the cells without their signs."""
    # Numbers sort before every sign, and comparing is many times faster than a pattern.
    may_be_signed = pc.greater_equal(cells, _FIRST_SIGN).fill_null(False)
    rows = np.flatnonzero(np.asarray(may_be_signed))
    candidates = in_one_piece(cells.filter(may_be_signed)).dictionary_encode()
    parts = pc.extract_regex(candidates.dictionary, _SIGNED)
    if parts.null_count == len(parts):
        return None, cells
    written, rest = parts.flatten()
    places = pc.index_in(written, value_set=pa.array(SIGNS, TEXT))
    signs = np.zeros(len(cells), np.int8)
    signs[rows] = pa.array(SIGNS.values()).take(places).fill_null(0).take(candidates.indices)
    bare = pc.coalesce(rest, candidates.dictionary).take(candidates.indices)
    return signs, pc.replace_with_mask(in_one_piece(cells), in_one_piece(may_be_signed), bare)


def join_signs(signs: Signs, numbers: Cells) -> Cells:
    """Results as text, each with its sign."""
    written = pa.array([texts[0] if sign else "" for sign, texts in SPELLINGS.items()], TEXT)
    nothing = pa.scalar("", TEXT)
    return pc.binary_join_element_wise(written.take(signs - BELOW), as_text(numbers), nothing)


def find_limits(values: Floats, signs: Signs) -> DetectionLimits:
    """The highest lower limit and the lowest upper limit: past them, no order is known."""
    low = _lower_limit(values, signs)
    high = _lower_limit(-values, -signs)
    return DetectionLimits(low=low, high=high and high.model_copy(update={"value": -high.value}))


def why_unranked(values: Floats, signs: Signs) -> str | None:
    """What keeps the results from being ranked. It completes a sentence about their column."""
    if (np.abs(values[signs != MEASURED]) > LARGEST_LIMIT).any():
        return (
            "has a detection limit too large to compute with. Correct it, or list it in the "
            "recipe's `missing`."
        )
    limits = find_limits(values, signs)
    low, high = limits.low, limits.high
    if low and high and (low.value, low.inclusive and high.inclusive) > (high.value, False):
        return (
            f"has results below {low.value:g} and results above {high.value:g}, which overlap and "
            "cannot be ranked. It may mix two assays or units: separate them, or list the stray "
            "results in the recipe's `missing`."
        )
    return None


def with_stand_ins(values: Floats, signs: Signs, limits: DetectionLimits) -> Floats:
    """The values, with one number for all the results beyond each limit."""
    tied = values.astype(np.float64)
    for side, limit in limits.sides.items():
        beyond = _at_bottom(-side * values, -side * signs, -side * limit.value, limit.inclusive)
        tied[beyond] = stand_in(limit.value, side)
    return tied


def without_stand_ins(stored: Floats, limits: DetectionLimits) -> tuple[Floats, Signs]:
    """The reverse, as far as it goes: every result beyond a limit is given at that limit."""
    values, signs = stored.astype(np.float64), np.zeros(len(stored), np.int8)
    for side, limit in limits.sides.items():
        beyond = stored == stand_in(limit.value, side)
        values[beyond], signs[beyond] = limit.value, side * (AT_LEAST if limit.inclusive else ABOVE)
    return values, signs


def _lower_limit(values: Floats, signs: Signs) -> Limit | None:
    is_below = (signs < MEASURED) & ~np.isnan(values)
    if not is_below.any():
        return None
    limit = float(values[is_below].max())
    inclusive = bool(((values == limit) & (signs == AT_MOST)).any())
    count = np.count_nonzero(_at_bottom(values, signs, limit, inclusive))
    return Limit(value=limit, inclusive=inclusive, count=int(count))


def _at_bottom(values: Floats, signs: Signs, limit: float, inclusive: bool) -> NDArray[np.bool_]:
    at_limit = (values == limit) & (signs <= (MEASURED if inclusive else AT_MOST))
    beyond: NDArray[np.bool_] = (values < limit) | at_limit
    return beyond
