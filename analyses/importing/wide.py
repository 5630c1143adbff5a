"""A wide file, in which the grid is the table: choose its columns, read them, and report."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from analyses.importing.cells import Cells, as_text
from analyses.importing.cells.columns import Column, explain, read_columns
from analyses.importing.cells.labels import recoded
from analyses.importing.cells.missing import codes_by_column
from analyses.importing.cells.names import find_columns, folded, unique_names
from analyses.importing.files.errors import naming
from analyses.importing.files.grid import Lines, TableFile
from analyses.importing.finishing import (
    assemble,
    count_repeats,
    keep_eligible,
    only_rows,
    set_aside_unranked,
    warned,
)
from analyses.importing.identifiers import is_direct_identifier, is_record_number, pseudonyms
from analyses.importing.recipe import Recipe
from analyses.importing.subjects import find_recurrences, warn_of_repeats
from analyses.importing.table import Table
from analyses.importing.traits import Traits
from stats_engine import InputError
from stats_engine.errors import listed, quoted

NOT_KEPT = "It is named like an identifier, so it was left out. List it in the recipe's `retain`."


@dataclass(frozen=True)
class Choice:
    """What becomes of each of a file's columns."""

    written: dict[str, str]
    """Each column's name in the file, by its name in the table."""
    stored: list[str]
    left_out: dict[str, list[str]]
    subject: str | None
    encounter: str | None
    ids: list[str]
    """Those two columns, and record numbers."""
    pseudonyms: list[str]
    retained: list[str]


def build_wide(file: TableFile, recipe: Recipe, key: bytes) -> Table:
    grid = file.whole(_as_written(file.header, recipe))
    with naming(file.name):
        everything = dict(zip(unique_names(file.header), grid.columns, strict=True))
        choice = _choose(everything, file.header, recipe)
        replaced, counts = _recode(everything, recipe)
        cells = {name: replaced.get(name, everything[name]) for name in choice.stored}
        columns = _read(cells, choice, recipe, file.hints_decimal_comma)
        unusable = {
            name: f"{file.name}: On {file.unit} {grid.lines[doubt.row]}, "
            f"{explain(doubt, cells[name])}"
            for name, column in columns.items()
            if (doubt := column.doubt)
        }
        traits = _traits(columns, choice, recipe, unusable)
        report = _report(file, columns, choice) | {"recoded_cells": counts}
        columns, report = _one_row_each(columns, choice, recipe, file, grid.lines, report)
        columns, report = keep_eligible(columns, recipe.keep, report, traits)
        columns, traits = set_aside_unranked(columns, traits)
        for name in choice.pseudonyms:
            columns[name] = Column.of_text(pseudonyms(columns[name].cells, key))
        table = assemble(columns, report, traits)
    return table if choice.subject else warn_of_repeats(table)


def _as_written(header: list[str], recipe: Recipe) -> list[int]:
    """The positions of the columns whose exact text counts."""
    named = {
        folded(name) for name in [*recipe.recode, recipe.subject or "", recipe.encounter or ""]
    }
    names = enumerate(unique_names(header))
    return [index for index, name in names if folded(name) in named or is_record_number(name)]


def _choose(cells: Mapping[str, Cells], header: list[str], recipe: Recipe) -> Choice:
    written = dict(zip(cells, header, strict=True))
    drop = set(find_columns(recipe.drop, cells, key="drop"))
    retain = set(find_columns(recipe.retain, cells, key="retain"))
    subject, encounter = (
        find_columns([name], cells, key=key)[0] if name else None
        for key, name in (("subject", recipe.subject), ("encounter", recipe.encounter))
    )
    for other, names in (("retain", retain), ("subject", {subject}), ("encounter", {encounter})):
        if both := drop & names:
            raise InputError(f"The recipe has {listed(sorted(both))} in both `drop` and `{other}`.")
    if recipe.repeats and not subject:
        raise InputError("The recipe's `repeats` needs `subject`, the column of the ids.")
    wanted = [name for name in cells if name not in drop]
    ids = [
        name for name in wanted if name in (subject, encounter) or is_record_number(written[name])
    ]
    direct = [name for name in wanted if name not in ids and is_direct_identifier(written[name])]
    left_out = {
        "empty": [n for n in cells if not written[n] and n != subject and _is_blank(cells[n])],
        "dropped": [name for name in cells if name in drop],
        "identifiers": [name for name in direct if name not in retain],
    }
    absent = set[str]().union(*left_out.values())
    stored = [name for name in cells if name not in absent]
    if not stored:
        raise InputError(
            f"Every column was left out ({listed(cells)}). Take one out of the recipe's `drop`, "
            "or list one that is named like an identifier in `retain`."
        )
    hidden = [name for name in ids if name not in retain]
    retained = [name for name in ids + direct if name in retain]
    return Choice(written, stored, left_out, subject, encounter, ids, hidden, retained)


def _is_blank(cells: Cells) -> bool:
    return bool(as_text(cells).null_count == len(cells))


def _recode(cells: Mapping[str, Cells], recipe: Recipe) -> tuple[dict[str, Cells], dict[str, int]]:
    """The columns that `recode` names, and how many cells of each it replaced."""
    names = find_columns(recipe.recode, cells, key="recode")
    results = {
        name: recoded(cells[name], replacements)
        for name, replacements in zip(names, recipe.recode.values(), strict=True)
    }
    return {name: r[0] for name, r in results.items()}, {name: r[1] for name, r in results.items()}


