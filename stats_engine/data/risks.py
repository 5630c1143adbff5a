"""Markers that are read as predicted risks."""

import numpy as np
from numpy.typing import NDArray

from stats_engine.errors import InputError, quoted
from stats_engine.spec import Marker


def refuse_unless_risks(marker: Marker, scores: NDArray[np.float64], otherwise: str) -> None:
    """`otherwise` is the advice for a marker that is no risk, such as `use "roc"`."""
    if marker.direction != "higher" or marker.levels:
        raise InputError(
            f"As a risk, {quoted(marker.name)} must be a number that rises with the chance of the "
            'condition: it can have neither "levels" nor the direction "lower". '
            f"If it is no risk, {otherwise}."
        )
    if n_outside := np.count_nonzero((scores < 0) | (scores > 1)):
        raise InputError(
            f"Risks lie between 0 and 1, but column {quoted(marker.column)} has {n_outside:,} "
            f"{'values' if n_outside > 1 else 'value'} outside. "
            f"Divide percentages by 100, or {otherwise}."
        )
