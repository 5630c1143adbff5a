"""Further rows for a table, as if they had been in its file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from analyses.importing import limits
from analyses.importing.cells.columns import Column, explain
from analyses.importing.cells.detection import without_stand_ins
from analyses.importing.cells.joining import join_cells, join_ids, join_results
from analyses.importing.cells.names import folded
from analyses.importing.finishing import (
    assemble,
    limits_of,
    set_aside_unranked,
    stored_values,
    warned,
)
from analyses.importing.limits import refuse_above
from analyses.importing.recipe import ReadOptions
from analyses.importing.subjects import Conflict, find_recurrences, warn_of_repeats
from analyses.importing.table import Table
from analyses.importing.traits import Traits
from stats_engine import InputError
from stats_engine.errors import listed, quoted


def append(earlier: Table, added: Table) -> Table:
    """The rows of both, under the earlier table's names. Their pseudonyms must share a key."""
    added = _renamed(added, _matching_names(list(earlier.frame.columns), list(added.frame.columns)))
    rows = len(earlier.frame) + len(added.frame)
    refuse_above(limits.MAX_ROWS, rows, "rows")
    refuse_above(limits.MAX_CELLS, rows * earlier.frame.shape[1], "cells")
    traits = _joint_traits(earlier.traits, added.traits)
    old, new = _columns(earlier), _columns(added)
    columns = {name: _joined(name, [old[name], new[name]], traits) for name in old}
    commas = tuple(name for name, column in columns.items() if column.decimal == ",")
    unusable = _unusable(columns, traits)
    traits = traits.model_copy(update={"unusable": unusable, "decimal_commas": commas})
    if traits.recurring_rows != "replace":
        columns, traits = set_aside_unranked(columns, traits)

    kept, report = _choose_rows(columns, len(earlier.frame), traits, added.report)
    table = assemble({name: column.take(kept) for name, column in columns.items()}, report, traits)
    is_expected = traits.recurring_rows == "keep" or earlier.traits.repeats or added.traits.repeats
    return table if is_expected else warn_of_repeats(table)


def _matching_names(earlier: list[str], added: list[str]) -> dict[str, str]:
    """The earlier name of each added column: the same, or else the same but for letter case."""
    names = {name: name for name in {*earlier} & {*added}}
    unmatched = {folded(name): name for name in earlier if name not in names}
    for name in added:
        if name not in names and folded(name) in unmatched:
            names[name] = unmatched.pop(folded(name))
    matched = set(names.values())
    lacking = [name for name in earlier if name not in matched]
    extra = [name for name in added if name not in names]
    faults = [f"lack the columns {listed(lacking)}"] if lacking else []
    faults += [f"have the further columns {listed(extra)}"] if extra else []
    if faults:
        raise InputError(
            f"The added rows {' and '.join(faults)}. Give them the columns of the earlier version "
            "(see the recipe's `drop` and `retain`), or upload them as a dataset of their own."
        )
    return names


def _renamed(table: Table, names: Mapping[str, str]) -> Table:
    was = table.traits
    changes = {
        "subject": was.subject and names[was.subject],
        "encounter": was.encounter and names[was.encounter],
        "unusable": {names.get(name, name): why for name, why in was.unusable.items()},
        "limits": {names[name]: found for name, found in was.limits.items()},
        "pseudonyms": tuple(names[name] for name in was.pseudonyms),
        "retained": tuple(names[name] for name in was.retained),
        "decimal_commas": tuple(names[name] for name in was.decimal_commas),
    }
    return Table(table.frame.rename(columns=names), table.report, was.model_copy(update=changes))


def _joint_traits(earlier: Traits, added: Traits) -> Traits:
    """What the newer recipe says, and the earlier one where the newer is silent."""
    if plain := [name for name in added.pseudonyms if name not in earlier.pseudonyms]:
        raise InputError(
            f"The earlier version stores the ids in {listed(plain)} as they are, and the added "
            "rows would hold pseudonyms. List them in the recipe's `retain`, or upload all rows "
            "as one new version."
        )
    if hidden := [name for name in earlier.pseudonyms if name not in added.pseudonyms]:
        raise InputError(
            f"The earlier version holds pseudonyms in {listed(hidden)}, and the added rows would "
            "not. Give them its `subject`, `encounter` and `retain`, or upload all rows as one new "
            "version."
        )
    if earlier.recurring_rows and added.recurring_rows and earlier.subject != added.subject:
        raise InputError(
            f"The `subject` of the earlier version is {quoted(earlier.subject)}, but that of the "
            f"added rows is {quoted(added.subject)}. Use the same for both."
        )
    if earlier.encounter and added.encounter and earlier.encounter != added.encounter:
        raise InputError(
            f"The `encounter` of the earlier version is {quoted(earlier.encounter)}, but that of "
            f"the added rows is {quoted(added.encounter)}. Use the same for both."
        )
    speaks = added.recurring_rows or (not earlier.recurring_rows and not earlier.repeats)
    changes = {
        "unusable": added.unusable | earlier.unusable,
        "retained": tuple(dict.fromkeys(earlier.retained + added.retained)),
        "encounter": added.encounter or earlier.encounter,
        "decimal": added.decimal or earlier.decimal,
        "real": tuple(sorted({*earlier.real, *added.real})),
    }
    return (added if speaks else earlier).model_copy(update=changes)


