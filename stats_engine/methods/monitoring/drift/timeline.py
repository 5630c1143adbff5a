"""The labels of periods, put in time order.

The way in which `baseline_until` is written sets the calendar, so later rows cannot change it.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.columns import Labelled, read_labels
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import label_key

MAX_PERIODS = 1000
YEAR = r"((?:19|2[0-9])[0-9]{2})"
ISO_DATE = re.compile(r"([0-9]{4})[-/]([0-9]{1,2})[-/]([0-9]{1,2})(?:[t ][0-9]{1,2}:.*)?")
OUT_OF_ORDER = re.compile(
    r"(?<![a-z])(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
    r"|spring|summer|autumn|fall|winter)(?![a-z])"
    r"|^[^0-9]*[0-9]{1,2}[^0-9](?:.*[^0-9])?(?:19|20)[0-9]{2}(?![0-9])"  # the year is not first
    r"|^(?:[0-9]{1,2}|[qh][1-4])[-/ ][0-9]{2}$|^[0-9]{1,2}[-/.][0-9]{1,2}[-/.][0-9]{2}(?![0-9])"
)
ADVICE = "Write periods with the year first, as in 2024-03 or 2024-Q1, or give dates as 2024-03-25."


@dataclass(frozen=True)
class Calendar:
    """Periods that can be numbered one after the other, so that a missing one shows."""

    unit: str
    pattern: str
    first_day: Callable[..., date]
    """From the numbers in a label."""
    number: Callable[[date], int]
    label: Callable[[int], str]

    def number_of(self, key: str) -> int | None:
        """Of a period's label, or of a date within it."""
        try:
            if match := re.fullmatch(self.pattern, key):
                return self.number(self.first_day(*map(int, match.groups())))
            if match := ISO_DATE.fullmatch(key):
                return self.number(date(*map(int, match.groups())))
        except ValueError:  # such as a thirteenth month
            return None
        return None


CALENDARS = (
    Calendar(
        "month",
        YEAR + r"(?:[-/m]|(?=[0-9]{2}))([0-9]{1,2})",
        lambda year, month: date(year, month, 1),
        lambda day: 12 * day.year + day.month - 1,
        lambda number: f"{number // 12}-{number % 12 + 1:02}",
    ),
    Calendar(
        "quarter",
        YEAR + r"[- ]?q([1-4])",
        lambda year, quarter: date(year, 3 * quarter - 2, 1),
        lambda day: 4 * day.year + (day.month - 1) // 3,
        lambda number: f"{number // 4}-Q{number % 4 + 1}",
    ),
    Calendar(
        "week",
        YEAR + r"[- ]?w([0-9]{1,2})",
        lambda year, week: date.fromisocalendar(year, week, 1),
        lambda day: (day.toordinal() - 1) // 7,
        lambda number: "{}-W{:02}".format(*date.fromordinal(7 * number + 1).isocalendar()),
    ),
    Calendar("year", YEAR, lambda year: date(year, 1, 1), lambda day: day.year, str),
)


@dataclass(frozen=True)
class Timeline:
    labels: list[str]
    """Of the periods after the baseline."""
    places: NDArray[np.int32]
    """For each row: 0 in the baseline, 1 in the first period after it, and -1 if it has none."""
    n_mature: int
    n_baseline_periods: int


def read_timeline(column: pd.Series, baseline_until: str, mature_until: str | None) -> Timeline:
    cells, end = read_labels(_without_clock_times(column)), label_key(baseline_until)
    calendar = _calendar_of(end, cells)
    _refuse_unordered(column.name, cells, end, calendar)
    order: Callable[[str], Any] = calendar.number_of if calendar else _natural_order
    ranks = {key: order(key) for key in cells.spellings}
    last = order(end)
    if not any(rank <= last for rank in ranks.values()) or not (calendar or last in ranks.values()):
        raise InputError(
            f'"baseline_until" is {quoted(baseline_until)}, but column {quoted(column.name)} has '
            f"no such period. It holds {_span(cells, ranks)}."
        )
    names = _names_after(last, cells, ranks, calendar)
    n_mature = len(names)
    if mature_until is not None:
        mature = _last_mature(mature_until, baseline_until, ranks, calendar)
        n_mature = sum(rank <= mature for rank in names)
    place_of = {rank: place for place, rank in enumerate(names, start=1)}
    places = cells.spread({key: place_of.get(rank, 0) for key, rank in ranks.items()}, -1)
    n_baseline_periods = len({rank for rank in ranks.values() if rank <= last})
    return Timeline(list(names.values()), places, n_mature, n_baseline_periods)


