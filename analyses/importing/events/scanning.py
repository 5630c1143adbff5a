"""One pass over a table, which hands each collection the events that it chooses."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pyarrow.compute as pc

from analyses.importing.cells import TEXT, Cells
from analyses.importing.cells.missing import MissingCodes
from analyses.importing.cells.times import Spans, TimeReader, UnreadableTime
from analyses.importing.events.collecting import Collection
from analyses.importing.events.matching import CodeBook, Positions
from analyses.importing.exports.long import without_midnight
from analyses.importing.exports.model import Events, EventTable
from analyses.importing.recipe import Recipe
from stats_engine import InputError
from stats_engine.errors import quoted

DECIMAL_COMMA = r"^\D{0,3}[0-9]+,([0-9]{1,2}|[0-9]{4,})$"


class TimeColumn:
    """Reads the times of chosen events."""

    def __init__(
        self, table: EventTable, recipe: Recipe, missing: Mapping[str, MissingCodes]
    ) -> None:
        is_by_column = isinstance(recipe.missing, dict)  # a list is for values alone
        self._table = table
        self._missing = missing[table.time_column or ""] if is_by_column else MissingCodes()
        self._reader = TimeReader(
            recipe.read.date_format,
            recipe.timezone,
            lambda: (self._missing.clear(events.time) for events in table.events(())),
        )
        self._has_midnights = False
        self._may_be_dates = table.may_pad_dates

    @property
    def has_only_midnights(self) -> bool:
        return self._may_be_dates and self._has_midnights

    def spans(self, events: Events, rows: Positions) -> Spans:
        times = self._missing.clear(events.time.take(rows))
        if self._may_be_dates:
            clocks = pc.unique(times.filter(pc.match_substring(times, ":")))
            self._has_midnights |= len(clocks) > 0
            self._may_be_dates = not pc.equal(without_midnight(clocks), clocks).true_count
        try:
            return self._reader.spans(times)
        except UnreadableTime as error:
            place, column = events.place(int(rows[error.row])), quoted(self._table.time_column)
            raise InputError(f"{place}: The time in {column} {error.problem}") from None


def scan(
    table: EventTable,
    collections: Sequence[Collection],
    times: TimeColumn,
    on_subjects: Callable[[Cells], None] | None,
) -> None:
    """Fill the collections. `on_subjects` sees every event's subject, chosen or not."""
    values = {name for each in collections for name in each.value_columns}
    with_commas: set[str] = set()
    for events in table.events(set().union(*(each.source_columns for each in collections))):
        if on_subjects:
            on_subjects(events.subject)
        with_commas |= {name for name in values - with_commas if _has_commas(events.cells[name])}
        _hand_out(events, CodeBook(events, table), collections, times)
    for collection in collections:
        collection.hints_decimal_comma |= not with_commas.isdisjoint(collection.value_columns)


def _hand_out(
    events: Events, book: CodeBook, collections: Sequence[Collection], times: TimeColumn
) -> None:
    """A time is read once however many choose its event, and not at all if none does."""
    choices = [each.matcher.choose(events, book) for each in collections]
    is_wanted = np.zeros(len(events.subject), dtype=bool)
    for rows in choices:
        is_wanted[rows] = True
    if not is_wanted.any():
        return
    spans, places = times.spans(events, np.flatnonzero(is_wanted)), is_wanted.cumsum() - 1
    for collection, rows in zip(collections, choices, strict=True):
        if len(rows):
            collection.add(events, rows, Spans(spans.start[places[rows]], spans.end[places[rows]]))


def _has_commas(cells: Cells) -> bool:
    """Decimal commas among other tests' results show that a chosen 1.250 may mean 1250."""
    if cells.type != TEXT:
        return False
    with_commas = cells.filter(pc.match_substring(cells, ","))
    return bool(pc.match_substring_regex(with_commas, DECIMAL_COMMA).true_count)
