"""Short ways to put text through the reader."""

import pytest

from analyses.importing import Upload, read_table
from stats_engine import InputError


def read(content, **recipe):
    content = content.encode() if isinstance(content, str) else content
    return read_table([Upload("study.csv", content)], recipe)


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
