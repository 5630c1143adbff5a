"""The index, windows, doubtful times, immature outcomes and `before`."""

import pytest

from tests.importing.events.exports import build, cells, refusal, values, warnings

EXISTS = {"from": "dx", "pick": "exists"}
COUNT = {"from": "dx", "pick": "count"}
NOON = ["a,2024-03-10 12:00"]


@pytest.mark.parametrize(
    ("at", "found"),
    [
        ("2024-03-08 23:59:59", 0),
        ("2024-03-09 00:00", 1),
        ("2024-03-12 23:59:59", 1),
        ("2024-03-12", 1),
        ("2024-03-13 00:00", 0),
        ("2024-03", None),
        ("2024", None),
        ("2023", 0),
        ("", None),
    ],
)
def test_a_window_in_days_takes_whole_days_and_doubts_what_only_overlaps(at, found):
    assert cells(EXISTS | {"days": [-1, 2]}, visits=NOON, dx=[f"a,{at},I21"]) == [found]


@pytest.mark.parametrize(
    ("at", "found"),
    [
        ("2024-03-10 11:29", 0),
        ("2024-03-10 11:30", 1),
        ("2024-03-10 18:00", 1),
        ("2024-03-10", None),
    ],
)
def test_a_window_in_hours_includes_both_ends(at, found):
    assert cells(EXISTS | {"hours": [-0.5, 6]}, visits=NOON, dx=[f"a,{at},I21"]) == [found]


def test_hours_need_an_index_with_a_clock_time():
    assert "`hours`" in refusal(EXISTS | {"hours": [0, 6]}, dx=["a,2024-03-10,I21"])


def test_a_certain_event_settles_exists_but_not_count():
    dx = ["a,2024-03,I21", "a,2024-03-11,I21"]
    assert cells(EXISTS | {"days": [0, 5]}, dx=dx) == [1]
    assert cells(COUNT | {"days": [0, 5]}, dx=dx) == [None]
    assert cells(COUNT | {"days": [-20, 30]}, dx=dx) == [2]


def test_days_are_those_of_the_time_zone():
    export = {"visits": ["a,2024-03-31T02:00Z"], "dx": ["a,2024-03-31T12:00Z,I21"]}
    same_day = EXISTS | {"days": [0, 0]}
    assert cells(same_day, **export) == [1]
    assert cells(same_day, **export, timezone="America/Chicago") == [0]


def test_hours_are_elapsed_across_a_change_of_clocks():
    export = {"visits": ["a,2024-03-10 00:00"], "dx": ["a,2024-03-10 06:30,I21"]}
    assert cells(EXISTS | {"hours": [0, 6]}, **export) == [0]
    assert cells(EXISTS | {"hours": [0, 6]}, **export, timezone="America/Chicago") == [1]


def test_the_month_of_the_index_is_local():
    table = build(COUNT, visits=["a,2024-04-01T02:00Z"], dx=["a,,I21"], timezone="America/Chicago")
    assert values(table, "index_month") == ["2024-03"]


@pytest.mark.parametrize(
    ("pick", "months"),
    [("first", ["2024-02"]), ("last", ["2024-05"]), ("each", ["2024-02", "2024-05"])],
)
def test_the_index_is_picked_among_events_known_to_the_day(pick, months):
    visits = ["a,2024-05-01,ER", "a,2024-02-01,ER", "a,2024-02-01,ER", "a,2024-01,ER"]
    visits += ["a,2023-01-01,clinic", "b,2024-01-01,clinic", "c,2024,ER"]
    index = {"from": "visits", "codes": ["ER"], "pick": pick}
    table = build(COUNT, visits=visits, dx=["a,,I21"], index=index)
    assert values(table, "index_month") == months
    assert table.report["subjects"] == {"found": 3, "without_index": 2}
    assert table.report["index"] == {"matched": 5, "dropped": {"no_exact_day": 2}}
    assert table.traits.repeats == (pick == "each")


