"""The participants by outcome, as summaries that single nobody out."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analyses.importing import Traits
from analyses.importing.recipe import ROW_NAMES
from analyses.importing.summary import DATE, LONGEST_LABEL
from analyses.importing.traits import DetectionLimits
from analyses.reports.documents.cohorts import Cohort, TalliedCohort
from analyses.reports.documents.material import Source
from analyses.reports.documents.model import Row
from stats_engine.data.columns import read_clusters, read_labels
from stats_engine.data.truth import Truth
from stats_engine.labels import in_label_order, label_key, label_text
from stats_engine.presentation.words import MISSING, rounded_percent
from stats_engine.spec import Reference, as_list

Rows = NDArray[np.intp]
Numbers = NDArray[np.float64]

FEWEST = 5
"""The subjects that a label must have to be named, and that quartiles must rest on."""
MOST_COLUMNS = 40
MOST_CELLS = 20_000_000
MOST_LABELS = 12
MOST_SIDES = 6
MOST_CODES = 5  # a column with more different numbers is a measurement
NAMED_LIKE_ID = re.compile(
    r"(?i:(^|[\W_])(id|no|nr|number|key)|^(patient|subject|participant|person))\W*$|[a-z]I[dD]$"
)
QUARTILES = (0.5, 0.25, 0.75)
FEWEST_DIGITS, MOST_DIGITS = 3, 6  # significant ones
POOLED = "Rarer values"
EVERYBODY = "All"


class Characteristics(NamedTuple):
    by_column: dict[str, list[Row]]
    n_passed_over: int
    """Columns that were not looked at, for want of room."""

    @property
    def in_full(self) -> set[str]:
        """The columns of which nothing is withheld or pooled."""
        return {
            name
            for name, rows in self.by_column.items()
            if not any(MISSING in row.cells[1:] or row.cells[0] == POOLED for row in rows)
        }


def by_class(truth: Truth) -> dict[str, Rows]:
    everybody = np.concatenate([truth.case_rows, truth.control_rows])
    return {EVERYBODY: everybody, "Cases": truth.case_rows, "Controls": truth.control_rows}


def by_label(source: Source, reference: Reference) -> dict[str, Rows]:
    """All rows, and those of each label of a reference that has few. Raises `Unavailable`."""
    column = source.load([reference.column])[reference.column]
    sides = {EVERYBODY: np.arange(len(column))}
    if reference.kind in ("continuous", "fuzzy"):
        return sides
    declared = reference.levels or [*as_list(reference.positive), *as_list(reference.negative)]
    labels = read_labels(column, declared)
    found = in_label_order(list(labels.spellings.values()))
    keys = list(dict.fromkeys(map(label_key, reference.levels or [*declared, *found])))
    places = labels.spread({key: place for place, key in enumerate(keys)}, otherwise=-1)
    if len(keys) > MOST_SIDES:
        return sides
    names = [f"{reference.column}: {labels.spellings.get(key, key)}" for key in keys]
    for place, name in (*enumerate(names), (-1, "No usable reference")):
        rows = np.flatnonzero(places == place)
        is_declared = 0 <= place < len(declared)
        if rows.size >= (1 if is_declared else FEWEST):  # or a stray label singles somebody out
            sides[name] = rows
    return sides


def describe(cohort: Cohort | TalliedCohort, by_side: Mapping[str, Rows]) -> Characteristics:
    """The columns that were analysed come first. Raises `Unavailable`."""
    source, traits, reference = (
        cohort.source,
        cohort.source.traits or Traits(),
        cohort.spec.reference,
    )
    hidden = {*traits.identifiers, *traits.unusable, cohort.repeated}
    hidden |= {reference.column} if reference and len(by_side) > 1 else set()
    hidden |= set(ROW_NAMES) if "subjects" in source.report else set()
    analysed = [name for finding in cohort.findings for name in finding.spec.used_columns]
    others = [name for name in source.columns if not NAMED_LIKE_ID.search(name)]
    names = [name for name in dict.fromkeys([*analysed, *others]) if name not in hidden]
    chosen = names[: min(MOST_COLUMNS, MOST_CELLS // cohort.n_rows)]
    frame = source.load([*chosen, *filter(None, [cohort.repeated])])
    subjects = read_clusters(frame[cohort.repeated]) if cohort.repeated else None
    sides = Sides(list(by_side.values()), subjects)
    levels = {m.column: m.levels for each in cohort.findings for m in each.spec.inputs if m.levels}
    by_column = {
        name: rows
        for name in chosen
        if (rows := [*sides.describe(frame[name], traits.limits.get(name), levels.get(name, ()))])
    }
    return Characteristics(by_column, len(names) - len(chosen))


class Sides(NamedTuple):
    rows: list[Rows]
    """Of everybody, and then of each outcome."""
    subjects: Rows | None

    def describe(
        self, column: pd.Series, limits: DetectionLimits | None, levels: Sequence[Any]
    ) -> Iterator[Row]:
        """Nothing for dates and free text."""
        is_numeric = column.dtype.kind in "iuf"
        if is_numeric and (limits or (not levels and column.nunique() > MOST_CODES)):
            cells = self._quartiles(column.to_numpy(np.float64), limits)
            yield Row(cells=[str(column.name), *cells])
        elif labels := self._labels(column, levels):
            yield Row(cells=[str(column.name), *[""] * len(self.rows)])
            yield from labels
        else:
            return
        missing = column.isna().to_numpy()
        if missing[self.rows[0]].any():
            yield self._share("Missing", missing)

    def _labels(self, column: pd.Series, levels: Sequence[Any]) -> list[Row]:
        if column.nunique() > MOST_LABELS:
            return []
        labels = read_labels(column)
        names = in_label_order(list(labels.spellings.values()))
        if any(len(name) > LONGEST_LABEL or re.search(DATE, name) for name in names):
            return []
        places = {label_key(level): place for place, level in enumerate(levels)}
        names.sort(key=lambda name: places.get(name.casefold(), 0))
        named, rare = [], np.zeros(len(column), np.bool_)
        for name in names:
            holds = labels.spread({name.casefold(): 1}, otherwise=0) == 1
            if self._n_subjects(self.rows[0][holds[self.rows[0]]]) >= FEWEST:
                named.append(self._share(name, holds))
            else:
                rare |= holds
        if named and rare[self.rows[0]].any():
            named.append(self._share(POOLED, rare))
        return named

    def _share(self, label: str, holds: NDArray[np.bool_]) -> Row:
        counts = [(int(np.count_nonzero(holds[rows])), rows.size) for rows in self.rows]
        cells = [f"{n:,} ({rounded_percent(n / total)})" for n, total in counts]
        return Row(cells=[label, *cells], role="indented")

    def _quartiles(self, values: Numbers, limits: DetectionLimits | None) -> list[str]:
        known = [rows[np.isfinite(values[rows])] for rows in self.rows]
        found = [
            _quartiles(values[rows], limits) if self._n_subjects(rows) >= FEWEST else None
            for rows in known
        ]
        digits = _digits(found[0]) if found[0] else FEWEST_DIGITS
        return [
            "{} ({} to {})".format(*(_value(each, digits, limits) for each in three))
            if three
            else MISSING
            for three in found
        ]

    def _n_subjects(self, rows: Rows) -> int:
        return rows.size if self.subjects is None else pd.unique(self.subjects[rows]).size


def _quartiles(values: Numbers, limits: DetectionLimits | None) -> list[float]:
    """Between a measurement and the stand-in for "<5" there is nothing to interpolate."""
    found = np.quantile(values, QUARTILES)
    if limits:
        lower = np.quantile(values, QUARTILES, method="lower")
        higher = np.quantile(values, QUARTILES, method="higher")
        beyond = [any(_beyond(v, limits) for v in pair) for pair in zip(lower, higher, strict=True)]
        found = np.where(beyond, np.quantile(values, QUARTILES, method="nearest"), found)
    return [float(each) for each in found]


def _digits(quartiles: Sequence[float]) -> int:
    """Enough to show the spread of a measurement that varies little, such as a pH."""
    _, lower, upper = quartiles
    ratio = max(abs(lower), abs(upper)) / (upper - lower) if upper > lower else 0
    return min(max(math.ceil(math.log10(max(ratio, 1))) + 1, FEWEST_DIGITS), MOST_DIGITS)


def _beyond(value: float, limits: DetectionLimits | None) -> str:
    """`<5` for the stand-in of such results, and nothing for a measurement."""
    for side, limit in limits.sides.items() if limits else ():
        if side * value > side * limit.value:
            signs = "≤≥" if limit.inclusive else "<>"
            return f"{signs[side > 0]}{label_text(limit.value)}"
    return ""


def _value(value: float, digits: int, limits: DetectionLimits | None) -> str:
    is_whole = 10 ** (digits - 1) <= abs(value) < 1e12
    number = f"{value:,.0f}" if is_whole else f"{value:,.{digits}g}"
    return (_beyond(value, limits) or number).replace("-", "−")