def _columns(table: Table) -> dict[str, Column]:
    """As they were before they were stored, as far as the table shows it."""
    columns, commas = {}, set(table.traits.decimal_commas)
    for label, series in table.frame.items():
        name = str(label)
        if series.dtype.kind not in "if":
            column = Column(series.astype("str").array)
        elif found := table.traits.limits.get(name):
            column = Column(*without_stand_ins(series.to_numpy(), found))
        else:
            column = Column(series.to_numpy())
        columns[name] = replace(column, decimal=",") if name in commas else column
    return columns


def _joined(name: str, parts: list[Column], traits: Traits) -> Column:
    if name in (*traits.identifiers, traits.subject):
        return join_ids(parts)
    if traits.recurring_rows == "replace":
        return join_results(parts)
    return join_cells(parts, ReadOptions(decimal=traits.decimal, real=traits.real))


def _unusable(columns: Mapping[str, Column], traits: Traits) -> dict[str, str]:
    """A doubt about events stands, since they are gone. One about cells is judged again."""
    found = {
        name: f"With the added rows, {explain(column.doubt, column.cells)}"
        for name, column in columns.items()
        if column.doubt
    }
    is_final = traits.recurring_rows == "replace"
    return found | {
        name: reason
        for name, reason in traits.unusable.items()
        if is_final or name in found or name not in columns
    }


def _choose_rows(
    columns: Mapping[str, Column], earlier: int, traits: Traits, report: dict[str, Any]
) -> tuple[Any, dict[str, Any]]:
    """The rows of the new version, in order, and the report with what became of the added ones."""
    kept = np.arange(len(next(iter(columns.values())).values))
    replaced = already_there = 0
    if traits.subject:
        # Compared as stored: the earlier rows no longer show what lay beyond a limit.
        stored = {n: Column(stored_values(c, limits_of(n, c))) for n, c in columns.items()}
        if key := traits.row_key:
            rows, firsts, differ, conflict = find_recurrences(stored, key)
            if conflict and traits.recurring_rows == "merge" and not traits.encounter:
                raise _contradiction(conflict, earlier, key)
            # Earlier appends without a key may have left several rows of one id. The last counts.
            is_last = ~pd.Index(firsts).duplicated(keep="last")
            kept[firsts[differ & is_last]] = rows[differ & is_last]
            kept = np.delete(kept, rows)
            replaced = int((differ & (rows >= earlier)).sum())
            already_there = int((~differ & (rows >= earlier)).sum())
        else:
            report = warned(report, "copied_rows", *_copies(stored, earlier))
    added = int(np.count_nonzero(kept >= earlier)) - replaced
    counts = {"added": added, "replaced": replaced, "already_there": already_there}
    return kept, report | {"appended": counts}


def _contradiction(conflict: Conflict, earlier: int, subject: str) -> InputError:
    first, second = (
        f"added row {row - earlier + 1}" if row >= earlier else f"earlier row {row + 1}"
        for row in (conflict.first, conflict.second)
    )
    return InputError(
        f"The {first} and the {second} have the same id in column {quoted(subject)} but differ in "
        f"{quoted(conflict.column)}. If later rows correct earlier ones, name that column as the "
        "recipe's `encounter` too. Or upload the corrected table as a whole or, if a subject may "
        "have several rows, set the recipe's `repeats` to true."
    )


def _copies(columns: Mapping[str, Column], earlier: int) -> list[str]:
    frame = pd.DataFrame({name: column.values for name, column in columns.items()})
    hashes = pd.util.hash_pandas_object(frame, index=False)
    count = hashes[earlier:].isin(hashes[:earlier]).sum()
    message = (
        f"{count:,} added rows equal earlier ones, id included, and were added all the same. "
        "Rows merge only where the recipe has an `encounter`, or a `subject` and no `repeats`."
    )
    return [message] if count else []
