"""When a period such as "2024-03" ends, and when it is mature. The calendars are the engine's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Self

from stats_engine.labels import label_key
from stats_engine.methods.monitoring.drift.timeline import CALENDARS, Calendar

EXAMPLES = "a month (2024-03), a quarter (2024-Q1), an ISO week (2024-W09) or a year (2024)"


@dataclass(frozen=True)
class Period:
    calendar: Calendar
    number: int

    @classmethod
    def named(cls, label: str) -> Self | None:
        """None for a label that names no stretch of the calendar."""
        key = label_key(label)
        for calendar in CALENDARS:
            if re.fullmatch(calendar.pattern, key) and (number := calendar.number_of(key)):
                return cls(calendar, number)
        return None

    def __str__(self) -> str:
        """One spelling for each, in which periods sort by time."""
        return self.calendar.label(self.number)

    def alike(self, cell: object) -> "Period | None":
        """The period of this one's length that a label names, or that a date is in."""
        number = self.calendar.number_of(label_key(cell))
        # By way of its label, so that a placeholder such as 9999-12-31 is in no period.
        return Period.named(self.calendar.label(number)) if number else None

    @property
    def following(self) -> "Period":
        return Period(self.calendar, self.number + 1)

    @property
    def first_day(self) -> date:
        return self.calendar.first_day(*map(int, re.findall("[0-9]+", str(self))))

    @property
    def last_day(self) -> date:
        return self.following.first_day - timedelta(days=1)

    def is_mature(self, as_of: date, wait: timedelta) -> bool:
        """`wait` is the outcome window and the reporting lag together."""
        return self.last_day + wait <= as_of

    def mature_after(self, as_of: date, wait: timedelta) -> Iterator["Period"]:
        period = self.following
        while period.is_mature(as_of, wait):
            yield period
            period = period.following


def standard(label: str) -> str:
    """Such as "2024-03" for "2024/3"."""
    return str(Period.named(label) or label)


def spanned(labels: list[str]) -> str:
    """For a message: up to three periods by name, and more by their number and ends."""
    *others, last = labels
    if len(others) > 2:
        return f"{len(labels):,} periods from {labels[0]} to {last}"
    return f"{', '.join(others)} and {last}" if others else last
