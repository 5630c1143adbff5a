"""The steps from an export to its table: collect events, make the rows, fill each column."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from analyses.importing.cells.columns import Column
from analyses.importing.cells.missing import MissingCodes, codes_by_column
from analyses.importing.cells.times import LATEST
from analyses.importing.events import cautions
from analyses.importing.events.calendar import Calendar, day_number
from analyses.importing.events.collecting import TYPED_VALUE, Collection
from analyses.importing.events.picks import Picked, pick_occurrence, pick_value
from analyses.importing.events.rows import Cohort, Rows
from analyses.importing.events.scanning import TimeColumn, scan
from analyses.importing.events.values import read_scale
from analyses.importing.events.windows import meet, window_of
from analyses.importing.exports.model import EventTable, Export
from analyses.importing.finishing import finish
from analyses.importing.recipe import OutputColumn, Recipe
from analyses.importing.table import Table
from analyses.importing.workspace import Database
from stats_engine import InputError
from stats_engine.errors import listed
from stats_engine.results import Caution


def build_cohort(export: Export, recipe: Recipe, database: Database, key: bytes) -> Table:
    cohort, calendar = Cohort(database), Calendar(recipe.timezone)
    collections, warnings = _collect(export, recipe, database, cohort)
    index_events = collections.pop(0) if len(collections) > len(recipe.columns) else None
    last_moment = _last_moment(recipe, calendar)
    rows = cohort.rows(recipe, index_events, calendar, last_moment)

    filler = Filler(database, recipe, rows, calendar, last_moment)
    events_of = dict(zip((each.name for each in recipe.columns), collections, strict=True))
    for column in recipe.columns_in_order():
        filler.fill(column, events_of[column.name])

    labels = rows.labels(calendar, key)
    columns = {name: Column.of_text(cells) for name, cells in labels.items()}
    columns |= {name: filler.picked[name].column for name in events_of}
    report = {
        "format": recipe.format,
        **export.report(),
        **rows.report,
        "events": {name: filler.counts[name] for name in events_of},
        "warnings": [each.model_dump() for each in [*warnings, *cautions.check_design(recipe)]],
    }
    return finish(columns, recipe.keep, report=report, unusable=filler.unusable, subject="subject")


@dataclass
class Filler:
    database: Database
    recipe: Recipe
    rows: Rows
    calendar: Calendar
    last_moment: int
    picked: dict[str, Picked] = field(default_factory=dict)
    counts: dict[str, dict[str, Any]] = field(default_factory=dict)
    unusable: dict[str, str] = field(default_factory=dict)

    def fill(self, column: OutputColumn, events: Collection) -> None:
        database, rows = self.database, self.rows
        window = window_of(column, rows, self.calendar)
        scale = (
            read_scale(database, events, column, self.recipe.read) if column.reads_values else None
        )
        meeting = meet(
            database,
            events.name,
            column,
            rows,
            window,
            scale=scale.lookup if scale else None,
            diagnosed=self.picked[column.before].earliest if column.before else None,
            last_moment=self.last_moment,
        )
        counts = events.matcher.counts(meeting.dropped) | {"usable": meeting.n_usable}
        if scale:
            picked = pick_value(database, column, scale, len(rows))
            counts["converted"] = meeting.n_converted
            if scale.doubt:
                self.unusable[column.name] = scale.doubt
        else:
            picked = pick_occurrence(
                database, column, rows.index, window, self.calendar, self.last_moment
            )
        self.picked[column.name], self.counts[column.name] = picked, counts | picked.counts
        database.execute(f"DROP TABLE {events.name}")


def _collect(
    export: Export, recipe: Recipe, database: Database, cohort: Cohort
) -> tuple[list[Collection], list[Caution]]:
    """One for each of the recipe's selections, and what is amiss with them."""
    cohort_table = export.table(_cohort_table(export, recipe))
    chosen = [export.table(selection.table or "") for selection in recipe.selections]
    tables = {table.name: table for table in (cohort_table, *chosen)}
    missing = _missing_codes(list(tables.values()), recipe)
    collections = []
    for number, (selection, table) in enumerate(zip(recipe.selections, chosen, strict=True)):
        cautions.refuse_missing_roles(selection, table, recipe)
        collections.append(Collection(database, number, selection, table, missing))
    warnings: list[Caution] = []
    for name, table in tables.items():
        own = [each for each in collections if each.table.name == name]
        times = TimeColumn(table, recipe, missing)
        scan(table, own, times, cohort.add if name == cohort_table.name else None)
        if times.has_only_midnights:
            warnings.append(cautions.only_midnights(table))
    for selection, events in zip(recipe.selections, collections, strict=True):
        warnings += cautions.check_matches(selection, events.table, events.matcher)
        warnings += cautions.check_columns(selection, events)
    for name, table in tables.items():
        if name != cohort_table.name:
            own = [each for each in collections if each.table.name == name]
            warnings += cautions.check_subjects(table, cohort.overlap(own))
    return collections, warnings


def _cohort_table(export: Export, recipe: Recipe) -> str:
    if name := recipe.subjects or export.cohort_table:
        return name
    raise InputError(
        f"Say whose subjects are the cohort: set `subjects` to one of {listed(export.table_names)}."
    )


def _missing_codes(tables: list[EventTable], recipe: Recipe) -> dict[str, MissingCodes]:
    """A column is known by its name in any table, in whichever letter case that table has it."""
    names = {name: None for table in tables for name in table.columns}
    if any(table.has_typed_values for table in tables):
        names[TYPED_VALUE] = None
    return defaultdict(MissingCodes, codes_by_column(names, recipe.missing))


def _last_moment(recipe: Recipe, calendar: Calendar) -> int:
    return int(calendar.end_of(day_number(recipe.as_of))[0]) if recipe.as_of else LATEST
