"""Codes, `where`, units, and the picks that take a value."""

import pytest

from analyses.importing import Upload, read_table
from stats_engine import InputError
from tests.importing.events.exports import build, cells, refusal, values, warnings

TWO = ["a,2024-03-10", "b,2024-03-10"]
SERIES = ["a,2024-03-07,T,4", "a,2024-03-09,T,9", "a,2024-03-11,T,1", "a,2024-03-14,T,6"]


@pytest.mark.parametrize(
    ("pick", "value"), [("first", 4), ("last", 6), ("nearest", 9), ("min", 1), ("max", 9)]
)
def test_each_pick_passes_over_a_test_without_a_result(pick, value):
    labs = [*SERIES, "a,2024-03-01,T,", "a,2024-03-10,T,NA", "a,2024-03-20,T,cancelled"]
    assert cells({"pick": pick}, visits=TWO, labs=labs, missing=["cancelled"]) == [value, None]


def test_a_change_of_clocks_does_not_settle_a_draw_for_nearest():
    labs = ["a,2024-03-09,T,9", "a,2024-03-11,T,1"]
    assert cells({"pick": "nearest"}, labs=labs, timezone="America/Chicago") == [9]


def test_of_results_at_one_time_the_largest_is_taken_and_counted():
    table = build({"pick": "first"}, labs=["a,2024-03-09,T,9", "a,2024-03-09,T,10", "a,,T,50"])
    assert values(table) == [10]
    assert table.report["events"]["x"]["rows_with_ties"] == 1
    assert table.report["events"]["x"]["dropped"] == {"no_time": 1}


def test_only_takes_one_value_however_it_is_written():
    assert cells({}, labs=["a,,T,5", "a,,T,5.0"]) == [5]
    assert cells({}, labs=["a,,T,Benign", "a,,T,benign"]) == ["Benign"]
    assert '"x" finds different values' in refusal({}, labs=SERIES)


def test_a_result_beyond_a_limit_is_ordered_beside_that_limit():
    labs = ["a,,T,5", "a,,T,<5", "b,,T,5", "b,,T,5,,>"]
    assert cells({"pick": "min"}, visits=TWO, labs=labs) == [2.5, 5]
    assert cells({"pick": "max"}, visits=TWO, labs=labs) == [5, 7.5]


def test_converted_values_tie_and_limits_convert_with_them():
    labs = ["a,,T,57,ng/L", "b,,T,0.057,ng/mL", "c,,T,<0.014,ng/mL", "d,,T,3,pmol/L", "e,,T,20"]
    column = {"unit": "ng/L", "convert": {"ng/mL": 1000, "pmol/L": None, "": 1}}
    table = build(column, visits=[f"{who},2024-03-10" for who in "abcde"], labs=labs)
    assert values(table) == [57, 57, 7, None, 20]
    assert table.traits.limits["x"].bounds == (14, None)
    assert table.report["events"]["x"]["converted"] == 2
    assert table.report["events"]["x"]["dropped"] == {"unit_discarded": 1}


@pytest.mark.parametrize(
    ("column", "second", "words"),
    [
        ({}, "1,ng/mL", ["ng/L", "ng/mL"]),
        ({"unit": "ng/L"}, "1,ng/mL", ["labs.csv, line 3", "ng/mL", "`convert`"]),
        ({"unit": "ng/L"}, "1", ["labs.csv, line 3", "no unit"]),
        ({"unit": "ng/L"}, "haemolysed,ng/L", ["labs.csv, line 3", "haemolysed", "`missing`"]),
        ({"pick": "max"}, "haemolysed", ["labs.csv, line 3", "haemolysed"]),
        ({}, "1,ng/L,approx", ["labs.csv, line 3", "approx"]),
    ],
)
def test_what_could_change_a_number_is_refused_by_name(column, second, words):
    message = refusal(column, visits=TWO, labs=["a,,T,5,ng/L", f"b,,T,{second}"])
    assert [word for word in words if word not in message] == []


