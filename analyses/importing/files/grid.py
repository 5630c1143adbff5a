"""A table as its file spells it: what every file format hands to the rules for cells."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import Cells

Lines: TypeAlias = NDArray[np.int64]


@dataclass(frozen=True)
class Grid:
    header: list[str]
    """Trimmed; a name may be blank or repeated."""
    columns: list[Cells]
    """Trimmed; a blank cell is the empty string."""
    lines: Lines
    """The line of the file on which each row starts."""
    hints_decimal_comma: bool
    """The file is of a kind that is usual where 1.250 means 1250."""
    report: dict[str, Any]


def trimmed(cells: Cells) -> Cells:
    """The column without space round its cells. Most have none, which their bytes show at once."""
    for chunk in cells.chunks:
        _validity, _offsets, characters = chunk.buffers()
        # As signed bytes, both ASCII space and all that is not ASCII lie at or below " ".
        if characters and np.frombuffer(characters, np.int8).min() <= ord(" "):
            return pc.utf8_trim_whitespace(cells)
    return cells
