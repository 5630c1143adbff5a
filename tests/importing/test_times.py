import datetime as dt
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyses.importing.cells.times import EARLIEST, LATEST, TimeReader, UnreadableTime
from stats_engine import InputError
from tests.importing.reading import seeded

EPOCH = dt.datetime(1970, 1, 1, tzinfo=dt.UTC)
DAY = 86_400_000_000


def micros(time):
    time = dt.datetime.fromisoformat(time) if isinstance(time, str) else time
    time = time if time.tzinfo else time.replace(tzinfo=dt.UTC)
    return (time - EPOCH) // dt.timedelta(microseconds=1)


def cells(texts):
    return pa.chunked_array([texts], pa.large_string())


def spans(*texts, date_format=None, zone="UTC", elsewhere=()):
    reader = TimeReader(date_format, zone, lambda: [cells(texts), cells(elsewhere)])
    start, end = reader.spans(cells(texts))
    return list(zip(start.tolist(), end.tolist(), strict=True))


def starts(*texts, **options):
    return [start for start, _ in spans(*texts, **options)]


def refusal(*texts, **options):
    with pytest.raises(UnreadableTime) as caught:
        spans(*texts, **options)
    assert not any(map(str.isdigit, caught.value.problem.replace("1970", "")))
    return caught.value


@pytest.mark.parametrize(
    "text",
    [
        *("2024-04-25", "25.04.2024", "25. 4. 2024", "4/25/2024", "25/4/2024", "25-04-2024"),
        *("25 Apr 2024", "25-APR-24", "25APR2024", "April 25, 2024", "Apr. 25th 2024", "4/25/24"),
        *("2024/04/25", "20240425", "Thu, 25 April 2024", "2024-Apr-25"),
    ],
)
def test_a_date_is_its_whole_day(text):
    assert spans(text) == [(micros("2024-04-25"), micros("2024-04-26") - 1)]


@pytest.mark.parametrize(
    ("text", "instant"),
    [
        ("2024-04-25T08:30:00Z", "2024-04-25T08:30"),
        ("2024-04-25 08:30:00.25+05:30", "2024-04-25T03:00:00.25"),
        ("2024-04-25t08:30:00,123456789-0200", "2024-04-25T10:30:00.123456"),
        ("2024-04-25 8:30 +02", "2024-04-25T06:30"),
        ("20240425T083000Z", "2024-04-25T08:30"),
        ("20240425083000", "2024-04-25T08:30"),
        ("2016-12-31T23:59:60Z", "2016-12-31T23:59:59.999999"),
        ("2024-04-25T24:00", "2024-04-26T00:00"),
        ("4/25/2024 1:30 PM", "2024-04-25T13:30"),
        ("4/25/2024 12:05:01 a.m.", "2024-04-25T00:05:01"),
        ("April 25, 2024, 12 pm", "2024-04-25T12:00"),
        ("25APR2024:08:30:00", "2024-04-25T08:30"),
    ],
)
def test_a_clock_time_is_an_instant(text, instant):
    assert spans(text) == [(micros(instant), micros(instant))]


def test_partial_dates_and_blanks_are_longer_spans():
    february = (micros("2024-02-01"), micros("2024-03-01") - 1)
    year, always = (micros("2024-01-01"), micros("2025-01-01") - 1), (EARLIEST, LATEST)
    assert spans("2024-02", "", "2024", None, "Feb 2024") == [
        february,
        always,
        year,
        always,
        february,
    ]
    assert (spans(), spans(None)) == ([], [always])


@seeded
@given(
    st.lists(st.datetimes(), min_size=1, max_size=8),
    st.sampled_from(["UTC", "America/Chicago", "Australia/Lord_Howe", "Asia/Kolkata"]),
)
def test_local_times_agree_with_zoneinfo_in_any_year(times, zone):
    expected = [micros(time.replace(tzinfo=ZoneInfo(zone), fold=0)) for time in times]
    assert starts(*(time.isoformat() for time in times), zone=zone) == expected


def test_a_skipped_or_repeated_time_has_the_offset_from_before_the_change():
    local = ["2024-03-31 02:30", "2024-03-31 03:30", "2024-10-27 02:30", "2150-07-01 12:00"]
    utc = ["2024-03-31T01:30", "2024-03-31T01:30", "2024-10-27T00:30", "2150-07-01T10:00"]
    assert starts(*local, zone="Europe/Berlin") == list(map(micros, utc))


def test_days_follow_the_zone():
    days = spans("2024-03-10", "2024-11-03", "0001-01-01", "9999-12-31", zone="America/Chicago")
    assert [24 * (end + 1 - start) / DAY for start, end in days] == [23, 25, 24, 24]


