"""Yes/no tests: 0/1, true/false, yes/no, or two levels."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.columns import read_labels
from stats_engine.data.truth import SELF_EXPLAINING
from stats_engine.spec import Marker

YES_NO_FORMS = 'be 0/1, true/false or yes/no, or have two "levels"'


def with_obvious_levels(marker: Marker, frame: pd.DataFrame) -> Marker:
    column = frame[marker.column]
    if not (marker.levels or marker.limits) and column.dtype.kind not in "iuf":
        found = read_labels(column).spellings.keys()
        for yes, no in SELF_EXPLAINING.items():
            if found <= {yes, no}:
                return marker.model_copy(update={"levels": [no, yes]})
    return marker


def positive_score(marker: Marker) -> float:
    """Of a yes/no test. A negative result scores 1 less."""
    return 0.0 if marker.direction == "lower" else 1.0


def is_yes_no(marker: Marker, *sides: NDArray[np.float64]) -> bool:
    """Whether these scores are those of a yes/no test. Missing ones do not count."""
    if marker.levels or marker.limits:
        return len(marker.levels or ()) == 2
    yes = positive_score(marker)
    return all(((side == yes) | (side == yes - 1) | np.isnan(side)).all() for side in sides)
