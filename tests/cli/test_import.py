import csv
import json

import pandas as pd
import pytest
from typer.testing import CliRunner

from rocservice.cli import app

RECIPE = {
    "tables": {
        "people": {"file": "people.csv", "subject": "id", "value": "outcome"},
        "labs": {"file": "labs.csv", "subject": "id", "code": "test", "value": "result"},
    },
    "subjects": "people",
    "columns": [
        {"name": "outcome", "from": "people"},
        {"name": "crp", "from": "labs", "codes": ["CRP"]},
        {"name": "sodium", "from": "labs", "codes": ["NA"], "pick": "exists"},
    ],
    "keep": [{"column": "crp", "max": 50}],
}
MARKUP = "[red]a[/x]\x1b[2J"


@pytest.fixture
def export(tmp_path):
    """A folder, and the flag that names its recipe."""
    folder = tmp_path / "export"
    (folder / "lab").mkdir(parents=True)
    (folder / ".DS_Store").write_bytes(b"\0")
    (folder / "people.csv").write_text("id,outcome\nP1,1\nP2,1\nP3,0\nP4,0\nP5,0\n")
    (folder / "lab" / "labs.csv").write_text(
        "id,test,result\nP1,CRP,9\nP2,CRP,4\nP3,CRP,5\nP4,CRP,<1\nP5,CRP,99\n"
    )
    (tmp_path / "recipe.json").write_text(json.dumps(RECIPE))
    return [folder, "--recipe", tmp_path / "recipe.json"]


def invoke(*arguments):
    return CliRunner(env={"COLUMNS": "200"}).invoke(app, list(map(str, arguments)))


def printed(*arguments):
    outcome = invoke(*arguments)
    assert outcome.exit_code == 0, outcome.output
    return " ".join(outcome.stdout.split())


def test_analyze_reads_a_folder_and_shows_the_imports_warnings_and_counts(export):
    shown = printed("analyze", *export, "-r", "outcome", "-m", "crp")
    warnings = json.loads(printed("import", *export, "--json"))["report"]["warnings"]
    assert "0.750" in shown  # 9 beats both controls, and 4 beats one
    assert "4 rows read from 5 subjects. Rows skipped: 1 by `keep` on crp." in shown
    assert warnings
    assert all(warning["message"] in shown for warning in warnings)


def test_import_describes_each_column(export):
    shown = printed("import", *export)
    assert "median 5, from 4 to 9; 1 below 1" in shown
    assert "P1" not in shown
    columns = json.loads(printed("import", *export, "--json"))["columns"]
    assert [column["name"] for column in columns] == ["subject", "outcome", "crp", "sodium"]


def test_both_outputs_hold_the_table_with_pseudonyms_of_their_own(export, tmp_path):
    for name in ("table.csv", "table.parquet"):
        printed("import", *export, "--output", tmp_path / name)
    text, typed = pd.read_csv(tmp_path / "table.csv"), pd.read_parquet(tmp_path / "table.parquet")
    assert not set(text.pop("subject")) & set(typed.pop("subject"))
    pd.testing.assert_frame_equal(text, typed)
    assert text["crp"].tolist() == [9, 4, 5, 0.5]


def test_no_text_in_a_csv_is_a_formula(tmp_path):
    (tmp_path / "in.csv").write_text("=note,x\n=1+1,-1\n@a,2\n+b,3\n-c,4\na=b,5\n")
    printed("import", tmp_path / "in.csv", "--output", tmp_path / "out.csv")
    notes, numbers = zip(*csv.reader((tmp_path / "out.csv").read_text().splitlines()), strict=True)
    assert notes == ("'=note", "'=1+1", "'@a", "'+b", "'-c", "a=b")
    assert numbers == ("x", "-1", "2", "3", "4", "5")


def test_an_inventory_lists_the_codes(export):
    assert "labs: 5 events of 5 subjects" in printed("inventory", *export)
    tables = json.loads(printed("inventory", *export, "--json"))["tables"]
    assert "CRP" in [code["code"] for table in tables for code in table["codes"]]


@pytest.mark.parametrize("command", ["import", "inventory"])
def test_a_files_text_is_printed_as_text(tmp_path, command):
    (tmp_path / "in.csv").write_text(f"x,{MARKUP}\n" + f"1,{MARKUP}\n" * 20)
    shown = printed(command, tmp_path / "in.csv")
    assert "[red]a[/x]" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["import", "export"], "recipe"),
        (["import", "export/people.csv", "--output", "table.xls"], ".parquet"),
        (["import", "export/people.csv", "--output", "export/people.csv"], "overwrite"),
        (["import", "export", "--output", "export/people.csv"], "overwrite"),
        (["import", "empty"], "No file"),
        (["inventory", "empty"], "No file"),
        (["inventory", "export", "--recipe", "export/people.csv"], "not JSON"),
    ],
    ids=range(7),
)
def test_bad_input_exits_with_2(export, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    outcome = invoke(*arguments)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    assert cause in outcome.stderr
