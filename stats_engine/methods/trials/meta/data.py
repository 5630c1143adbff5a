"""The data of `meta`: a two-by-two table for each study."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from stats_engine.core.kernels import Floats
from stats_engine.data.base import Data
from stats_engine.data.columns import read_numbers
from stats_engine.effort import Size
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import label_text
from stats_engine.options import Options
from stats_engine.results import Caution
from stats_engine.spec import Spec

CELLS = ("tp", "fp", "fn", "tn")
FEWEST_STUDIES, MOST_STUDIES = 3, 1000
LARGEST_COUNT = 10_000_000


@dataclass(frozen=True)
class StudyData(Data):
    roles = (*CELLS, "study")
    takes_markers = False

    names: list[str]
    counts: Floats
    """A row for each usable study, in the file's order, and a column for each of `CELLS`."""
    excluded: list[str]

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        columns = _columns(spec)
        if len(frame) > MOST_STUDIES:
            raise InputError(
                f"The table has {len(frame):,} rows, but a meta-analysis takes at most "
                f"{MOST_STUDIES:,}. Give one row of counts for each study, not for each patient."
            )
        names = _names(frame, columns.get("study"))
        counts = np.column_stack([_counts(frame[columns[cell]], names) for cell in CELLS])
        tp, fp, fn, tn = counts.T
        usable = (tp + fn > 0) & (tn + fp > 0)
        if usable.sum() < FEWEST_STUDIES:
            raise InputError(
                f"A meta-analysis needs at least {FEWEST_STUDIES} studies that have all four "
                f"counts, with both cases and controls, but the table has {usable.sum()}. "
                "Report so few one by one."
            )
        if options.model == "binomial":
            _refuse_unbounded(counts[usable], columns)
        labels = np.array(names, dtype=object)
        return cls(labels[usable].tolist(), counts[usable], labels[~usable].tolist())

    @property
    def sizes(self) -> list[int]:
        return [len(self.names)]

    def measure(self) -> list[Size]:
        return [Size(rows=len(self.names), distinct=len(self.names))]

    def cautions(self, options: Options) -> list[Caution]:
        message = (
            "Studies that lack a count, or have no cases or no controls, were left out: "
            f"{listed(self.excluded)}."
        )
        return [Caution(code="studies_excluded", message=message)] if self.excluded else []


def _columns(spec: Spec) -> dict[str, str]:
    if spec.reference or spec.markers:
        raise InputError(
            'Method "meta" reads the counts of each study from "columns": leave out "reference" '
            'and "markers".'
        )
    if lacking := [cell for cell in CELLS if not spec.columns.get(cell)]:
        raise InputError(
            f'Method "meta" needs {listed(lacking)} in "columns" (on the command line, --column '
            f"{lacking[0]}=...): each study's true and false positives and negatives."
        )
    columns: dict[str, str] = {}
    for role, column in spec.columns.items():
        if isinstance(column, list):
            raise InputError(f"columns: {quoted(role)} takes one column.")
        if column in columns.values():
            raise InputError(f"columns: {quoted(column)} is given twice. Each role needs its own.")
        if column:
            columns[role] = column
    return columns


def _names(frame: pd.DataFrame, column: str | None) -> list[str]:
    """A study without a label goes by its row."""
    if column is None:
        return [str(row) for row in range(1, len(frame) + 1)]
    labels = ["" if pd.isna(cell) is True else label_text(cell) for cell in frame[column].tolist()]
    seen = set()
    for label in filter(None, labels):
        if label.casefold() in seen:
            raise InputError(
                f"Column {quoted(column)} has the duplicate study {quoted(label)}. Two rows of one "
                "study, such as two cutoffs, would count its patients twice: keep one, or give "
                "separate cohorts their own labels."
            )
        seen.add(label.casefold())
    return [label or f"Row {row}" for row, label in enumerate(labels, 1)]


def _counts(column: pd.Series, names: list[str]) -> Floats:
    counts = read_numbers(column, "It should hold counts of patients")
    wrong = (counts < 0) | (counts > LARGEST_COUNT) | (counts > np.floor(counts))
    if wrong.any():
        row = int(wrong.argmax())
        raise InputError(
            f"Column {quoted(column.name)} holds {counts[row]:.15g} for study "
            f"{quoted(names[row])}, but a count is a whole number from 0 to {LARGEST_COUNT:,}. "
            "Give the counts as they were observed, with no continuity correction."
        )
    return counts


def _refuse_unbounded(counts: Floats, columns: dict[str, str]) -> None:
    """If no study has both results in a class, its mean or its spread runs off to infinity."""
    by_cell = dict(zip(CELLS, counts.T, strict=True))
    for pair in (("tp", "fn"), ("tn", "fp")):
        if not np.minimum(*(by_cell[cell] for cell in pair)).any():
            empty = [cell for cell in pair if not by_cell[cell].any()] or pair
            raise InputError(
                f"Column {' or '.join(quoted(columns[cell]) for cell in empty)} is 0 in every "
                "study, so the binomial likelihood has no finite maximum. "
                'Use "model": "reitsma", whose answer then rests on its continuity correction.'
            )
