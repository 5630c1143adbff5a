"""A wide file, in which the grid is the table: choose its columns, read them, and report."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd
import pyarrow.compute as pc

from analyses.importing.cells.columns import Column, read_columns
from analyses.importing.cells.missing import MissingCodes
from analyses.importing.cells.names import find_columns, is_identifier, unique_names
from analyses.importing.files.grid import TableFile
from analyses.importing.recipe import Code, Recipe
from stats_engine import InputError
from stats_engine.errors import listed, quoted

NOT_KEPT = "It is named like an identifier, so it was left out. List it in the recipe's `retain`."


def build_table(
    file: TableFile, recipe: Recipe
) -> tuple[pd.DataFrame, dict[str, Any], dict[str, str]]:
    """The frame, the report, and the reason why each unusable column is so."""
    grid = file.whole()
    names = unique_names(file.header)
    written = dict(zip(names, file.header, strict=True))
    cells = dict(zip(names, grid.columns, strict=True))
    empty = [name for name in names if not written[name] and not pc.max(cells[name]).as_py()]
    left_out = {"empty": empty, **_withheld(written, recipe)}
    for name in set().union(*left_out.values()):
        del cells[name]
    if not cells:
        raise InputError(
            f"Every column was left out ({listed(names)}). Take one out of the recipe's `drop`, "
            "or list one that is named like an identifier in `retain`."
        )
    codes = _missing_codes(names, recipe)
    columns = read_columns(cells, codes, recipe.read, hints_decimal_comma=file.hints_decimal_comma)
    report = {
        **file.report,
        "rows": len(grid.lines),
        "columns": len(columns),
        "columns_left_out": left_out,
        "renamed": {name: written[name] for name in columns if name != written[name]},
        **_changes(columns),
    }
    unusable = {
        name: f"On line {grid.lines[doubt.row]}, {quoted(cells[name][doubt.row])} {doubt.problem}"
        for name, column in columns.items()
        if (doubt := column.doubt)
    }
    unusable |= dict.fromkeys(left_out["identifiers"], NOT_KEPT)
    return pd.DataFrame({name: column.values for name, column in columns.items()}), report, unusable


def _withheld(written: Mapping[str, str], recipe: Recipe) -> dict[str, list[str]]:
    drop = set(find_columns(recipe.drop, written, key="drop"))
    retain = set(find_columns(recipe.retain, written, key="retain"))
    if both := drop & retain:
        raise InputError(f"The recipe has {listed(sorted(both))} in both `drop` and `retain`.")
    decided = drop | retain
    return {
        "dropped": [name for name in written if name in drop],
        "identifiers": [
            name for name in written if name not in decided and is_identifier(written[name])
        ],
    }


def _missing_codes(names: Collection[str], recipe: Recipe) -> dict[str, MissingCodes]:
    if not isinstance(recipe.missing, dict):
        return dict.fromkeys(names, MissingCodes(recipe.missing))
    own: defaultdict[str, list[Code]] = defaultdict(list)
    found = find_columns(recipe.missing, names, key="missing")
    for name, codes in zip(found, recipe.missing.values(), strict=True):
        own[name] += codes
    return dict.fromkeys(names, MissingCodes()) | {name: MissingCodes(own[name]) for name in own}


def _changes(columns: Mapping[str, Column]) -> dict[str, Any]:
    return {
        "decimal_commas": [name for name, column in columns.items() if column.decimal == ","],
        "missing_cells": {name: c.missing for name, c in columns.items() if c.missing},
        "respelled_cells": {name: c.respelled for name, c in columns.items() if c.respelled},
    }