def test_one_cell_anywhere_settles_the_order_of_day_and_month():
    assert starts("03/04/2024", "25/04/2024 08:00")[0] == micros("2024-04-03")
    assert starts("03/04/2024", elsewhere=["unknown", "4/25/2024"]) == [micros("2024-03-04")]


def test_the_whole_column_is_read_only_when_needed_and_no_further():
    def whole_column():
        yield cells(["25/04/2024"])
        pytest.fail("The order was settled already.")

    unconsulted = TimeReader(None, "UTC", pytest.fail)
    assert unconsulted.spans(cells(["2024-03-04", "05/05/2024"])).start[1] == micros("2024-05-05")
    reader = TimeReader(None, "UTC", whole_column)
    for _ in range(2):
        assert reader.spans(cells(["03/04/2024"])).start[0] == micros("2024-04-03")
    with pytest.raises(UnreadableTime, match="another order"):
        reader.spans(cells(["04/25/2024"]))


@pytest.mark.parametrize(
    ("texts", "words"),
    [
        (["01/01/2024", "03/04/2024"], "two readings.*read.date_format"),
        (["2024-01-01", "25.04.24"], "two readings"),
        (["25/04/2024", "04/25/2024"], "another order"),
        *(
            (["2024-01-01", text], "does not exist")
            for text in (
                *("31.02.2024", "2023-02-29", "2024-13", "0000-01-01", "2024-01-00", "25042024"),
                *("2024-01-01 24:01", "2024-01-01 10:60", "1/13/2024 13:00 pm"),
                "2024-01-01T10:00+25:00",
            )
        ),
        *((["2024-01-01", text], "bare number") for text in ("45407", "45407.35", "1714033800")),
        *((["2024-01-01", text], "usual spelling") for text in ("soon", "08:30", "2024-04-25 é")),
    ],
)
def test_refusals_give_the_row_and_the_cause(texts, words):
    error = refusal(*texts)
    assert error.row == 1
    assert pytest.RaisesExc(UnreadableTime, match=words).matches(error)


def test_orders_that_conflict_elsewhere_settle_nothing():
    assert "another order" in refusal("03/04/2024", elsewhere=["25/04/2024", "04/25/2024"]).problem


@pytest.mark.parametrize("date_format", ["%d/%m/%Y", "%d/%m/%Y %H:%M", "%-d/%-m/%Y, %I.%M %p"])
def test_a_format_still_admits_iso_dates_and_any_clock_time(date_format):
    texts = ["03/04/2024", "3/4/2024 08:30:15", "2024-04-03T08:30"]
    expected = ["2024-04-03", "2024-04-03T08:30:15", "2024-04-03T08:30"]
    assert starts(*texts, date_format=date_format) == list(map(micros, expected))
    assert "does not exist" in refusal("04/25/2024", date_format=date_format).problem


@pytest.mark.parametrize(
    "date_format", ["%d%m%Y", "%y.%m.%d", "%a %b %d %H:%M:%S %Y", "%Y年%m月%d日 %Hh%M", "%m-%Y"]
)
def test_a_format_reads_what_strptime_reads(date_format):
    text = dt.datetime(2021, 11, 3, 14, 5, 9, tzinfo=dt.UTC).strftime(date_format)
    expected = dt.datetime.strptime(text, date_format).replace(tzinfo=dt.UTC)
    assert starts(text, date_format=date_format) == [micros(expected)]


@pytest.mark.parametrize("date_format", ["dd/mm/yyyy", "%d/%m", "%Y %d", "%Y%Y", "%Y%Q", "%Y%"])
def test_a_format_that_cannot_give_a_date_is_refused(date_format):
    with pytest.raises(InputError, match=r"read\.date_format"):
        spans("2024", date_format=date_format)


def test_a_two_digit_year_is_never_in_the_future():
    today = dt.datetime.now(dt.UTC).date()
    ahead = (today + dt.timedelta(days=410)).replace(day=1)
    expected = [today, ahead.replace(year=ahead.year - 100)]
    read = starts(f"{today:%d-%b-%y}", f"{ahead:%d-%b-%y}")
    assert read == [micros(day.isoformat()) for day in expected]


def test_a_two_digit_year_that_may_be_a_planned_date_is_refused():
    planned = dt.datetime.now(dt.UTC) + dt.timedelta(days=40)
    with pytest.raises(UnreadableTime, match="four-digit years"):
        starts(f"{planned:%d-%b-%y}")


@seeded
@given(st.lists(st.text("0129-/.: TZ+apré", max_size=22), max_size=4))
def test_any_text_gives_spans_or_a_refusal(texts):
    try:
        read = spans(*texts, zone="Europe/Berlin")
    except UnreadableTime as error:
        read = [(0, error.row), (error.row, len(texts) - 1)]
    assert all(start <= end for start, end in read)