def test_a_missing_value_code_is_noticed_before_conversion_hides_it():
    column = {"unit": "ng/L", "convert": {"ng/mL": 1000}, "pick": "max"}
    labs = ["a,,T,0.5,ng/mL", "a,,T,-999,ng/mL"]
    assert "labs.csv, line 3" in build(column, labs=labs).unusable["x"]
    assert build(column, labs=labs, missing={"result": [-999]}).unusable == {}


def test_a_word_among_the_picked_results_is_never_made_missing():
    table = build({}, visits=TWO, labs=["a,,T,<5", "b,,T,haemolysed"])
    assert values(table) == ["<5", "haemolysed"]


@pytest.mark.parametrize("codes", [["007", "7"], ["900000000000207008", "900000000000207009"]])
def test_coded_results_stay_apart(codes):
    assert cells({}, visits=TWO, labs=[f"a,,T,{codes[0]}", f"b,,T,{codes[1]}"]) == codes


def test_decimal_commas_of_other_tests_put_a_point_in_doubt():
    content = b"id\ttest\tresult\na\tBNP\t1.250\na\tK\t4,1\n"
    roles = {"file": "labs.tsv", "subject": "id", "code": "test", "value": "result"}
    recipe = {"tables": {"t": roles}, "columns": [{"name": "x", "from": "t", "codes": ["BNP"]}]}
    with pytest.raises(InputError, match=r"line 2.*read\.decimal"):
        read_table([Upload("labs.tsv", content)], recipe)
    settled = read_table([Upload("labs.tsv", content)], recipe | {"read": {"decimal": ","}})
    assert values(settled) == [1250]


def test_a_value_may_fall_back_on_another_column():
    labs = ["a,,7,___", "b,,8,3"]
    assert cells({"value": ["result", "test"]}, visits=TWO, labs=labs, missing=["___"]) == [7, 3]


def test_a_comparator_is_not_applied_to_a_column_it_does_not_belong_to():
    assert "may not apply" in refusal({"value": "test"}, labs=["a,,7,5,,<"])


def test_codes_are_text_and_match_whole_or_by_prefix():
    dx = ["a,,I21.4", "a,,I210", "a,,I2", "a,,i21.9", "a,,NA", "a,,007", "a,,7"]
    table = build({"from": "dx", "codes": ["I21*", "NA", 7, "K35"], "pick": "count"}, dx=dx)
    assert values(table) == [4]
    assert '"K35"' in warnings(table)["codes_not_found"]
    assert '"i21.9"' in warnings(table)["similar_codes"]


def test_ids_are_text():
    assert cells({}, visits=["007,2024-03-10", "7,2024-03-10"], labs=["7,,T,1"]) == [None, 1]


def test_an_unknown_code_is_refused_for_a_value_and_pointed_out_for_a_search():
    assert "TROPT" in refusal({"codes": ["TROPT"]}, labs=SERIES)
    assert (
        "TROPT" in warnings(build({"codes": ["TROPT"], "pick": "exists"}, labs=SERIES))["no_events"]
    )


def test_every_condition_of_where_must_hold():
    labs = ["a,,T,1,Final,=", "a,,T,2,final", "a,,T,3,draft"]
    table = build({"where": {"UNIT": ["FINAL"], "sign": [""]}}, labs=labs)
    assert values(table) == [2]
    assert table.report["events"]["x"]["dropped"] == {"where": 2}


def test_eligibility_is_applied_before_the_limit_rule():
    labs = ["a,,T,<50", "b,,T,<5", "c,,T,10"]
    table = build(
        {},
        {"name": "old", "from": "dx", "pick": "exists"},
        visits=[f"{who},2024-03-10" for who in "abc"],
        labs=labs,
        dx=["a,,I21"],
        keep=[{"column": "old", "in": [0]}],
    )
    assert values(table) == [2.5, 10]
