"""Markers on the same subjects: who lacks one is left out for all."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.cautions import count_lacking
from stats_engine.data.columns import read_scores
from stats_engine.data.samples import MAX_COMPARED, BinaryData
from stats_engine.errors import InputError, quoted
from stats_engine.spec import Marker, Spec


class Paired(NamedTuple):
    markers: list[Marker]
    scores: list[NDArray[np.float64]]
    """Of each marker, for every row of the table."""
    rows: NDArray[np.intp]
    """The usable ones that have every marker."""
    n_lacking: dict[str, int]


def read_paired(frame: pd.DataFrame, spec: Spec, usable: NDArray[np.bool_]) -> Paired:
    """`usable` marks the rows that have whatever else is needed, such as the reference."""
    if not 1 <= len(spec.markers) <= MAX_COMPARED:
        raise InputError(f'Method {quoted(spec.method)} needs 1 to {MAX_COMPARED} "markers".')
    markers = [BinaryData.as_read(marker) for marker in spec.markers]
    scores = [read_scores(frame[marker.column], marker) for marker in markers]
    gaps = np.array([np.isnan(each) for each in scores])
    rows = np.flatnonzero(usable & ~gaps.any(axis=0))
    return Paired(markers, scores, rows, count_lacking(markers, gaps & usable))
