"""Exports that would give a wrong table without a word."""

import pytest

from tests.importing.events.exports import HEADERS, TABLES, build, refusal, values, warnings

MI = {"from": "dx", "codes": ["I21*"], "days": [0, 30], "pick": "exists"}
VISITS = [f"{who},2024-03-10 08:00" for who in ("7", "100000", "ab")]


@pytest.mark.parametrize("respelled", ["7.0", "007", "1e+05", "AB"])
def test_ids_in_another_spelling_do_not_quietly_make_controls(respelled):
    dx = [f"{respelled},2024-03-11,I21"]
    assert "1 of 1 ids differ" in refusal(MI, visits=VISITS, dx=dx)
    table = build(MI, visits=[*VISITS, "z,2024-03-10"], dx=[*dx, "z,2024-03-11,I21"])
    assert values(table) == [0, 0, 0, 1]
    assert "1 of 2 ids differ" in warnings(table)["similar_ids"]


@pytest.mark.parametrize(
    ("ids", "expected"), [(["X7"], {"no_shared_subjects"}), (["X7", "7"], set())]
)
def test_a_table_of_other_people_is_pointed_out(ids, expected):
    table = build(MI, visits=VISITS, dx=[f"{who},2024-03-11,I21" for who in ids])
    assert warnings(table).keys() - {"absence_not_recorded"} == expected


@pytest.mark.parametrize(
    "at", ["2024-03-10 00:00:00.000", "2024-03-10T00:00:00Z", "10MAR2024:00:00:00"]
)
@pytest.mark.parametrize(("midnight", "found"), [(None, 0), ("instant", 0), ("day", None)])
def test_dates_that_sql_wrote_as_midnight(at, midnight, found):
    tables = TABLES | {"dx": TABLES["dx"] | {"midnight": midnight}}
    column = MI | {"days": None, "hours": [0, 72]}
    table = build(column, visits=VISITS[:1], dx=[f"7,{at},I21"], tables=tables)
    assert values(table) == [found]
    assert ("only_midnights" in warnings(table)) == (midnight is None)


def test_a_midnight_among_other_times_is_an_instant():
    dx = ["7,2024-03-11 00:00,I21", "7,2024-03-11 10:00,I21"]
    assert "only_midnights" not in warnings(build(MI, visits=VISITS, dx=dx))


def test_ids_that_a_spreadsheet_has_rounded_are_refused():
    visits = [*VISITS, "9.87654E+11,2024-03-10"]
    message = refusal(MI, visits=visits, dx=["7,2024-03-11,I21"])
    assert message.startswith("visits.csv, line 5: A spreadsheet has rounded")
    assert "9.87654" not in message


def test_codes_need_a_column_of_codes():
    tables = TABLES | {"dx": TABLES["dx"] | {"code": None}}
    assert "`tables.dx.code`" in refusal(MI, dx=["a,2024-03-11,I21"], tables=tables)


def test_a_code_without_its_point_is_pointed_out():
    table = build(MI | {"codes": ["I21.4"]}, dx=["a,2024-03-11,I214", "a,2024-03-11,I21.4"])
    assert '"I214"' in warnings(table)["similar_codes"]


def test_a_refusal_names_the_code_as_pandas_wrote_it():
    assert 'some have "50813.0"' in refusal({"codes": [50813]}, labs=["a,,50813.0,1"])


@pytest.mark.parametrize(
    "column", [{"codes": ["\ud800"]}, {"unit": "\ud800"}, {"unit": "g", "convert": {"\ud800": 1}}]
)
def test_half_a_character_in_a_recipe_is_refused(column):
    assert refusal(column, labs=["a,,T,1,g"]).startswith("recipe.columns")


def test_a_misspelt_value_in_where_is_pointed_out():
    table = build({"where": {"test": ["tnt", "TNII", ""]}}, labs=["a,,TNT,1", "a,,TNI,2"])
    assert 'allows "TNII" in' in warnings(table)["values_not_found"]


@pytest.mark.parametrize(("where", "found"), [({}, 9), ({"Result Status": ["final"]}, 1)])
def test_a_status_column_that_plays_no_part_is_pointed_out(monkeypatch, where, found):
    monkeypatch.setitem(HEADERS, "labs", HEADERS["labs"] + ",Result Status")
    table = build({"pick": "max", "where": where}, labs=["a,,T,1,,,final", "a,,T,9,,,cancelled"])
    assert values(table) == [found]
    assert ("status_not_used" in warnings(table)) == (not where)


def test_storing_an_identifier_is_pointed_out(monkeypatch):
    monkeypatch.setitem(HEADERS, "labs", HEADERS["labs"] + ",MRN")
    assert "identifier_stored" in warnings(build({"value": "mrn"}, labs=["a,,T,1,,,X1"]))
