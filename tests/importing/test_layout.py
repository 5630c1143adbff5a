import pytest

from tests.importing.reading import read, refusal, values
from tests.importing.saving import cells, opened

HEADER = "status,site,x\n"
BODY = "ill,north,1.5\nwell,south,2\nill,north,3\nwell,north,4\n"


@pytest.mark.parametrize(
    "text",
    [
        "Sepsis study\n\n" + HEADER + BODY,
        "Sepsis study,,\n,,\n" + HEADER + BODY,
        "Exported,2024-01-05\nRows,4\n" + HEADER + BODY,
        '"Sepsis" study; second export\n' + HEADER + BODY,
        "Sepsis study, ward 3, final\n\n" + HEADER + BODY,
        "Patient,,Marker\n" + HEADER + BODY,
        "sep=,\n" + HEADER + BODY,
        HEADER + ",,ng/L\n" + BODY,
        HEADER + BODY + "\nConfidential,,\n",
        HEADER + BODY + "Source: ward 3,,\nEnd\n",
        HEADER + BODY + "Total,,10.5\nMean,,2.6\n",
        HEADER + BODY.replace("\n", ",\n"),
        HEADER + BODY.replace("\n", "\n  \n"),
        HEADER + BODY.replace("\n", "\n" + HEADER, 1),
        HEADER + BODY.replace(",north", ', "north"'),
        HEADER + BODY + "\x1a",
        HEADER + BODY.replace("\n", "\n\ufeff" + HEADER, 1),
        (HEADER + BODY).replace("\n", "\r"),
        HEADER + BODY.replace("\n", "\r\r\n"),
    ],
)
def test_what_surrounds_the_table_is_skipped(text):
    assert read(text).frame.equals(read(HEADER + BODY).frame)


@pytest.mark.parametrize("row", ["ill,,", "P5,,", "NA,NA,NA", ",,<0.1", ",,NA", "Total,north,5"])
def test_a_sparse_first_or_last_row_is_still_data(row):
    assert len(read(f"{HEADER}{row}\n{BODY}").frame) == 5
    assert len(read(f"{HEADER}{BODY}{row}\n").frame) == 5


@pytest.mark.parametrize("cell", ["not done", "< 0.1"])
def test_text_in_the_last_row_of_a_marker_is_not_taken_for_a_note(cell):
    assert cells(opened(f"{HEADER}{BODY},,{cell}\n"))["x"][-1] == cell


def test_a_header_that_lacks_a_name_is_not_taken_for_a_title():
    frame = read(",status,x\n0,ill,1.5\n1,well,2\n2,ill,3\n").frame
    assert (list(frame), len(frame)) == (["column 1", "status", "x"], 3)


def test_a_title_is_skipped_above_rows_that_are_mostly_blank():
    assert values(read("Sepsis, 2024\n" + HEADER + ",,1\n,,2\n")) == [1, 2]


def test_columns_may_be_named_by_numbers():
    frame = read("status,7157,1956\nill,1,2\nwell,3,4\nill,5,6\nill,7,8\n").frame
    assert list(frame) == ["status", "7157", "1956"]


def test_a_file_without_a_header_is_refused_until_the_recipe_insists():
    assert "Line 1 reads as data" in refusal(BODY)
    assert list(read(BODY, read={"header_row": 1}).frame) == ["ill", "north", "1.5"]


def test_header_row_counts_the_lines_of_the_file():
    assert values(read("a,b,c\n\n" + HEADER + BODY, read={"header_row": 3})) == [1.5, 2, 3, 4]
    for line in (2, 10**30):
        assert "read.header_row" in refusal("a,b\n\n1,2\n", read={"header_row": line})


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (HEADER + BODY + "ill,north,1,5\n", 6),
        (HEADER + BODY + "ill,1,5,\n", 6),
        (HEADER + "ill,north,1,5\n" + BODY, 2),
        (HEADER + "ill,north,1,5\nwell,north,2,5\nill,south,3,5\n", 2),
        ("Title\n\n" + HEADER + 'ill,"two\nlines",1\n\n' + BODY + "ill,north,1,5\n", 11),
        ("status,site,x,\n" + BODY + "ill,north,1,5\n", 6),
        (HEADER + BODY * 100 + "ill,north,1,5\n", 402),
    ],
)
def test_a_row_wider_than_the_header_is_refused_by_line(text, line):
    assert f"4 fields on line {line}, but the header has 3" in refusal(text)


@pytest.mark.parametrize("row", ['ill,north,"1\n', 'ill,north,"1"5\n'])
def test_a_broken_quote_cannot_swallow_rows_or_join_digits(row):
    assert "Line 6 has a quotation mark" in refusal(HEADER + BODY + row + BODY)


def test_quoted_cells_may_hold_separators_quotes_and_line_breaks():
    table = read('y,x\n1,"a, b"\n0,"say ""no"""\n1,"c\r\nd"\n0,5" tall\n')
    assert values(table) == ["a, b", 'say "no"', "c\nd", '5" tall']


def test_a_short_row_is_refused_unless_it_is_declared_to_end_in_missing_cells():
    assert "line 2" in refusal(HEADER + "ill,south\n" + BODY)
    table = read(HEADER + "ill,south\n" + BODY, read={"short_rows": True})
    assert (values(table), table.report["short_rows"]) == ([None, 1.5, 2, 3, 4], 1)


def test_a_declared_delimiter_is_obeyed():
    assert values(read("a;b|x\n1;2|3\n", read={"delimiter": "|"})) == [3]


def test_a_panel_of_many_columns_keeps_them_all():
    names = [f"g{index}" for index in range(3000)]
    frame = read(",".join(names) + ("\n" + ",".join(map(str, range(3000)))) * 2).frame
    assert (list(frame), frame.iloc[1].tolist()) == (names, list(range(3000)))


def test_units_are_known_above_results_beyond_a_limit():
    table = read("y,x\n,mg/L\n0,<2\n1,4\n")
    assert (values(table), table.report["rows_skipped"]["units"]) == ([1, 4], 1)


def test_a_last_row_of_only_a_limit_is_no_note():
    assert values(read("x,y\n7,1\n< 4,\n")) == [7, 2]


@pytest.mark.parametrize(
    ("closing", "expected"),
    [
        ("Mean,3\nStd. dev.,1.4\nMin,2\nMax,4\n", [2, 4]),
        ("\nN,2\nMean,3\n", [2, 4]),
        ("Max,5\n", [2, 4, 5]),
        ("Max,5\nTotal,11\n", [2, 4, 5]),
    ],
)
def test_statistics_close_a_table_but_a_name_like_one_does_not(closing, expected):
    assert values(read("who,x\nAl,2\nBo,4\n" + closing)) == expected
