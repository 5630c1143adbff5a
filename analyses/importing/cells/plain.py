"""Numbers as programs write them, which Arrow reads with no help from a pattern."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from analyses.importing.cells import TEXT, Cells, chunks
from analyses.importing.recipe import DecimalSign

Values: TypeAlias = NDArray[np.int64] | NDArray[np.float64]

FIRST_CELLS = 500
PADDED_SECONDS = np.isin(np.arange(256), list(b"0123456789xX"))
"""By byte: whether it makes a first 0 more than the whole part of a number."""


class Parsed(NamedTuple):
    values: Values
    is_padded: bool
    """Whether a cell starts with 0 and a digit, or with 0x."""


def parse(cells: Cells, decimal: DecimalSign) -> Parsed | None:
    """Rounded as `float` rounds them. Whole numbers with no gaps stay integers."""
    try:
        first = _cast(cells[:FIRST_CELLS], decimal)  # Arrow is slow to give up on a long column
        may_be_whole = not cells.null_count and (first.values == np.trunc(first.values)).all()
        if may_be_whole and (integers := _integers(cells)):
            return integers
        floats = first if len(cells) <= FIRST_CELLS else _cast(cells, decimal)
    except pa.ArrowInvalid:
        return None
    has_words = np.count_nonzero(np.isnan(floats.values)) > cells.null_count
    return None if has_words else floats  # Arrow accepts "nan(1)"


def _integers(cells: Cells) -> Parsed | None:
    try:
        integers = _cast(cells, ".", np.int64)
        if integers.is_padded:
            cells.cast(pa.float64())  # Arrow accepts 0x1F as an integer, but not as a float
    except pa.ArrowInvalid:
        return None
    return integers


def _cast(cells: Cells, decimal: DecimalSign, dtype: Any = np.float64) -> Parsed:
    """Each chunk goes through every step while it is in the processor's cache."""
    values, is_padded, start = np.empty(len(cells), dtype), False, 0
    for chunk in chunks(cells.cast(TEXT)):
        numbers = _with_points(chunk, decimal).cast(pa.from_numpy_dtype(dtype))
        values[start : (start := start + len(chunk))] = numbers.to_numpy(zero_copy_only=False)
        is_padded = is_padded or _has_padded(chunk)
    return Parsed(values, is_padded)


def _with_points(chunk: Cells, decimal: DecimalSign) -> Cells:
    """Decimal commas change places with points, so that a cell with a point is no number."""
    if decimal == ".":
        return chunk
    validity, offsets, characters = chunk.buffers()
    text = np.frombuffer(characters or b"", np.uint8)
    bit = np.uint8(ord(",") ^ ord("."))  # the only one in which they differ
    swapped = text ^ ((text | bit) == ord(".")).view(np.uint8) * bit
    buffers = [validity, offsets, pa.py_buffer(swapped)]
    return pa.Array.from_buffers(chunk.type, len(chunk), buffers, offset=chunk.offset)


def _has_padded(chunk: Cells) -> bool:
    """The bytes show it faster than Arrow does."""
    _validity, offsets, characters = chunk.buffers()
    if not characters:
        return False
    starts = np.frombuffer(offsets, np.int64)[chunk.offset :][: len(chunk) + 1]
    text = np.frombuffer(characters, np.uint8)
    rows = np.flatnonzero(text.take(starts[:-1], mode="clip") == ord("0"))
    seconds = starts[rows] + 1
    rows = rows[PADDED_SECONDS.take(text.take(seconds, mode="clip")) & (seconds < starts[rows + 1])]
    return len(rows) > 0 and chunk.take(rows).null_count < len(rows)
