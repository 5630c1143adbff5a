import json
import subprocess
import sys
from pathlib import Path

import pytest

from analyses.importing import MAX_COLUMNS, Upload, limits, read_table
from stats_engine import InputError
from tests.importing.reading import read, refusal, values
from tests.importing.saving import cells, opened

TEXT = "état,µmol/L\nmalade,1.5\nguéri,2\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_usual_encodings_need_no_recipe(encoding):
    frame = read(TEXT.encode(encoding)).frame
    assert frame.to_dict("list") == {"état": ["malade", "guéri"], "µmol/L": [1.5, 2]}


def test_utf8_full_of_symbols_is_not_taken_for_windows_1252():
    assert cells(opened("y,x\n0,≥5\n1,−2\n0,≤1\n"))["x"] == ["≥5", "−2", "≤1"]


def test_another_encoding_is_read_when_named():
    table = read("x,y\nболен,1\n".encode("cp1251"), read={"encoding": "cp1251"})
    assert values(table) == ["болен"]


@pytest.mark.parametrize("encoding", ["ascii", "klingon", "base64"])
def test_an_encoding_that_does_not_fit_is_refused(encoding):
    assert "read.encoding" in refusal(TEXT, read={"encoding": encoding})


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"a,b\n", "no rows of data"),
        (b"a,b\n,\n", "no rows of data"),
        (b"%PDF-1.7", "PDF"),
        (b"<!DOCTYPE html><p>Sign in</p>", "HTML"),
        (b"a,b\n1,2\n3,\x004\n", "Line 3 has a NUL"),
        ("a,b\n1,2\n".encode("utf-16-le"), "read.encoding"),
    ],
)
def test_what_is_not_a_table_is_refused_as_what_it_is(content, words):
    message = refusal(content)
    assert message.startswith("study.csv: ")
    assert words in message


def test_exactly_one_file_is_read():
    with pytest.raises(InputError, match="No file"):
        read_table([])
    with pytest.raises(InputError, match=r'"a\.csv", "b\.csv".*recipe'):
        read_table([Upload("a.csv", b"x\n1"), Upload("b.csv", b"x\n2")])


def test_oversized_tables_are_refused():
    assert f"limit is {MAX_COLUMNS:,}" in refusal(b"a," * MAX_COLUMNS + b"a\n1,2\n")
    header = ",".join(f"g{index}" for index in range(1000))
    assert "too many lines are empty" in refusal(header + "\n1,2" * 600_000)
    assert "line 2 is longer" in refusal(b"a\n" + b"1" * (limits.MAX_ROW_BYTES + 1))


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ROWS", "MAX_CELLS", "MAX_TABLE_BYTES"])
def test_each_limit_is_held(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    assert "the limit is 1." in refusal("a,b\n1,2\n3,4\n")


def test_the_limits_are_documented():
    page = (Path(__file__).parents[2] / "docs" / "files.md").read_text(encoding="utf-8")
    for name, limit in vars(limits).items():
        if name.isupper():
            sizes = f"{limit / 1e9:g} GB", f"{limit / 1e6:g} MB"
            spellings = sizes if name.endswith("BYTES") else [f"{limit:,}"]
            assert any(f" {spelling} " in page for spelling in spellings), name


@pytest.mark.parametrize(
    ("recipe", "words"),
    [
        ({"mising": []}, 'Did you mean "missing"'),
        ({"read": {"delimeter": ";"}}, 'Did you mean "delimiter"'),
        ({"read": {"header_row": 0}}, "recipe.read.header_row"),
        ({"missing": ["\ud800"]}, "recipe.missing"),
        ({"missing": "-999"}, "recipe.missing"),
        ({"missing": {"crpp": [-999]}}, 'Did you mean "crp"'),
        ({"drop": ["crpp"]}, 'Did you mean "crp"'),
        ({"retain": ["crpp"]}, "recipe.retain"),
        ({"drop": ["crp"], "retain": ["crp"]}, "both"),
        ({"drop": ["crp", "disease"]}, "Every column"),
    ],
)
def test_a_faulty_recipe_is_refused(recipe, words):
    assert words in refusal("disease,crp\n1,2\n", **recipe)


def test_the_report_counts_every_change():
    text = (
        "Ward 3\n\nname;status;crp;crp;;site\n;;mg/L;mg/L;;\nAnn;Ill;1,5;2;;A\n;;;;;\n"
        "Bo;ill;NA;3;;A\nname;status;crp;crp;;site\nCy;ill;2,5;4\nSource: the laboratory\n"
    )
    report = json.loads(json.dumps(read(text, drop=["site"], read={"short_rows": True}).report))
    expected = {
        "file": "study.csv",
        "encoding": "utf_8",
        "delimiter": ";",
        "header_row": 3,
        "rows": 3,
        "columns": 3,
        "rows_skipped": {
            "above_header": 2,
            "empty": 1,
            "repeated_header": 1,
            "units": 1,
            "notes_below": 1,
        },
        "short_rows": 1,
        "columns_left_out": {"empty": ["column 5"], "dropped": ["site"], "identifiers": ["name"]},
        "renamed": {"crp (1)": "crp", "crp (2)": "crp"},
        "decimal_commas": ["crp (1)"],
        "missing_cells": {"crp (1)": 1},
        "respelled_cells": {"status": 1},
    }
    assert {key: report[key] for key in expected} == expected


def test_importing_the_package_loads_no_parser_and_no_django():
    code = (
        "import sys, stats_engine; before = set(sys.modules); import analyses.importing;"
        "print(*set(sys.modules) - before)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "analyses.importing" in loaded
    assert not {"django", "pandas", "pyarrow", "clevercsv", "pyreadstat", "python_calamine"} & set(
        loaded
    )
