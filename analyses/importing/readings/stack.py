"""Every column of ratings, one below the other, with what the tables say of each case."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa

from analyses.importing.cells import TEXT, Cells, as_text
from analyses.importing.cells.columns import Column, explain, read_columns, text_column
from analyses.importing.cells.joining import join_cells, join_ids
from analyses.importing.cells.labels import recoded
from analyses.importing.cells.missing import codes_by_column
from analyses.importing.cells.names import find_columns
from analyses.importing.choosing import Choice
from analyses.importing.readings.cases import NO_ID, Cases, Rows, match_cases
from analyses.importing.readings.layout import Block, Layout
from analyses.importing.readings.names import CASE, MODALITY, RATING, READER
from analyses.importing.readings.tables import Returned
from analyses.importing.recipe import Recipe


@dataclass(frozen=True)
class Stack:
    """Each table is read by itself, since each reader's may have its own decimal sign."""

    layout: Layout
    choice: Choice
    recipe: Recipe
    cells: dict[Returned, dict[str, Cells]]
    """Of the columns that are stored, by their own names, after `recode`."""
    n_recoded: Counter[str]

    @classmethod
    def of(cls, layout: Layout, choice: Choice, recipe: Recipe) -> Self:
        names = find_columns(recipe.recode, layout.written, key="recode")
        recode = dict(zip(names, recipe.recode.values(), strict=True))
        cells: dict[Returned, dict[str, Cells]] = {table: {} for table in layout.targets}
        counts = Counter[str]()
        for table, targets in layout.targets.items():
            for own, name in targets.items():
                if name in recode:
                    cells[table][own], count = recoded(table.cells[own], recode[name])
                    counts[name] += count
                elif name in choice.stored:
                    cells[table][own] = table.cells[own]
        blocks = []
        for block in layout.blocks:
            new = {r: recode[r][old] for r, old in block.labels.items() if old in recode.get(r, {})}
            counts.update(dict.fromkeys(new, len(block.table.lines)))
            blocks.append(block._replace(labels=block.labels | new))
        return cls(replace(layout, blocks=blocks), choice, recipe, cells, counts)

    @cached_property
    def cases(self) -> Cases:
        ids = {t: own[self.layout.source(t, CASE) or ""] for t, own in self.cells.items()}
        return match_cases(ids, identify=CASE in self.choice.ids)

    @cached_property
    def case_of_rows(self) -> Rows:
        return np.concatenate([self.cases.of_rows[block.table] for block in self.layout.blocks])

    @cached_property
    def read(self) -> dict[Returned, dict[str, Column]]:
        """Each table's columns by their own names, but for its case ids."""
        codes = codes_by_column(self.layout.written, self.recipe.missing)
        as_written = {*self.choice.as_written, CASE, READER, MODALITY}
        read = {}
        for table, cells in self.cells.items():
            names = self.layout.targets[table]
            values = {own: column for own, column in cells.items() if names[own] not in as_written}
            read[table] = read_columns(
                values,
                {own: codes[names[own]] for own in values},
                self.recipe.read,
                hints_decimal_comma=table.file.hints_decimal_comma,
            ) | {
                own: Column.of_text(as_text(column))
                for own, column in cells.items()
                if names[own] in as_written - {CASE}
            }
        return read

    def column(self, name: str) -> Column:
        if name == CASE:
            rows = self.case_of_rows
            return Column.of_text(self.cases.ids.take(pa.array(rows, mask=rows == NO_ID)))
        truth = self.layout.tables.truth
        if truth and (own := self.layout.source(truth, name)):
            return self._by_case(truth, self.read[truth][own], name)
        parts = [self._part(block, name) for block in self.layout.blocks]
        if name in (READER, MODALITY):
            return text_column(join_ids(parts).cells)
        return self._joined(parts, name)

    def doubt_about(self, name: str) -> str | None:
        """The first that a table's own cells raise, with its place."""
        for table, columns in self.read.items():
            for own, column in columns.items():
                if column.doubt and self.layout.targets[table][own] == name:
                    why = explain(column.doubt, self.cells[table][own])
                    return f"On {table.place(column.doubt.row)}, {why}"
        return None

    def place(self, row: int) -> str:
        for block in self.layout.blocks:
            if row < len(block.table.lines):
                return block.table.place(row)
            row -= len(block.table.lines)
        raise IndexError(row)

    def _part(self, block: Block, name: str) -> Column:
        n_rows = len(block.table.lines)
        if name in block.labels:
            return Column.of_text(pa.repeat(pa.scalar(block.labels[name] or None, TEXT), n_rows))
        own = block.column if name == RATING else self.layout.source(block.table, name)
        return self.read[block.table][own] if own else _blank(n_rows)

    def _by_case(self, truth: Returned, column: Column, name: str) -> Column:
        own = self.cases.of_rows[truth]
        row_of_cases = np.full(len(self.cases.ids) + 1, len(own))
        row_of_cases[own[own != NO_ID]] = np.flatnonzero(own != NO_ID)
        rows = row_of_cases[self.case_of_rows]
        has_gaps = (rows == len(own)).any()
        return (self._joined([column, _blank(1)], name) if has_gaps else column).take(rows)

    def _joined(self, parts: Sequence[Column], name: str) -> Column:
        if name in self.choice.as_written:
            return join_ids(parts)
        return join_cells(parts, self.recipe.read) if parts[1:] else parts[0]


def _blank(n_rows: int) -> Column:
    return Column(np.full(n_rows, np.nan))
