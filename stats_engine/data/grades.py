"""A truth that comes in degrees: an ordinal, a continuous or a fuzzy reference."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.columns import read_labels, read_numbers
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import in_label_order, label_key, label_text
from stats_engine.results import Output
from stats_engine.spec import Reference

MAX_LEVELS = 50


class Grading(Output):
    """How the reference was read."""

    column: str
    kind: Literal["ordinal", "continuous", "fuzzy"]
    levels: list[str] | None


def read_grades(column: pd.Series, reference: Reference) -> tuple[Grading, NDArray[np.float64]]:
    """Each row's level as its position, its measurement or its membership; NaN if it has none."""
    if reference.positive is not None or reference.negative is not None:
        raise InputError(
            f'A reference of kind "{reference.kind}" takes no "positive" or "negative".'
        )
    levels = reference.levels and [label_text(level) for level in reference.levels]
    grading = Grading(column=reference.column, kind=reference.kind, levels=levels)
    read = {"ordinal": _positions, "continuous": _measurements, "fuzzy": _memberships}
    return grading, read[grading.kind](column, grading)


def labels_found(column: pd.Series) -> str:
    labels = in_label_order(list(read_labels(column).spellings.values()))
    return f"Labels found in column {quoted(column.name)}: {listed(labels)}."


def _positions(column: pd.Series, grading: Grading) -> NDArray[np.float64]:
    if not grading.levels:
        raise InputError(
            f'An ordinal reference needs "levels", lowest first. {labels_found(column)}'
        )
    if len(grading.levels) > MAX_LEVELS:
        raise InputError(
            f'The reference has {len(grading.levels):,} "levels", and the limit is {MAX_LEVELS}. '
            'Merge some, or give "concordance" a reference of kind "continuous".'
        )
    positions = {label_key(level): place for place, level in enumerate(grading.levels)}
    by_row = read_labels(column, grading.levels).spread(positions, otherwise=-1)
    return np.where(by_row < 0, np.nan, by_row)


def _measurements(column: pd.Series, grading: Grading) -> NDArray[np.float64]:
    return read_numbers(column, 'If these are grades, use the kind "ordinal" with "levels"')


def _memberships(column: pd.Series, grading: Grading) -> NDArray[np.float64]:
    values = read_numbers(column, "If these are calls, turn them into numbers from 0 to 1")
    if (outside := (values < 0) | (values > 1)).any():
        raise InputError(
            f"Column {quoted(grading.column)} holds {label_text(values[outside][0])}, but a fuzzy "
            "reference lies from 0 to 1. Divide votes by the size of the panel, or percentages "
            "by 100."
        )
    return values
