"""The recipe's `keep`: which rows are eligible."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import TEXT, Mask, quoted_if_harmless
from analyses.importing.cells.columns import Column
from analyses.importing.cells.detection import MEASURED, split_signs
from analyses.importing.cells.labels import label_keys
from analyses.importing.cells.missing import PLAIN_NUMBER
from analyses.importing.cells.names import find_columns
from analyses.importing.recipe import Criterion
from stats_engine import InputError
from stats_engine.errors import quoted
from stats_engine.labels import label_text

TRUTH_VALUES = {"true": "1", "false": "0"}
UNDECIDED = (
    "results beyond a detection limit that could lie on either side of a bound. "
    "They were judged as if just beyond their limit."
)


class Eligibility(NamedTuple):
    rows: Mask
    steps: list[dict[str, Any]]
    """The column of each criterion, and how many rows it removed."""
    cautions: list[tuple[str, str]]
    """The code and the message of each warning."""


def apply_criteria(
    columns: Mapping[str, Column],
    keep: Sequence[Criterion],
    unusable: Mapping[str, str],
    identifiers: Collection[str],
) -> Eligibility:
    names = find_columns((criterion.column for criterion in keep), columns, key="keep")
    rows = np.ones(len(next(iter(columns.values())).values), bool)
    steps, cautions = [], []
    for index, (name, criterion) in enumerate(zip(names, keep, strict=True)):
        column, at = columns[name], f"recipe.keep.{index}: Column {quoted(name)}"
        # Among numbers, an unlisted code is simply not one of those that are asked for.
        if name in unusable and not (criterion.among and column.is_numeric):
            raise InputError(f"{at} cannot decide which rows to keep. {unusable[name]}")
        absent = ""
        if criterion.among:
            labels = [label_text(label) for label in criterion.among]
            passes, found = _among(column, labels, are_ids=name in identifiers)
            if not found.all():
                absent = f"{at} never holds {_first_absent(labels, found, name in identifiers)}."
                cautions.append(("unmatched_label", absent))
        elif column.is_numeric:
            passes = _within(column, criterion.min, criterion.max)
            if count := np.count_nonzero(rows & _straddles(column, criterion)):
                cautions.append(("undecided_criterion", f"{at} has {count:,} {UNDECIDED}"))
        else:
            raise InputError(
                f'{at} holds text, so "min" and "max" do not apply. List its labels under "in", '
                "or list stray text in the recipe's `missing`."
            )
        steps.append({"column": name, "removed": int(np.count_nonzero(rows & ~passes))})
        if not (rows & passes).any():
            raise InputError(
                f"{absent or at + ' rules out every row.'} None of the {rows.sum():,} rows that "
                "reach this criterion of `keep` meets it, and a missing value never does."
            )
        rows &= passes
    return Eligibility(rows, steps, cautions)


def _within(column: Column, lowest: float | None, highest: float | None) -> Mask:
    """A result "<x" lies just below x, and ">x" just above."""
    values, signs = column.values, MEASURED if column.signs is None else column.signs
    passes: Mask = np.ones(len(values), bool)
    if lowest is not None:
        passes &= (values > lowest) | ((values == lowest) & (signs >= MEASURED))
    if highest is not None:
        passes &= (values < highest) | ((values == highest) & (signs <= MEASURED))
    return passes


def _straddles(column: Column, criterion: Criterion) -> Mask:
    """Which results, as "<5" with a bound of 3, do not show their side. None is below zero."""
    straddles = np.zeros(len(column.values), bool)
    for bound in (criterion.min, criterion.max):
        if bound is not None and column.signs is not None:
            straddles |= (column.signs < MEASURED) & (column.values > bound) & (bound > 0)
            straddles |= (column.signs > MEASURED) & (column.values < bound)
    return straddles


def _among(column: Column, labels: list[str], *, are_ids: bool) -> tuple[Mask, Mask]:
    """Which rows hold one of the labels, and which labels some row holds."""
    if column.is_numeric:
        return _among_numbers(column, labels)
    held = pc.unique(column.cells).drop_null()
    keys, wanted = held, pa.array(labels, TEXT)
    if not are_ids:
        keys = label_keys(pa.array(map(label_text, held.to_pylist()), TEXT))
        wanted = label_keys(wanted)
    passes = pc.is_in(column.cells, value_set=held.filter(pc.is_in(keys, value_set=wanted)))
    return np.asarray(passes), np.asarray(pc.is_in(wanted, value_set=keys))


def _among_numbers(column: Column, labels: list[str]) -> tuple[Mask, Mask]:
    texts = pa.array([TRUTH_VALUES.get(label.lower(), label) for label in labels], TEXT)
    wanted_signs, bare = split_signs(texts)
    numbers = np.array(list(_numbers(bare.to_pylist())))
    wanted_signs = np.zeros(len(labels), np.int8) if wanted_signs is None else wanted_signs
    signs = np.zeros(len(column.values), np.int8) if column.signs is None else column.signs
    passes, found = np.zeros(len(signs), bool), np.zeros(len(labels), bool)
    for sign in np.unique(wanted_signs):
        passes |= (signs == sign) & np.isin(column.values, numbers[wanted_signs == sign])
        found |= (wanted_signs == sign) & np.isin(numbers, column.values[signs == sign])
    return passes, found


def _numbers(texts: Iterable[str]) -> Iterable[float]:
    for text in texts:
        if re.fullmatch("-?[0-9]{1,18}", text):  # exactly, as long codes need
            yield int(text)
        else:
            yield float(text) if re.fullmatch(PLAIN_NUMBER, text) else np.nan


def _first_absent(labels: list[str], found: Mask, are_ids: bool) -> str:
    first, others = int(found.argmin()), np.count_nonzero(~found) - 1
    entry = f'entry {first + 1} of "in"'
    shown = entry if are_ids else quoted_if_harmless(labels[first], entry)
    return f"{shown}, nor {others:,} more of those listed" if others else shown
