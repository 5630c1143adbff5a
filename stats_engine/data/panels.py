"""The scores of a panel whose coefficients are frozen, and the rows that it was fitted to."""

import hashlib
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from stats_engine.data.columns import read_scores
from stats_engine.errors import InputError, listed, quoted
from stats_engine.results import Caution
from stats_engine.spec import Panel, PanelOrigin, Spec


def panel_scores(frame: pd.DataFrame, panel: Panel) -> NDArray[np.float64]:
    """NaN where a row lacks any term. Equal rows get equal scores, to the last bit."""
    sums = _sums(frame, panel)
    return expit(sums) if panel.link == "logistic" else sums


def with_panel_scores(frame: pd.DataFrame, spec: Spec) -> pd.DataFrame:
    """The table as methods see it, in which a panel is a column like any other."""
    scores = {}
    for marker in spec.markers:
        if marker.panel:
            try:
                scores[marker.column] = panel_scores(frame, marker.panel)
            except InputError as error:
                raise InputError(f"Panel {quoted(marker.name)}: {error}") from None
    if not scores:
        return frame
    return pd.concat([frame[spec.used_columns], pd.DataFrame(scores, frame.index)], axis="columns")


def origin_in(frame: pd.DataFrame, panel: Panel) -> PanelOrigin:
    """The same in any order of the rows, and on any machine, since it takes no exponential."""
    sums = _sums(frame, panel)
    ordered = np.sort(sums[~np.isnan(sums)] + 0.0).astype("<f8")  # adding 0 turns -0 into 0
    return PanelOrigin(rows=len(frame), sha256=hashlib.sha256(ordered.tobytes()).hexdigest())


def origin_cautions(frame: pd.DataFrame, spec: Spec) -> list[Caution]:
    """Knows the table of the fit, also when rows were appended to it."""
    cautions = []
    for marker in spec.markers:
        if not (marker.panel and (origin := marker.panel.origin)):
            continue
        if origin_in(frame.iloc[: origin.rows], marker.panel).sha256 == origin.sha256:
            rows = f"the first {origin.rows:,} of these" if len(frame) > origin.rows else "these"
            message = (
                f"The panel {quoted(marker.name)} was fitted to {rows} rows, so it looks better "
                "in them than it will in new patients. To validate it, use other patients' data."
            )
            cautions.append(Caution(code="fitted_here", message=message))
    return cautions


def _sums(frame: pd.DataFrame, panel: Panel) -> NDArray[np.float64]:
    try:
        with np.errstate(over="raise"):
            return panel.intercept + _combined(frame, panel)
    except FloatingPointError:
        columns = listed([term.column for term in panel.terms])
        raise InputError(f"A score is too large to compute. Check {columns}.") from None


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
