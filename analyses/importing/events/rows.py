"""The table's rows: who is in the cohort, and when each row's clock starts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing.cells import TEXT, Cells
from analyses.importing.cells.clock import DAY
from analyses.importing.cells.times import Spans
from analyses.importing.events.calendar import Calendar, day_number
from analyses.importing.events.collecting import Collection
from analyses.importing.events.matching import in_words
from analyses.importing.identifiers import pseudonyms
from analyses.importing.limits import MAX_CELLS, MAX_ROWS, refuse_above
from analyses.importing.recipe import Index, Recipe
from analyses.importing.workspace import Database
from stats_engine import InputError

LONGEST_INDEX = 2 * DAY  # above any day, with its change of clocks, and below any month

JUDGE_INDEX_EVENTS = """
    CREATE TABLE index_events AS
    SELECT subject, starts, ends, CASE
        WHEN subject NOT IN (FROM cohort) THEN 'not_in_cohort'
        WHEN starts > $last_moment THEN 'after_as_of'
        WHEN ends > starts + $longest THEN 'no_exact_day'
    END AS dropped
    FROM {events}
"""
# Of a date and a clock time that start together, the clock time says more.
PICK_INDEX = {
    "first": "SELECT DISTINCT ON (subject) * FROM candidates ORDER BY subject, starts, ends",
    "last": "SELECT DISTINCT ON (subject) * FROM candidates ORDER BY subject, starts DESC, ends",
    "each": "SELECT DISTINCT * FROM candidates ORDER BY subject, starts, ends",
}

# Numbers lose their zeros in spreadsheets, gain ".0" in pandas, and become 1e+05 in R.
OVERLAP = """
    WITH own AS (SELECT DISTINCT subject FROM seen),
    strangers AS (FROM own ANTI JOIN cohort USING (subject))
    SELECT (SELECT count(*) FROM own), count(*),
        count(*) FILTER (loosely(subject) IN (SELECT loosely(subject) FROM cohort))
    FROM strangers
"""
LOOSELY = """
    CREATE MACRO loosely(id) AS coalesce(try_cast(id AS DECIMAL(38, 6))::VARCHAR, lower(id))
"""


class Overlap(NamedTuple):
    """Counts of the ids of some events."""

    n_ids: int
    n_outside: int
    """Those that are not in the cohort."""
    n_similar: int
    """Those outside it that would be in it but for their spelling."""


@dataclass(frozen=True)
class Rows:
    """Sorted by source id and index time, so that the order of the files plays no part."""

    subjects: Cells
    index: Spans | None
    report: dict[str, Any]

    def __len__(self) -> int:
        return len(self.subjects)

    def labels(self, calendar: Calendar, key: bytes) -> dict[str, Cells]:
        """The columns that name each row without identifying it."""
        labels = {"subject": pseudonyms(self.subjects, key)}
        if self.index is not None:
            text = self.subjects.type
            times = (pa.array(ends).cast(text) for ends in self.index)
            encounters = pc.binary_join_element_wise(self.subjects, *times, pa.scalar("\0", text))
            days = calendar.day_of(self.index.start).astype("datetime64[D]")
            months, of_rows = np.unique(days.astype("datetime64[M]"), return_inverse=True)
            labels["encounter"] = pseudonyms(encounters, key)
            labels["index_month"] = pa.array(months.astype(str), text).take(of_rows)
        return labels


class Cohort:
    """The distinct subjects of one table."""

    def __init__(self, database: Database) -> None:
        self._database = database
        database.execute("CREATE TABLE listed (subject VARCHAR)")
        database.execute("CREATE VIEW cohort AS SELECT DISTINCT subject FROM listed")
        database.execute(LOOSELY)

    def add(self, subjects: Cells) -> None:
        distinct = pa.table({"subject": pc.unique(subjects).drop_null()})
        self._database.from_arrow(distinct).insert_into("listed")

    def overlap(self, collections: Sequence[Collection]) -> Overlap:
        self._database.execute("CREATE OR REPLACE TABLE seen (subject VARCHAR)")
        for events in collections:
            self._database.table(events.name).select("subject").distinct().insert_into("seen")
        return Overlap(*self._database.sql(OVERLAP).fetchall()[0])

    def rows(
        self, recipe: Recipe, index_events: Collection | None, calendar: Calendar, last_moment: int
    ) -> Rows:
        ((n_subjects,),) = self._database.sql("SELECT count(*) FROM cohort").fetchall()
        if not n_subjects:
            raise InputError("The cohort is empty: its table has no subject. Check `subjects`.")
        report: dict[str, Any] = {"subjects": {"found": n_subjects, "without_index": 0}}
        if recipe.index and index_events:
            query, report["index"] = self._index_query(recipe.index, index_events, last_moment)
        else:
            query = "FROM cohort ORDER BY subject"
        ((n_rows, n_kept),) = self._database.sql(
            f"SELECT count(*), count(DISTINCT subject) FROM ({query})"  # noqa: S608
        ).fetchall()
        refuse_above(MAX_ROWS, n_rows, "rows")
        refuse_above(MAX_CELLS, n_rows * len(recipe.columns), "cells")
        if not n_rows:
            raise InputError(f"No subject has an index event: {in_words(report['index'])}.")
        report["subjects"]["without_index"] = n_subjects - n_kept
        found = self._database.sql(query).to_arrow_table().combine_chunks()
        subjects = found["subject"].chunk(0).cast(TEXT)
        if index_events:
            index = Spans(found["starts"].to_numpy(), found["ends"].to_numpy())
            return Rows(subjects, index, report)
        return Rows(subjects, _on_one_date(recipe, n_rows, calendar), report)

    def _index_query(
        self, index: Index, events: Collection, last_moment: int
    ) -> tuple[str, dict[str, Any]]:
        self._database.execute(
            JUDGE_INDEX_EVENTS.format(events=events.name),
            {"last_moment": last_moment, "longest": LONGEST_INDEX},
        )
        self._database.execute(
            "CREATE VIEW candidates AS "
            "SELECT subject, starts, ends FROM index_events WHERE dropped IS NULL"
        )
        dropped = self._database.sql(
            "SELECT dropped, count(*) FROM index_events WHERE dropped NOTNULL GROUP BY ALL"
        ).fetchall()
        return PICK_INDEX[index.pick], events.matcher.counts(dict(dropped))


def _on_one_date(recipe: Recipe, n_rows: int, calendar: Calendar) -> Spans | None:
    if not (recipe.index and recipe.index.date):
        return None
    if recipe.as_of and recipe.as_of < recipe.index.date:
        raise InputError("The index date is after `as_of`, so no row would be left.")
    days = day_number(recipe.index.date).repeat(n_rows)
    return Spans(calendar.start_of(days), calendar.end_of(days))
