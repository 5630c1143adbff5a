"""Calendar fields to microseconds since 1970, for whole columns at once."""

import datetime
from typing import TypeAlias
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Integers: TypeAlias = NDArray[np.int64]

SECOND = 1_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_MONTHS = np.arange(np.datetime64("0000-01"), np.datetime64("10001-01"))
_FIRST_DAYS = _MONTHS.astype("datetime64[D]").astype(np.int64)
_PYTHONS_RANGE = np.array([datetime.datetime.min, datetime.datetime.max], "M8[us]").astype(np.int64)  # noqa: DTZ901


def first_day(year: Integers, month: Integers) -> Integers:
    """Days from 1970 to the start of a month. Month 13 is the next January."""
    return _FIRST_DAYS.take(12 * year + month - 1, mode="clip")


def full_year(short: Integers, month: Integers, day: Integers) -> Integers:
    """The latest year with these last two digits that does not put the date in the future."""
    # Somewhere it is tomorrow already.
    latest = datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=1)
    year = latest.year - (latest.year - short) % 100
    is_ahead = (year == latest.year) & (100 * month + day > 100 * latest.month + latest.day)
    return np.asarray(year - 100 * is_ahead)


def may_be_planned(instants: Integers) -> NDArray[np.bool_]:
    """Whether a time with a two-digit year would, a century later, be within the coming year."""
    today = np.datetime64(datetime.datetime.now(datetime.UTC).date())
    return np.asarray(instants.astype("M8[us]") < today - np.timedelta64(99 * 36_525 // 100, "D"))


def to_utc(local: Integers, timezone: str) -> Integers:
    """Wall-clock times as UTC. One that a change of clocks skips or repeats has the earlier offset.

    zoneinfo is asked because Arrow applies no daylight saving after 2037.
    """
    if timezone == "UTC":
        return local
    zone = ZoneInfo(timezone)
    places, days = pd.factorize(local // DAY * DAY)
    at_start, at_end = _offsets(days, zone), _offsets(days + DAY - 1, zone)
    offsets = at_start[places]
    changes = (at_start != at_end)[places]
    places, seconds = pd.factorize(local[changes] // SECOND * SECOND)
    offsets[changes] = _offsets(seconds, zone)[places]
    return np.asarray(local - offsets)


def _offsets(local: Integers, zone: ZoneInfo) -> Integers:
    times = local.clip(*_PYTHONS_RANGE).astype("M8[us]").tolist()
    return np.array(list(map(zone.utcoffset, times)), "m8[us]").astype(np.int64)
