from itertools import permutations
from math import inf

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analyses.importing import usable_spec
from analyses.importing.cells import as_text
from analyses.importing.cells.columns import ROWS_WORTH_THREADS, read_columns
from analyses.importing.cells.missing import MissingCodes
from analyses.importing.recipe import ReadOptions
from stats_engine import InputError
from tests.importing.reading import read, read_column, seeded, values, warnings


@pytest.mark.parametrize(
    ("cells", "expected", "dtype"),
    [
        (["1", " -2 ", "0\u00a0"], [1, -2, 0], "int64"),
        (["9007199254740993", "1"], [2**53 + 1, 1], "int64"),
        (["1", "", "na", "#N/A", "Null", ".", "nAn", "N/a"], [1] + [None] * 7, "float64"),
        (["", "NA"], [None, None], "float64"),
        (["+1", ".5", "5.", "1E-3", "-Inf"], [1, 0.5, 5, 0.001, -inf], "float64"),
        (["1,5", "2", "1,250", "1,5E-3"], [1.5, 2, 1.25, 0.0015], "float64"),
        (["0,125", "1,250"], [0.125, 1.25], "float64"),
        (["1.250", "2.500"], [1.25, 2.5], "float64"),
        (["1,234.5", "1,250"], [1234.5, 1250], "float64"),
        (["1.234,5", "1.250"], [1234.5, 1250], "float64"),
        (["1,234,567", "1,250"], [1234567, 1250], "int64"),
        (["1 234,5", "−2,5", "1'000"], [1234.5, -2.5, 1000], "float64"),
    ],
)
def test_numbers(cells, expected, dtype):
    table = read_column(cells)
    assert (values(table), table.frame["x"].dtype, table.unusable) == (expected, dtype, {})


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5", "haemolysed"],
        ["007", "7"],
        ["None", "Mild"],
        ["0x10", "1"],
        ["nan(1)", "1"],
        ["1_000", "1"],
        ["1.2.3", "25.04.2024"],
        ["123456789012345678901", "123456789012345678902"],
    ],
)
def test_text_stays_as_it_was_written(cells):
    table = read_column(cells)
    assert (values(table), table.frame["x"].dtype, table.unusable) == (cells, "str", {})


@pytest.mark.parametrize(
    ("cells", "decimal", "words"),
    [
        (["980", "1,250"], None, '"1,250" has two readings'),
        (["3.5", "1,250"], None, '"1,250" has two readings'),
        (["3,5", "1.250"], None, '"1.250" has two readings'),
        (["3.5", "2,5"], None, '"2,5" has a decimal comma'),
        (["3,5", "0.13"], ",", '"0.13" does not fit `read.decimal`'),
        (["3,5", "haemolysed", "2,5"], None, '"haemolysed" is text among numbers'),
    ],
)
def test_numbers_without_one_reading_stay_text_and_say_why(cells, decimal, words):
    table = read_column(cells, read={"decimal": decimal})
    assert values(table) == cells
    assert f"study.csv: On line 3, {words}" in table.unusable["x"]


@pytest.mark.parametrize(
    ("cell", "decimal", "expected"),
    [("1,250", ",", 1.25), ("1,250", ".", 1250), ("1.250", ",", 1250), ("1.250", ".", 1.25)],
)
def test_the_recipe_settles_the_decimal_sign(cell, decimal, expected):
    assert values(read_column(["980", cell], read={"decimal": decimal})) == [980, expected]


def test_a_point_may_group_thousands_in_a_european_file():
    assert "two readings" in read("y\tx\n0,5\t1.250\n1,5\t980\n").unusable["x"]
    assert "two readings" in read("y;x\n0;1.250\n1;980\n").unusable["x"]
    assert values(read("y;x\n0.5;1.250\n1.5;980\n")) == [1.25, 980]


def test_listed_codes_match_as_exact_text_or_equal_numbers():
    missing = ["UNK", -999]
    assert values(read_column(["1", "UNK", "-999.0"], missing=missing)) == [1, None, None]
    assert values(read_column(["1,5", "-999,0"], missing=missing)) == [1.5, None]
    assert values(read_column(["low", "unk", "-999.0"], missing=missing)) == ["low", "unk", None]


def test_codes_listed_for_one_column_leave_the_others_alone():
    table = read("y,x\n9,9\n1,2\n", missing={"X": [9]})
    assert (values(table, "y"), values(table)) == ([9, 1], [None, 2])


@pytest.mark.parametrize(
    ("others", "code"),
    [([0, 5.5], -99), ([1, 2], -999), ([-3, 2], -999), ([1, 99], 999), ([900], 9999)],
)
def test_an_unlisted_code_makes_a_column_unusable_until_it_is_settled(others, code):
    cells = [*others, code]
    assert f'line {len(cells) + 1}, "{code}" looks like a code' in read_column(cells).unusable["x"]
    listed, real = read_column(cells, missing=[code]), read_column(cells, read={"real": [code]})
    assert (values(listed), listed.unusable) == ([*others, None], {})
    assert (values(real), real.unusable) == (cells, {})


