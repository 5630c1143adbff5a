"""Calendar days in one time zone. Days count from 1970, as do times, in microseconds of UTC."""

import datetime
from dataclasses import dataclass

import numpy as np

from analyses.importing.cells.clock import DAY, Integers, to_utc


@dataclass(frozen=True)
class Calendar:
    timezone: str

    def start_of(self, days: Integers) -> Integers:
        return to_utc(days * DAY, self.timezone)

    def end_of(self, days: Integers) -> Integers:
        return self.start_of(days + 1) - 1

    def day_of(self, times: Integers) -> Integers:
        in_utc = times // DAY  # no zone is a whole day from it
        return in_utc - (times < self.start_of(in_utc)) + (times > self.end_of(in_utc))


def day_number(date: datetime.date) -> Integers:
    """As an array of one."""
    return np.array([date], dtype="datetime64[D]").astype(np.int64)
