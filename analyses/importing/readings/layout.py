"""Where each column of each table goes in the table of readings."""

from dataclasses import dataclass
from typing import NamedTuple

from analyses.importing import limits
from analyses.importing.cells.names import folded
from analyses.importing.readings.names import (
    CASE,
    MODALITY,
    RATING,
    READER,
    ROLES,
    name_from,
    split_names,
)
from analyses.importing.readings.tables import Returned, Tables
from analyses.importing.recipe import Readings


class Block(NamedTuple):
    """One column of ratings."""

    table: Returned
    column: str
    labels: dict[str, str]
    """Its reader and modality, unless a column tells them row by row."""


@dataclass(frozen=True)
class Layout:
    tables: Tables
    blocks: list[Block]
    targets: dict[Returned, dict[str, str]]
    """For each table, the truth's first: the new name of each of its columns."""
    written: dict[str, str]
    """The new columns in order, each with the name by which it is judged to identify people."""
    truth: str | None
    """The new column that holds it."""

    def source(self, table: Returned, name: str) -> str | None:
        """The table's own name for a new column."""
        return next((own for own, new in self.targets[table].items() if new == name), None)


def lay_out(tables: Tables, readings: Readings) -> Layout:
    roles = [role for role in ROLES if role != MODALITY or readings.modality]
    written = {role: role for role in roles}
    targets = {}
    if tables.truth:
        case = tables.truth.need("case", *readings.case)
        targets[tables.truth] = _targets(tables.truth, {case: CASE}, set(roles), "truth", written)
    taken = set(map(folded, written))
    for table in tables.rated:
        targets[table] = _targets(table, _roles(table, readings), taken, "readers", written)
    own = ((table.find(readings.truth), names) for table, names in targets.items())
    truth = next((names[column] for column, names in own if column), None)
    return Layout(tables, _blocks(tables, readings), targets, written, truth)


def _roles(table: Returned, readings: Readings) -> dict[str, str]:
    roles = dict.fromkeys(table.rating_columns(readings), RATING)
    for role, (_, column) in readings.origins.items():
        if column:
            roles[table.need(f"{role}_column", column)] = role
    return roles | {table.need("case", *readings.case): CASE}


def _targets(
    table: Returned, roles: dict[str, str], taken: set[str], whose: str, written: dict[str, str]
) -> dict[str, str]:
    """Its other columns join those of the same name, and are added to `written` if new."""
    known = {folded(name): name for name in written}
    targets = dict(roles)
    for own in (name for name in table.cells if name not in roles):
        name = known.get(folded(own), own)
        while folded(name) in taken or name in targets.values():
            name = f"{name} ({whose})"
        targets[own] = name
        written.setdefault(name, own)
    return targets


def _blocks(tables: Tables, readings: Readings) -> list[Block]:
    columns = [(table, name) for table in tables.rated for name in table.rating_columns(readings)]
    n_rows = sum(len(table.lines) for table, _ in columns)
    limits.refuse_above(limits.MAX_RATING_COLUMNS, len(columns), "columns of ratings")
    limits.refuse_above(limits.MAX_ROWS, n_rows, "readings")
    named = {role: by for role, (by, _) in readings.origins.items() if by and by != "column"}
    labels = [
        {
            role: name_from(by, table.file.name, table.file.sheet, column)
            for role, by in named.items()
        }
        for table, column in columns
    ]
    if READER in named and named[READER] == named.get(MODALITY):
        halves = split_names(dict.fromkeys(each[READER] for each in labels))
        order = (MODALITY, READER) if readings.modality_first else (READER, MODALITY)
        labels = [dict(zip(order, halves[each[READER]], strict=True)) for each in labels]
    return [Block(*column, each) for column, each in zip(columns, labels, strict=True)]