@pytest.mark.parametrize(
    "cells", [[-5, 3, -99], [-400, -999], [120, 999], [1200, 9999], [999, 999]]
)
def test_a_code_like_number_in_the_range_of_its_column_is_a_measurement(cells):
    assert read_column(cells).unusable == {}


def test_a_spec_that_uses_an_unusable_column_is_refused_in_any_role_and_letter_case():
    table = read("disease,x,crp,tel\n0,042,1,1\n1,037,2,2\n1,-999,3,3\n")
    known, spec = (list(table.frame), table.traits), {"method": "roc", "reference": "disease"}
    assert usable_spec(spec | {"markers": ["crp"]}, *known).used_columns == ["crp", "disease"]
    for change in ({"markers": ["X"]}, {"markers": ["crp"], "columns": {"group": "x"}}):
        with pytest.raises(InputError, match=r'"x" cannot be analysed\. study\.csv: On line 4'):
            usable_spec(spec | change, *known)
    with pytest.raises(InputError, match="retain"):
        usable_spec(spec | {"markers": ["tel"]}, *known)


@pytest.mark.parametrize(
    ("cells", "kept"),
    [
        (["poor", "Poor ", "poor"], "poor"),
        (["poor", "Poor"], "Poor"),
        (["very high", "Very  high", "very high"], "very high"),
        (["gu\u00e9ri", "gue\u0301ri", "gu\u00e9ri"], "gu\u00e9ri"),
    ],
)
def test_a_label_keeps_one_spelling_whatever_the_row_order(cells, kept):
    for order in permutations(cells):
        assert values(read_column([*order, "", "Good"])) == [kept] * len(cells) + [None, "Good"]


def test_the_last_cell_of_a_long_column_counts_as_much_as_the_first():
    table = read_column(["1"] * ROWS_WORTH_THREADS + ["2,5"])
    assert values(table) == [1] * ROWS_WORTH_THREADS + [2.5]


def test_genotypes_are_not_merged_and_can_be_renamed():
    cells = ["AA", "Aa", "aa"]
    assert "`recode`" in read_column(cells).unusable["x"]
    table = read_column(cells, recode={"X": {"Aa": "het", "aa": "hom"}})
    assert (values(table), table.unusable) == (["AA", "het", "hom"], {})
    assert table.report["recoded_cells"] == {"x": 2}


def test_codes_that_are_equal_as_numbers_are_warned_of_and_can_be_renamed():
    cells = ["1.1", "1.2", "1.10", "1.10"]
    table = read_column(cells)
    assert (table.report["respelled_cells"], list(warnings(table))) == ({"x": 2}, ["merged_codes"])
    assert values(read_column(cells, recode={"x": {"1.10": "1.ten"}}))[:3] == [
        "1.1",
        "1.2",
        "1.ten",
    ]
    assert warnings(read_column(["1.10", "1.20", "2.0", "2"])) == {}


def test_recoded_cells_go_through_the_other_rules():
    table = read_column(["neg", "4", "?"], recode={"x": {"neg": "<2", "?": ""}})
    assert values(table) == [1, 4, None]


def test_typed_numbers_as_text():
    typed = pa.chunked_array([[7.0, 1e15, 2.5, None, np.nan]])
    assert as_text(typed).to_pylist() == ["7", "1000000000000000", "2.5", None, None]


def first_column(cells, copies=1):
    columns = {str(index): pa.chunked_array([cells]) for index in range(copies)}
    codes = dict.fromkeys(columns, MissingCodes(["9.0"]))
    column = read_columns(columns, codes, ReadOptions(), hints_decimal_comma=False)["0"]
    return column.cells, column.doubt, column.respelled


@seeded
@given(
    st.lists(st.sampled_from([None, 1, 9, 120, -999, 2**53 + 1]), min_size=1)
    | st.lists(st.sampled_from([None, 1.0, 2.5, 9.0, 999.0, inf]), min_size=1)
)
def test_typed_numbers_give_what_their_text_gives(numbers):
    typed = pa.array(numbers, pa.float64() if float in map(type, numbers) else pa.int64())
    assert first_column(typed) == first_column(as_text(typed))


CELLS = ["1", "-0", "9", "2.0", "1.1", "1.10", "1.5e-3", "1e3", "007", "NA", "", "-999", "a", "<1"]


@seeded
@given(st.lists(st.sampled_from(CELLS), min_size=1, max_size=4))
def test_many_short_columns_are_read_as_one_alone_is(texts):
    cells = pa.array(texts, pa.large_string())
    assert first_column(cells, copies=5) == first_column(cells)


def test_the_frame_can_be_edited():
    frame = read("y,x\n1,2.5\n").frame
    frame.loc[0, "x"] = 3
    assert frame["x"].tolist() == [3]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["0", "7", "0"], [0, 7, 0]),
        (["0.5", "", "0"], [0.5, None, 0]),
        (["1", "", "09"], ["1", None, "09"]),
        (["007", "7"], [None, 7]),
    ],
)
def test_only_a_zero_before_a_digit_of_its_own_cell_makes_codes(cells, expected):
    assert values(read_column(cells, missing=["007"])) == expected
