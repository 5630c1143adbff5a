"""The scores of a panel whose coefficients are frozen."""

from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from stats_engine.data.columns import read_scores
from stats_engine.errors import InputError, listed
from stats_engine.spec import Panel


def panel_scores(frame: pd.DataFrame, panel: Panel) -> NDArray[np.float64]:
    """NaN where a row lacks any term. Equal rows get equal scores, to the last bit."""
    try:
        with np.errstate(over="raise"):
            total = panel.intercept + _combined(frame, panel)
    except FloatingPointError:
        columns = listed([term.column for term in panel.terms])
        raise InputError(
            f"The panel's score is too large to compute. Check the units of {columns}."
        ) from None
    return expit(total) if panel.link == "logistic" else total


def _combined(frame: pd.DataFrame, panel: Panel) -> NDArray[np.float64]:
    parts = (
        term.weight * ((read_scores(frame[term.column], term.reading) - term.centre) / term.scale)
        for term in panel.terms
    )
    if panel.max_weight is None or panel.min_weight is None:
        return reduce(np.add, parts)
    largest = smallest = next(parts)
    for part in parts:
        largest, smallest = np.maximum(largest, part), np.minimum(smallest, part)
    return panel.max_weight * largest + panel.min_weight * smallest
