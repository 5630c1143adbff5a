import json
import re
from pathlib import Path

from analyses.importing import MAX_CELLS, MAX_COLUMNS, MAX_FILE_BYTES, MAX_ROWS
from analyses.importing.recipe import ReadOptions, Recipe
from tests.importing.reading import read, values

PAGE = (Path(__file__).parents[2] / "docs" / "data.md").read_text(encoding="utf-8")


def example(language):
    return re.search(f"```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def test_the_examples_do_what_they_say():
    scope = {}
    exec(example("python"), scope)
    assert values(scope["table"], "status") == ["Ill", "well", "Ill"]
    assert values(scope["table"], "crp") == [12.5, None, 48]
    table = read("crp;notes\n1,5;a\nUNK;b\n999;c\n", **json.loads(example("json")))
    assert (values(table, "crp"), table.unusable) == ([1.5, None, 999], {})


def test_every_key_and_limit_is_documented():
    report = read("y,x\n1,2\n").report
    keys = [*Recipe.model_fields.keys() - {"read"}, *report, *report["rows_skipped"]]
    keys += [f"read.{key}" for key in ReadOptions.model_fields]
    assert [key for key in keys if f"`{key}`" not in PAGE] == []
    assert (
        f"{MAX_FILE_BYTES / 1e9:g} GB, {MAX_ROWS:,} lines, {MAX_COLUMNS:,} columns "
        f"and {MAX_CELLS:,} cells"
    ) in PAGE