def test_without_an_index_each_subject_has_a_row():
    table = build(COUNT, visits=["b,", "a,", "a,"], dx=["b,,I21", "z,,I21"], index=None)
    assert list(table.frame) == ["subject", "x"]
    assert values(table) == [0, 1]
    assert table.report["events"]["x"]["dropped"] == {"not_in_cohort": 1}


def test_a_recent_row_has_no_outcome_even_if_its_event_has_happened():
    visits = ["a,2024-03-01", "b,2024-03-02", "c,2024-03-02", "d,2024-04-01"]
    export = {"visits": visits, "dx": ["b,2024-03-03,I21", "a,2024-04-01,I21"]}
    assert cells(EXISTS | {"days": [0, 30]}, **export, as_of="2024-03-31") == [0, None, None]
    assert cells(EXISTS | {"days": [0, None]}, **export, as_of="2024-03-31") == [0, 1, 0]


@pytest.mark.parametrize(
    ("days", "as_of", "expected"),
    [
        ([0, None], None, [5, None, None]),
        ([0, 30], None, [5, 30, None]),
        ([0, 30], "2024-03-22", [5, 12, None]),
        ([0, None], "2024-03-12", [2, 2, None]),
    ],
)
def test_days_to_an_event_or_to_the_end_of_follow_up(days, as_of, expected):
    visits = [f"{name},2024-03-10 23:00" for name in "abc"]
    dx = ["a,2024-03-15 01:00,I21", "a,2024-03-17,I21", "c,2024-03,I21"]
    column = {"from": "dx", "pick": "days_to", "days": days}
    assert cells(column, visits=visits, dx=dx, as_of=as_of) == expected


def test_age_is_completed_years_and_at_most_ninety():
    births = ["2000-03-10", "2000-03-11", "2000", "1920-01-01", "", "2025-01-01"]
    visits = [f"{number},2024-03-10" for number in range(len(births))]
    dx = [f"{number},{birth},born" for number, birth in enumerate(births)]
    assert cells({"from": "dx", "pick": "age"}, visits=visits, dx=dx) == [
        24,
        23,
        24,
        90,
        None,
        None,
    ]


def test_no_marker_is_taken_from_the_day_of_the_diagnosis_or_later():
    labs = [f"{who},2024-03-{day},T,{day}" for who in "ab" for day in (11, 12, 13)]
    table = build(
        {"pick": "last", "before": "mi"},
        EXISTS | {"name": "mi", "days": [0, 30]},
        visits=["a,2024-03-10", "b,2024-03-10"],
        labs=labs,
        dx=["a,2024-03-12,I21", "a,2024-03-20,I21", "b,2024-01-01,I21"],
    )
    assert values(table) == [11, 13]
    assert table.report["events"]["x"]["dropped"] == {"not_before": 2}
    assert "window_past_index" not in warnings(table)


@pytest.mark.parametrize(
    ("window", "warns"),
    [({"days": [-7, 0]}, True), ({"days": [-7, -1]}, False), ({"hours": [-48, 0]}, False)],
)
def test_a_window_that_passes_the_index_is_pointed_out(window, warns):
    table = build(window, visits=NOON, labs=["a,2024-03-09,T,1"])
    assert ("window_past_index" in warnings(table)) == warns


def test_every_matched_event_is_accounted_for():
    labs = ["a,2024-03-10,T,1", "a,2024-03-10,T,", "a,2024-01-01,T,1", "a,2024-03,T,1"]
    labs += ["a,2025-01-01,T,1", "b,2024-03-10,T,1", "z,2024-03-10,T,1", ",2024-03-10,T,1"]
    column = {"codes": ["T"], "days": [0, 0]}
    export = {"visits": ["a,2024-03-10", "b,"], "labs": [*labs, "a,2024-03-10,NA,140"]}
    counts = build(column, **export, as_of="2024-12-31").report["events"]["x"]
    reasons = ["after_as_of", "doubtful", "no_index", "no_subject", "no_value", "not_in_cohort"]
    assert counts["dropped"] == dict.fromkeys([*reasons, "outside_window"], 1)
    assert (counts["matched"], counts["usable"]) == (8, 1)
