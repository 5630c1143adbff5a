import pytest

from tests.importing.reading import read, read_column, refusal, values, warnings


def kept(cells, **criterion):
    """The positions of the cells that meet a criterion."""
    rows = "".join(f"{index}\t{cell}\n" for index, cell in enumerate(cells))
    return values(read("row\tx\n" + rows, keep=[{"column": "X", **criterion}]), "row")


def test_a_range_includes_its_ends_and_a_limit_lies_just_beyond_its_number():
    cells = ["<5", "5", "7", "9", ">9", ""]
    assert kept(cells, min=5, max=9) == [1, 2, 3]
    assert kept(cells, max=5) == [0, 1]
    assert kept(cells, min=4.9) == [0, 1, 2, 3, 4]
    assert kept(cells, min=9) == [3, 4]


@pytest.mark.parametrize(
    ("cells", "among", "expected"),
    [
        (["Very ill", "well", ""], ["VERY  ILL"], [0]),
        (["1.0", "2", "<1", ""], [1, "2.00"], [0, 1]),
        (["1", "<1"], ["< 1"], [1]),
        (["1", "0"], [True], [0]),
        (["TRUE", "false"], [True], [0]),
        (["1.0", "other", "01"], [1], [0]),
        (["9007199254740993", "9007199254740992"], [2**53 + 1], [0]),
    ],
)
def test_labels_match_in_any_case_and_numbers_by_value(cells, among, expected):
    assert kept(cells, **{"in": among}) == expected


def test_criteria_apply_in_order_and_before_the_limit_rule():
    keep = [{"column": "site", "in": ["a"]}, {"column": "x", "max": 5}]
    table = read("site,x\na,<1\na,2\nb,<4\na,8\nb,9\n", keep=keep)
    assert values(table) == [0.5, 2]
    assert table.report["keep"] == [{"column": "site", "removed": 2}, {"column": "x", "removed": 1}]


def test_ids_are_matched_as_the_file_has_them():
    keep = [{"column": "id", "in": ["a"]}]
    assert values(read("id,x\nA,1\na,2\n", subject="id", keep=keep)) == [2]


def test_a_label_that_never_occurs_is_warned_of():
    table = read_column(["ill", "well"], keep=[{"column": "x", "in": ["ill", "wel"]}])
    assert 'never holds "wel"' in warnings(table)["unmatched_label"]


@pytest.mark.parametrize(
    ("criterion", "words"),
    [
        ({"column": "sex", "min": 1}, 'recipe.keep.0: Column "sex" holds text'),
        ({"column": "age", "min": 18}, '"-999" looks like a code'),
        ({"column": "sex", "in": ["female"]}, 'never holds "female". None of the 2 rows'),
        ({"column": "x", "min": 3}, "rules out every row"),
        ({"column": "sexx", "in": ["f"]}, 'Did you mean "sex"'),
    ],
)
def test_a_criterion_that_cannot_apply_is_refused(criterion, words):
    assert words in refusal("sex,age,x\nf,40,1\nm,-999,2\n", keep=[criterion])


@pytest.mark.parametrize(
    ("bounds", "count"), [({"min": 3, "max": 90}, 2), ({"max": 90}, 1), ({"min": 0, "max": 60}, 0)]
)
def test_a_bound_beyond_a_detection_limit_is_warned_of(bounds, count):
    found = warnings(read_column(["<5", "20", ">60"], keep=[{"column": "x", **bounds}]))
    assert f"has {count} results" in found["undecided_criterion"] if count else not found
