"""Short ways to put text through the reader."""

import pytest
from hypothesis import settings

from analyses.importing import Upload, read_table
from stats_engine import InputError

KEY = b"the key of a study"

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def read(content, key=KEY, **recipe):
    content = content.encode() if isinstance(content, str) else content
    return read_table([Upload("study.csv", content)], recipe, key=key)


def refusal(content, **recipe):
    with pytest.raises(InputError) as caught:
        read(content, **recipe)
    return str(caught.value)


def read_column(cells, **recipe):
    """A table whose column x holds `cells`, from line 2."""
    rows = "".join(f"{index % 2}\t{cell}\n" for index, cell in enumerate(cells))
    return read("disease\tx\n" + rows, **recipe)


def values(table, name="x"):
    return [None if value != value else value for value in table.frame[name].tolist()]


def warnings(table):
    return {warning["code"]: warning["message"] for warning in table.report["warnings"]}