def _without_clock_times(column: pd.Series) -> pd.Series:
    """Or every row could have a label of its own, which is slow to read."""
    if column.dtype.kind == "M":
        days = column.dt.tz_localize(None).dt.normalize().astype("category")
        return pd.Series(days.cat.rename_categories(lambda day: day.date().isoformat()))
    first = column.iloc[:100].dropna().astype(str)
    if any(":" in cell and ISO_DATE.fullmatch(cell.casefold()) for cell in first):
        return column.astype("string").str.replace(r"[T ][0-9]{1,2}:.*", "", regex=True)
    return column


def _calendar_of(baseline_until: str, cells: Labelled) -> Calendar | None:
    for calendar in CALENDARS:
        if re.fullmatch(calendar.pattern, baseline_until) and calendar.number_of(baseline_until):
            # A baseline of one year, followed by months, is in order as it stands.
            finer = calendar.unit == "year" and not all(map(calendar.number_of, cells.spellings))
            return None if finer else calendar
    return None


def _natural_order(key: str) -> tuple[Any, ...]:
    """Numbers by their value, so that `month 3` comes before `month 10`."""
    if match := ISO_DATE.fullmatch(key):
        key = "-".join(match.groups())
    if re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", key):
        return "", float(key), ""
    parts = re.split(r"([0-9]+)", key)
    return tuple(float(part) if i % 2 else part for i, part in enumerate(parts))


def _refuse_unordered(column: object, cells: Labelled, end: str, calendar: Calendar | None) -> None:
    def is_unordered(key: str) -> bool:
        if calendar:
            return calendar.number_of(key) is None
        is_word = len(key) > 1 and not re.search("[0-9]", key)
        return bool(OUT_OF_ORDER.search(key)) or (is_word and key != opening)

    # A word may name the baseline, if it sorts before all else.
    opening = (
        end if not calendar and end == min([end, *cells.spellings], key=_natural_order) else ""
    )
    if strays := sorted(text for key, text in cells.spellings.items() if is_unordered(key)):
        fault = (
            f'cannot be read as a {calendar.unit}, as "baseline_until" is'
            if calendar
            else "cannot be put in time order"
        )
        raise InputError(f"Column {quoted(column)} holds {listed(strays)}, which {fault}. {ADVICE}")


def _names_after(
    last: Any, cells: Labelled, ranks: dict[str, Any], calendar: Calendar | None
) -> dict[Any, str]:
    """The periods after the baseline, in order. A calendar's include those without rows."""
    found = sorted({rank for rank in ranks.values() if rank > last})
    later = range(last + 1, found[-1] + 1) if calendar and found else found
    if len(later) > MAX_PERIODS:
        raise InputError(
            f"{len(later):,} periods follow the baseline ({_span(cells, ranks)}), and the limit "
            f'is {MAX_PERIODS:,}. To group dates by month, write "baseline_until" as in 2024-03.'
        )
    names = {rank: calendar.label(rank) for rank in later} if calendar else dict.fromkeys(later, "")
    for key, text in sorted(cells.spellings.items(), reverse=True):
        if ranks[key] > last and not (calendar and ISO_DATE.fullmatch(key)):
            names[ranks[key]] = text
    return names


def _last_mature(
    label: str, baseline_until: str, known: Iterable[str], calendar: Calendar | None
) -> Any:
    """It may be a period that has no rows yet."""
    key, end = label_key(label), label_key(baseline_until)
    order: Callable[[str], Any] = calendar.number_of if calendar else _natural_order
    if calendar:
        is_period = re.fullmatch(calendar.pattern, key) is not None and order(key) is not None
    else:
        is_period = order(key)[::2] in {order(each)[::2] for each in known}
    if not is_period:
        raise InputError(
            f'"mature_until" is {quoted(label)}, which is not a period. Write it as '
            f'"baseline_until" is written: {quoted(baseline_until)}.'
        )
    if order(key) < order(end):
        raise InputError(
            f'"mature_until" ({quoted(label)}) comes before "baseline_until" '
            f"({quoted(baseline_until)}), but the baseline needs complete outcomes. End it sooner."
        )
    return order(key)


def _span(cells: Labelled, ranks: dict[str, Any]) -> str:
    ordered = [cells.spellings[key] for key in sorted(ranks, key=lambda key: (ranks[key], key))]
    return f"{quoted(ordered[0])} to {quoted(ordered[-1])}" if ordered else "no labels"
