"""Parquet, SPSS, Stata, SAS and JSON rows."""

import struct
import subprocess
from datetime import date
from decimal import Decimal
from io import BytesIO
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from analyses.importing.files.rows import is_fhir
from analyses.importing.files.sources import Upload, unpack
from stats_engine import InputError
from tests.importing.reading import read, values
from tests.importing.saving import cells, opened, parquet, statistical


def times(*texts, zone=None):
    return pa.array(pd.DatetimeIndex(texts, tz=zone))


def test_parquet_types_become_cells():
    columns = {
        "decimal": (pa.array([Decimal("0.57"), None]), [0.57, None]),
        "id": (pa.array([Decimal(10**20 + 1), 7]), [str(10**20 + 1), "7"]),
        "single": (pa.array([0.1, np.nan], pa.float32()), [0.1, None]),
        "small": (pa.array([1, None], pa.int8()), [1, None]),
        "label": (pa.array([" ill ", "well"]).dictionary_encode(), ["ill", "well"]),
        "flag": (pa.array([True, False]), ["true", "false"]),
        "nothing": (pa.nulls(2), [None, None]),
        "day": (pa.array([date(2024, 4, 25), None]), ["2024-04-25", None]),
        "midnights": (times("2024-04-25", None, zone="Asia/Tokyo"), ["2024-04-25", None]),
        "local": (
            times("2024-04-25", "2024-04-25 08:30"),
            ["2024-04-25T00:00:00", "2024-04-25T08:30:00"],
        ),
        "zoned": (
            times("2024-04-25 08:30", None, zone="Asia/Tokyo"),
            ["2024-04-24T23:30:00+00:00", None],
        ),
    }
    unread = {"list": [[1], []], "bytes": [b"\xff", b""]}
    file = opened(parquet(pa.table(unread | {name: pair[0] for name, pair in columns.items()})))
    assert cells(file) == {name: pair[1] for name, pair in columns.items()}
    assert file.report["columns_not_read"] == ["list", "bytes"]


def test_a_pandas_index_is_a_column_only_if_it_has_a_name():
    frame = pd.DataFrame({"x": [1, 2, 3]}, index=[[5, 9, 2], ["a", "b", "c"]])
    frame.rename_axis([None, "site"]).to_parquet(file := BytesIO())
    assert opened(file.getvalue()).header == ["x", "site"]


def test_parquet_streams_and_skips_the_same_rows_whichever_columns_are_wanted():
    gap = [None] * 2
    table = pa.table({"x": pa.array([*gap, *range(60_000)]), "y": [None, *range(60_001)]})
    file = opened(parquet(table))
    grids = list(file.grids([0]))
    assert len(grids) > 1
    assert np.array_equal(np.concatenate([grid.lines for grid in grids]), np.arange(2, 60_003))
    assert file.report["rows_skipped"] == {"empty": 1}


def test_spss_codes_stay_until_labels_are_asked_for():
    frame = pd.DataFrame({"status": [1, 2, 9, 3], "x": [1.234, -1, 2.5, 4]})
    content = statistical(
        frame,
        "sav",
        compress=True,
        variable_value_labels={"status": {1: "ill", 2: "well", 9: "not known"}},
        missing_ranges={"status": [9], "x": [{"lo": -9, "hi": -1}]},
    )
    assert cells(opened(content)) == {"status": [1, 2, None, 3], "x": [1.234, None, 2.5, 4]}
    assert cells(opened(content, labels=True))["status"] == ["ill", "well", None, "3"]


def test_stata_extended_missing_values_are_missing():
    frame = pd.DataFrame({"y": [1, 0], "x": pd.Series([1.5, "a"], dtype=object)})
    content = statistical(frame, "dta", missing_user_values={"x": ["a"]})
    assert cells(opened(content))["x"] == [1.5, None]


def stata(**options):
    frame = pd.DataFrame({"x": np.float32([0.1, 2.7]), "day": pd.to_datetime(["2024-04-25"] * 2)})
    frame.to_stata(file := BytesIO(), write_index=False, **options)
    return file.getvalue()


@pytest.mark.parametrize("version", [114, 118])
def test_stata_singles_and_dates_are_read_as_they_were_entered(version):
    assert cells(opened(stata(version=version))) == {"x": [0.1, 2.7], "day": ["2024-04-25"] * 2}


def test_a_header_that_claims_billions_of_rows_is_refused():
    content = stata(version=118).replace(b"<N>\2\0\0\0", b"<N>" + struct.pack("<I", 2**31 - 1))
    with pytest.raises(InputError, match=r"^study: .*damaged"):
        opened(content)


def test_a_sas_transport_file_that_was_cut_is_refused():
    content = statistical(pd.DataFrame({"x": np.arange(100.0)}), "xport")
    with pytest.raises(InputError, match="cut short"):
        opened(content[:-104])


ROWS = ['{"id": 12345678901234567891, "x": 1.5}', "{}", '{"x": "2", "ill": true, "id": 7}']


@pytest.mark.parametrize("text", [f"[{','.join(ROWS)}]", "\r\n\n".join(ROWS)])
def test_json_rows_may_leave_out_keys(text):
    assert cells(opened(text)) == {
        "id": ["12345678901234567891", "7"],
        "x": ["1.5", "2"],
        "ill": [None, "true"],
    }
    assert values(read(text, read={"decimal": ","})) == [1.5, 2]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[{"x": 1}, {"x": {"value": 2}}]', 'row 2, "x" holds a list or an object'),
        ("[[1, 2]]", "Row 1 is not an object"),
        ('{"x": 1}\n\n{"x": ', "Line 3 is not valid JSON"),
        ('[{"x": NaN}]', "null for a missing cell"),
        ('[{"x": "\\ud800"}]', "not valid JSON"),
        ('[{"x": ' + "[" * 100_000, "nested too deeply"),
        ("[]", "no rows"),
    ],
    ids=range(7),
)
def test_json_that_is_not_rows_is_refused(text, words):
    with pytest.raises(InputError, match=f"^study: .*{words}"):
        opened(text)


def test_fhir_is_told_from_rows():
    files = [b'{"id": "1", "resourceType" : "Patient"}', b'[{"x": "resourceType"}]', b"x\n1"]
    sources = unpack([Upload("export", content) for content in files])
    assert list(map(is_fhir, sources)) == [True, False, False]


def test_a_small_parquet_file_is_parsed_by_one_process(monkeypatch):
    start = Mock(wraps=subprocess.Popen)
    monkeypatch.setattr(subprocess, "Popen", start)
    assert values(read(pd.DataFrame({"x": [1.5, 2]}).to_parquet())) == [1.5, 2]
    assert start.call_count == 1