def _read(
    cells: Mapping[str, Cells], choice: Choice, recipe: Recipe, hints_decimal_comma: bool
) -> dict[str, Column]:
    ids = {*choice.ids} & {choice.subject, choice.encounter, *choice.pseudonyms}
    columns = read_columns(
        {name: column for name, column in cells.items() if name not in ids},
        codes_by_column(choice.written, recipe.missing),
        recipe.read,
        hints_decimal_comma=hints_decimal_comma,
    )
    columns |= {name: replace(columns[name], doubt=None) for name in {*choice.retained} - ids}
    columns |= {name: Column.of_text(as_text(cells[name])) for name in ids}
    return {name: columns[name] for name in cells}


def _traits(
    columns: Mapping[str, Column], choice: Choice, recipe: Recipe, unusable: dict[str, str]
) -> Traits:
    # Of a person's number and a visit's, the person's repeats more.
    likeliest = max(choice.ids, key=lambda name: count_repeats(columns[name].cells), default=None)
    return Traits(
        unusable=unusable | dict.fromkeys(choice.left_out["identifiers"], NOT_KEPT),
        subject=choice.subject or likeliest,
        pseudonyms=tuple(choice.pseudonyms),
        retained=tuple(choice.retained),
        recurring_rows=("keep" if recipe.repeats else "merge") if choice.subject else None,
        encounter=choice.encounter,
        decimal=recipe.read.decimal,
        decimal_commas=tuple(name for name, column in columns.items() if column.decimal == ","),
        real=recipe.read.real,
    )


def _report(file: TableFile, columns: Mapping[str, Column], choice: Choice) -> dict[str, Any]:
    report = {
        "file": file.name,
        **file.report,
        "columns_left_out": choice.left_out,
        "pseudonymised": choice.pseudonyms,
        "retained": choice.retained,
        "renamed": {name: choice.written[name] for name in columns if name != choice.written[name]},
        "decimal_commas": [name for name, column in columns.items() if column.decimal == ","],
        "respelled_cells": {name: c.respelled for name, c in columns.items() if c.respelled},
    }
    merged = [
        f"Column {quoted(name)} has cells such as 1.1 and 1.10, which were read as one number. "
        "If they are different codes, give them names in the recipe's `recode`."
        for name, column in columns.items()
        if column.respelled and column.is_numeric
    ]
    return warned(report, "merged_codes", *merged)


def _one_row_each(
    columns: dict[str, Column],
    choice: Choice,
    recipe: Recipe,
    file: TableFile,
    lines: Lines,
    report: dict[str, Any],
) -> tuple[dict[str, Column], dict[str, Any]]:
    """Without the rows that have no subject and, unless subjects may repeat, without copies."""
    subject, copies = choice.subject, _copied_encounters(columns, choice.encounter, file, lines)
    if subject is None:
        if len(copies):
            n_rows = len(next(iter(columns.values())).values)
            columns = only_rows(columns, ~np.isin(np.arange(n_rows), copies))
        return columns, report | {"rows_without_subject": 0, "rows_merged": len(copies)}
    kept = ~columns[subject].values.isna()
    nameless = int(np.count_nonzero(~kept))
    if not kept.any():
        raise InputError(f"Column {quoted(subject)}, the recipe's `subject`, is empty.")
    if nameless:
        message = (
            f"{nameless:,} rows have no id in column {quoted(subject)} and were left out. "
            f"The first is on {file.unit} {lines[kept.argmin()]}."
        )
        report = warned(report, "rows_without_subject", message)
    kept[copies] = False
    if not recipe.repeats:
        copies, _, _, conflict = find_recurrences(columns, subject)
        if conflict:
            raise InputError(
                f"The rows on {file.unit}s {lines[conflict.first]} and {lines[conflict.second]} "
                f"have the same id in column {quoted(subject)} but differ in "
                f"{quoted(conflict.column)}. Correct them or, if a subject may have several rows "
                "(eyes, lesions, readers), set the recipe's `repeats` to true."
            )
        kept[copies] = False
    merged = int(np.count_nonzero(~kept)) - nameless
    counts = {"rows_without_subject": nameless, "rows_merged": merged}
    return only_rows(columns, kept), report | counts


def _copied_encounters(
    columns: Mapping[str, Column], encounter: str | None, file: TableFile, lines: Lines
) -> NDArray[np.intp]:
    """A row without an id is refused, since the next export would bring it a second time."""
    if encounter is None:
        return np.empty(0, np.intp)
    if (nameless := columns[encounter].values.isna()).any():
        raise InputError(
            f"Column {quoted(encounter)}, the recipe's `encounter`, is empty on {file.unit} "
            f"{lines[nameless.argmax()]}. Give every row an id."
        )
    copies, _, _, conflict = find_recurrences(columns, encounter)
    if conflict:
        raise InputError(
            f"The rows on {file.unit}s {lines[conflict.first]} and {lines[conflict.second]} have "
            f"the same id in column {quoted(encounter)}, the recipe's `encounter`, but differ in "
            f"{quoted(conflict.column)}. Keep the one that is right."
        )
    return copies
