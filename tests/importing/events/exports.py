"""Small exports of visits, results and diagnoses, written in a line or two."""

import pytest

from analyses.importing import Upload, read_table
from stats_engine import InputError

HEADERS = {
    "visits": "id,at,kind",
    "labs": "id,at,test,result,unit,sign",
    "dx": "id,at,icd",
}
TABLES = {
    "visits": {"file": "visits.csv", "subject": "id", "time": "at", "code": "kind"},
    "labs": {
        "file": "labs.csv",
        "subject": "id",
        "time": "at",
        "code": "test",
        "value": "result",
        "unit": "unit",
        "comparator": "sign",
    },
    "dx": {"file": "dx.csv", "subject": "id", "time": "at", "code": "icd"},
}
KEY = b"a study's key"


def uploads(**rows):
    """Each table's rows, which may leave off their last cells."""
    files = []
    for name, lines in rows.items():
        width = HEADERS[name].count(",")
        padded = [line + "," * (width - line.count(",")) for line in lines]
        files.append(Upload(f"{name}.csv", "\n".join([HEADERS[name], *padded]).encode()))
    return files


def build(*columns, visits=("a,2024-03-10",), labs=(), dx=(), **recipe):
    """Unless it says otherwise, a column is `x`, from the labs, and the index a first visit."""
    given = {"visits": visits, "labs": labs, "dx": dx}
    recipe = {
        "read": {"header_row": 1},
        "tables": TABLES,
        "subjects": "visits",
        "index": {"from": "visits"},
        "columns": [{"name": "x", "from": "labs", **column} for column in columns],
        **recipe,
    }
    return read_table(
        uploads(**{name: rows for name, rows in given.items() if rows}), recipe, key=KEY
    )


def cells(*columns, name="x", **export):
    return values(build(*columns, **export), name)


def values(table, name="x"):
    return [None if cell != cell else cell for cell in table.frame[name].tolist()]


def refusal(*columns, **export):
    with pytest.raises(InputError) as caught:
        build(*columns, **export)
    return str(caught.value)


def warnings(table):
    return {warning["code"]: warning["message"] for warning in table.report["warnings"]}
