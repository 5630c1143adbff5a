from datetime import datetime, timedelta
from itertools import islice

import pytest

from analyses.schedules import check_schedule, in_words, next_due, times_after
from stats_engine import InputError

BERLIN = "Europe/Berlin"


def in_utc(cron, after, n):
    times = times_after(cron, BERLIN, datetime.fromisoformat(f"{after}Z"))
    return [f"{time:%d %H:%M}" for time in islice(times, n)]


def test_a_time_that_spring_skips_comes_when_the_clocks_have_changed():
    assert in_utc("30 2 * * *", "2024-03-30T00:00", 3) == ["30 01:30", "31 01:00", "01 00:30"]
    assert in_utc("15,45 2 * * *", "2024-03-31T00:00", 2) == ["31 01:00", "01 00:15"]


def test_a_time_that_autumn_repeats_comes_once():
    assert in_utc("30 2 * * *", "2024-10-26T12:00", 2) == ["27 00:30", "28 01:30"]
    in_the_second_hour = datetime.fromisoformat("2024-10-27T01:10Z")
    assert next_due("30 2 * * *", BERLIN, in_the_second_hour).day == 28


def test_an_hourly_schedule_has_both_of_the_repeated_hours():
    assert in_utc("0 * * * *", "2024-10-26T23:30", 3) == ["27 00:00", "27 01:00", "27 02:00"]


@pytest.mark.parametrize(
    ("cron", "zone", "words"),
    [
        ("0 6 30 2 *", "UTC", "impossible day of month"),
        ("0 6 */30 2 MON#3", "UTC", "never comes"),
        ("61 * * * *", "UTC", "impossible minute"),
        ("* * * * * *", "UTC", "five fields"),
        ("monthly", "UTC", "five fields"),
        ("0,10 6 * * *", "UTC", "at least 30 minutes"),
        ("0 6 1 * *", "Europe/Berln", BERLIN),
        ("0 6 1 * *", "../etc/passwd", "Unknown time zone"),
    ],
)
def test_a_schedule_is_refused_with_its_fault(cron, zone, words):
    with pytest.raises(InputError, match=words):
        check_schedule(cron, zone, shortest=timedelta(minutes=30))


def test_a_schedule_in_words():
    assert in_words("0 6 1 * *", BERLIN) == f"At 06:00 on the first day of every month ({BERLIN})"
