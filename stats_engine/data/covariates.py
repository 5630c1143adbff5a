"""Covariates, numeric or text: as the terms of a regression, or as strata."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.columns import read_labels, read_scores
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import in_label_order, label_text
from stats_engine.spec import Marker, Spec, as_list

MOST_COVARIATES = 100
MOST_LEVELS = 1000
MOST_TERMS = 100
MOST_DESIGN_CELLS = 100_000_000
MOST_NUMBERS_AS_LEVELS = 10  # stages such as 1, 2 and 3a are levels; ages and one "n/k" are not
COLLINEAR = 1e-10  # the share of a term's variance that those before it leave unexplained
INVOLVED = 1e-6  # the least weight, between standardised terms, that is not just rounding

Rows = NDArray[np.intp] | NDArray[np.bool_]


class Covariate(NamedTuple):
    name: str
    values: NDArray[np.float64]
    """For text, each row's place in `levels`. NaN where the cell is empty."""
    levels: list[str] | None = None
    """Of text, in order."""

    def label(self, value: float) -> str:
        return self.levels[int(value)] if self.levels else label_text(value)

    def contrasted(self) -> list[int]:
        """The levels that get an indicator: those that occur, but for the first."""
        places: list[int] = np.bincount(self.values.astype(np.intp)).nonzero()[0][1:].tolist()
        return places


@dataclass(frozen=True)
class Design:
    """The terms of a regression, but for its intercept."""

    terms: list[str]
    values: NDArray[np.float64]
    """A row for each term, and a column for each subject."""

    def take(self, subjects: Rows) -> Self:
        return replace(self, values=np.ascontiguousarray(self.values[:, subjects]))

    def standardised(self) -> NDArray[np.float64]:
        """The intercept, then each term with mean 0 and variance 1; or all 0, if it is constant.

        Fitted values are the same as on the terms themselves, whatever their units.
        """
        matrix = np.zeros((1 + len(self.terms), self.values.shape[1]))
        matrix[0] = 1
        for row, values in zip(matrix[1:], self.values, strict=True):
            if values.min() < values.max():
                row[:] = values / np.abs(values).max()  # so that squares stay finite
                row -= row.mean()
                row /= row.std() or 1
        return matrix

    def collinear(self) -> list[str]:
        """The first term that others determine, after those others. A constant one is alone."""
        terms = self.standardised()[1:]
        correlations = terms @ terms.T / terms.shape[1]
        for j, term in enumerate(self.terms):
            weights = np.linalg.solve(correlations[:j, :j], correlations[j, :j])
            if correlations[j, j] - weights @ correlations[j, :j] < COLLINEAR:
                return [*(self.terms[k] for k in np.flatnonzero(abs(weights) > INVOLVED)), term]
        return []

    def refuse_collinear(self, among: str, remedy: str = "Leave one of them out.") -> None:
        """`among` names the subjects, as in "the controls"."""
        match self.collinear():
            case [term]:
                raise InputError(
                    f"{quoted(term)} has one value among {among}, so it is collinear with the "
                    "intercept and its effect cannot be estimated. Leave it out."
                )
            case [*others, term]:
                raise InputError(
                    f"Among {among}, {quoted(term)} is collinear with {listed(others)}, so their "
                    f"effects cannot be told apart. {remedy}"
                )


@dataclass(frozen=True)
class Covariates:
    """In the order in which they were listed. Terms and strata need `complete` rows."""

    columns: list[Covariate]
    n_rows: int

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @property
    def complete(self) -> NDArray[np.bool_]:
        lacking = np.zeros(self.n_rows, np.bool_)
        for column in self.columns:
            lacking |= np.isnan(column.values)
        return ~lacking

    def take(self, rows: Rows) -> Self:
        columns = [column._replace(values=column.values[rows]) for column in self.columns]
        n_rows = np.count_nonzero(rows) if rows.dtype == np.bool_ else rows.size
        return replace(self, columns=columns, n_rows=int(n_rows))

    def without(self, name: str) -> Self:
        return replace(self, columns=[each for each in self.columns if each.name != name])

    def design(self) -> Design:
        """Text becomes indicators against the first level that occurs, named as in `centre=B`."""
        terms: list[tuple[Covariate, int | None]] = []
        for column in self.columns:
            terms += [(column, each) for each in (column.contrasted() if column.levels else [None])]
        most = min(MOST_TERMS, MOST_DESIGN_CELLS // max(self.n_rows, 1))
        if len(terms) > most:
            widest = max(self.columns, key=lambda column: len(column.levels or ()))
            merge = f", or merge levels of {quoted(widest.name)}" if widest.levels else ""
            raise InputError(
                f"The model would have {len(terms):,} terms, and the limit for {self.n_rows:,} "
                f"rows is {most:,}. Leave out some covariates{merge}."
            )
        names, values = [], np.empty((len(terms), self.n_rows))
        for row, (column, level) in zip(values, terms, strict=True):
            names.append(column.name if level is None else f"{column.name}={column.label(level)}")
            row[:] = column.values if level is None else column.values == level
        return Design(names, values)

    def strata(self) -> NDArray[np.intp]:
        """A number for each row's combination of values, counted from 0 in their sorted order."""
        strata = np.zeros(self.n_rows, np.intp)
        for column in self.columns:
            distinct, places = np.unique(column.values, return_inverse=True)
            strata = np.unique(strata * distinct.size + places, return_inverse=True)[1]
        return strata

    def labels(self, row: int) -> dict[str, str]:
        """One row's values by covariate, which name its stratum."""
        return {column.name: column.label(column.values[row]) for column in self.columns}


def read_covariates(frame: pd.DataFrame, spec: Spec, role: str = "covariates") -> Covariates:
    """The columns that play `role`, for every row of the table. There may be none."""
    names = as_list(spec.columns.get(role))
    if len(names) > MOST_COVARIATES:
        raise InputError(f'columns: "{role}" takes at most {MOST_COVARIATES} columns.')
    for place, name in enumerate(names):
        if name in names[:place]:
            raise InputError(f'columns: "{role}" lists {quoted(name)} twice.')
        if spec.reference and name == spec.reference.column:
            raise InputError(f'Column {quoted(name)} cannot be both the reference and in "{role}".')
    return Covariates([_read(frame[name], name) for name in names], len(frame))


def _read(column: pd.Series, name: str) -> Covariate:
    if column.dtype.kind not in "biuf":
        labels = read_labels(column)
        levels = in_label_order(list(labels.spellings.values()))
        if texts := [level for level in levels if not _is_number(level)]:
            _refuse_unusable_levels(name, len(levels), texts)
            places = labels.spread({level.casefold(): i for i, level in enumerate(levels)}, -1)
            return Covariate(name, np.where(places < 0, np.nan, places), levels)
    return Covariate(name, read_scores(column, Marker(column=name)))


def _is_number(label: str) -> bool:
    try:
        return "_" not in label and not math.isnan(float(label))
    except ValueError:
        return False


def _refuse_unusable_levels(name: str, n_levels: int, texts: list[str]) -> None:
    if n_levels - len(texts) > max(MOST_NUMBERS_AS_LEVELS, len(texts)):
        raise InputError(
            f"Column {quoted(name)} holds numbers, but also text such as {quoted(texts[0])}. "
            "Correct the cell or leave it empty. If the numbers are codes, start each with a "
            "letter."
        )
    if n_levels > MOST_LEVELS:
        raise InputError(
            f"Column {quoted(name)} has {n_levels:,} labels, and the limit is {MOST_LEVELS:,}. "
            "Merge them, or give a number in their place, such as the year of a date."
        )
