"""Which events count for which row.

Every time is a span. An event is in a window when all of its span is; one that only overlaps is
doubtful.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa

from analyses.importing.cells import Cells
from analyses.importing.cells.clock import HOUR
from analyses.importing.cells.times import EARLIEST, LATEST, Spans
from analyses.importing.events.calendar import Calendar
from analyses.importing.events.rows import Rows
from analyses.importing.recipe import OutputColumn
from analyses.importing.workspace import Database
from stats_engine import InputError
from stats_engine.errors import quoted

TIMED_PICKS = ("first", "last", "nearest", "days_to", "age")


class Fate(IntEnum):
    """What became of an event, best first. One that met several rows is counted by its best."""

    USABLE = 0
    DOUBTFUL = 1
    NO_TIME = 2
    NOT_BEFORE = 3
    OUTSIDE_WINDOW = 4
    UNIT_DISCARDED = 5
    NO_INDEX = 6
    AFTER_AS_OF = 7
    NOT_IN_COHORT = 8


MEET = f"""
    CREATE OR REPLACE TABLE met AS
    SELECT event, row, e.starts, e.ends, rank, converted, CASE
        WHEN e.subject NOT IN (FROM cohort) THEN {Fate.NOT_IN_COHORT}
        WHEN e.starts > $last_moment THEN {Fate.AFTER_AS_OF}
        WHEN e.subject NOT IN (SELECT subject FROM windows) THEN {Fate.NO_INDEX}
        WHEN rank IS NULL THEN {Fate.UNIT_DISCARDED}
        WHEN row IS NULL THEN {Fate.OUTSIDE_WINDOW}
        WHEN e.ends >= diagnosed THEN {Fate.NOT_BEFORE}
        WHEN e.starts = {EARLIEST} AND $needs_time THEN {Fate.NO_TIME}
        WHEN e.starts < opens OR e.ends > closes THEN {Fate.DOUBTFUL}
        ELSE {Fate.USABLE}
    END::TINYINT AS fate
    FROM ({{events}}) e
    LEFT JOIN windows w ON w.subject = e.subject AND e.starts <= closes AND e.ends >= opens
"""  # noqa: S608 - only constants are put in
WITHOUT_VALUES = "SELECT rowid AS event, *, 0 AS rank, false AS converted FROM {table}"
WITH_VALUES = """
    SELECT e.rowid AS event, subject, starts, ends, rank, converted
    FROM {table} e JOIN scale s
    ON e.sign = s.sign AND e.unit = s.unit
        AND e.number IS NOT DISTINCT FROM s.number AND e.text IS NOT DISTINCT FROM s.text
"""
COUNT_FATES = """
    SELECT fate, count(*), count_if(converted)
    FROM (SELECT min(fate) AS fate, bool_or(converted) AS converted FROM met GROUP BY event)
    GROUP BY fate
"""


@dataclass(frozen=True)
class Meeting:
    n_usable: int
    n_converted: int
    dropped: dict[str, int]


def window_of(column: OutputColumn, rows: Rows, calendar: Calendar) -> Spans:
    """Each row's window, with both ends included."""
    opens, closes = np.full(len(rows), EARLIEST), np.full(len(rows), LATEST)
    if rows.index and column.days:
        (first, last), day = column.days, calendar.day_of(rows.index.start)
        opens = opens if first is None else calendar.start_of(day + first)
        closes = closes if last is None else calendar.end_of(day + last)
    elif rows.index and column.hours:
        if n_dates := np.count_nonzero(rows.index.end > rows.index.start):
            raise InputError(
                f"Column {quoted(column.name)} has a window in `hours`, but {n_dates:,} of "
                f"{len(rows):,} index times are dates with no clock time. Use `days`."
            )
        since, until = column.hours
        opens = opens if since is None else rows.index.start + round(since * HOUR)
        closes = closes if until is None else rows.index.start + round(until * HOUR)
    return Spans(opens, closes)


def meet(
    database: Database,
    events: str,
    column: OutputColumn,
    rows: Rows,
    window: Spans,
    *,
    scale: Cells | None,
    diagnosed: Cells | None,
    last_moment: int,
) -> Meeting:
    """Make the table `met`: each event with every row whose window it touches, and its fate."""
    index = rows.index or window
    windows = {
        "row": np.arange(len(rows), dtype=np.int32),
        "subject": rows.subjects,
        "opens": window.start,
        "closes": window.end,
        "index_starts": index.start,
        "index_ends": index.end,
        "diagnosed": pa.nulls(len(rows), pa.int64()) if diagnosed is None else diagnosed,
    }
    database.register("windows", pa.table(windows))
    if scale is not None:
        database.register("scale", scale)
    source = (WITHOUT_VALUES if scale is None else WITH_VALUES).format(table=events)
    database.execute(
        MEET.format(events=source),
        {"last_moment": last_moment, "needs_time": column.pick in TIMED_PICKS},
    )
    fates = {Fate(fate): counts for fate, *counts in database.sql(COUNT_FATES).fetchall()}
    n_usable, n_converted = fates.pop(Fate.USABLE, (0, 0))
    return Meeting(n_usable, n_converted, {fate.name.lower(): n for fate, (n, _) in fates.items()})
