"""From the events that each row met to its one cell."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from analyses.importing.cells import Cells
from analyses.importing.cells.clock import DAY
from analyses.importing.cells.columns import Column
from analyses.importing.cells.times import LATEST, Spans
from analyses.importing.events.calendar import Calendar
from analyses.importing.events.values import Scale
from analyses.importing.events.windows import Fate
from analyses.importing.recipe import OutputColumn
from analyses.importing.workspace import Database
from stats_engine import InputError
from stats_engine.errors import quoted

OLDEST_AGE = 90  # the few who are older could be identified by it

# Between two dates the distance is whole days, or a change of clocks would settle a draw.
DISTANCE = f"""
    CASE WHEN ends > starts AND index_ends > index_starts
    THEN round(abs(starts - index_starts) / {DAY})::BIGINT * {DAY}
    ELSE abs(starts - index_starts) END
"""
PICKED_TIME = {
    "first": "min(starts)",
    "last": "max(starts)",
    "nearest": f"min(({DISTANCE}, starts))[2]",
}
EXTREMES_AT_PICKED_TIME = f"""
    SELECT row, min(rank) AS lowest, max(rank) AS highest
    FROM met SEMI JOIN (
        SELECT row, {{time}} AS starts
        FROM met JOIN windows USING (row) WHERE fate = {Fate.USABLE} GROUP BY row
    ) USING (row, starts)
    WHERE fate = {Fate.USABLE} GROUP BY row
"""  # noqa: S608 - only constants are put in
EXTREMES = f"""
    SELECT row, min(rank) AS lowest, max(rank) AS highest
    FROM met WHERE fate = {Fate.USABLE} GROUP BY row
"""  # noqa: S608
OCCURRENCES = f"""
    SELECT row,
        count(*) FILTER (fate = {Fate.USABLE}) AS n,
        min(starts) FILTER (fate = {Fate.USABLE}) AS earliest,
        bool_or(fate != {Fate.USABLE}) AS in_doubt
    FROM met WHERE fate <= {Fate.NO_TIME} GROUP BY row
"""  # noqa: S608


@dataclass(frozen=True)
class Picked:
    column: Column
    counts: dict[str, int] = field(default_factory=dict)
    """Of rows, for the report."""
    earliest: Cells | None = None
    """When each row's first event starts, for another column's `before`."""


def pick_value(database: Database, column: OutputColumn, scale: Scale, n_rows: int) -> Picked:
    time = PICKED_TIME.get(column.pick)
    query = EXTREMES_AT_PICKED_TIME.format(time=time) if time else EXTREMES
    found = _for_each_row(database, query, n_rows)
    n_differing = pc.sum(pc.not_equal(found["lowest"], found["highest"]), min_count=0).as_py()
    if column.pick == "only" and n_differing:
        raise InputError(
            f"Column {quoted(column.name)} finds different values for {n_differing:,} of "
            f"{n_rows:,} rows. Say which to take with `pick`, or narrow its window or `where`."
        )
    ranks = found["lowest" if column.pick == "min" else "highest"]
    return Picked(scale.column(ranks), {"rows_with_ties": n_differing} if time else {})


def pick_occurrence(
    database: Database,
    column: OutputColumn,
    index: Spans | None,
    window: Spans,
    calendar: Calendar,
    last_moment: int,
) -> Picked:
    """The picks in which values play no part."""
    found = _for_each_row(database, OCCURRENCES, len(window.end))
    n, earliest = np.asarray(found["n"].fill_null(0)), np.asarray(found["earliest"].fill_null(0))
    in_doubt = np.asarray(found["in_doubt"].fill_null(False))
    if index and column.pick == "age":
        cells = np.where(n > 0, _age(earliest, index.start, calendar), np.nan)
        return Picked(_numbers(cells))
    if index and column.pick == "days_to":
        until = np.where(n > 0, earliest, np.minimum(window.end, last_moment))
        is_known = ~in_doubt & (until < LATEST)
        days = calendar.day_of(np.where(is_known, until, 0)) - calendar.day_of(index.start)
        counts = {"rows_in_doubt": int(in_doubt.sum())}
        return Picked(_numbers(np.where(is_known, days, np.nan)), counts)
    if column.pick == "exists":
        n, in_doubt = np.minimum(n, 1), in_doubt & (n == 0)
    # An open window never closes, so it asks only what has been seen so far.
    is_immature = (window.end > last_moment) & (window.end < LATEST)
    counts = {"rows_in_doubt": int(in_doubt.sum()), "rows_immature": int(is_immature.sum())}
    return Picked(_numbers(np.where(in_doubt | is_immature, np.nan, n)), counts, found["earliest"])


def _age(
    births: NDArray[np.int64], moments: NDArray[np.int64], calendar: Calendar
) -> NDArray[np.float64]:
    born, then = (
        pd.DatetimeIndex(calendar.day_of(times).astype("datetime64[D]"))
        for times in (births, moments)
    )
    before_birthday = then.month * 100 + then.day < born.month * 100 + born.day
    years = np.asarray(then.year - born.year) - before_birthday
    return np.where(years < 0, np.nan, np.minimum(years, OLDEST_AGE))


def _numbers(cells: NDArray[np.float64]) -> Column:
    return Column(cells if np.isnan(cells).any() else cells.astype(np.int64))


def _for_each_row(database: Database, query: str, n_rows: int) -> Cells:
    """The query's answer in the order of the rows, with nulls for a row that it lacks."""
    found = database.sql(query).to_arrow_table()
    positions = np.full(n_rows, -1)
    positions[found["row"].to_numpy()] = np.arange(len(found))
    return found.take(pa.array(positions, mask=positions < 0))
