import hashlib
import struct
from functools import partial

import numpy as np
import pandas as pd
import psycopg
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from analyses import column_files, storage
from analyses.api import uploads
from analyses.importing import Upload, read_table
from analyses.importing.digest import table_sha256
from analyses.models import ColumnPiece, Dataset
from tests.service.api import refusal, together
from tests.service.examples import TABLE

AWKWARD = (
    'count,level,"größe, µg",empty,id\n'
    "1,0.1,é,,9007199254740993\n"
    "-2,,,,9007199254740992\n"
    '3,1.7976931348623157e308,"a ""b""",,1\n'
).encode()


def test_an_upload_is_described(owner, dataset):
    assert (dataset["version"], dataset["status"], dataset["rows"]) == (1, "ready", 8)
    assert dataset["columns"] == ["outcome", "score", "gcs", "grade", "note"]
    digest = hashlib.sha256(TABLE).hexdigest()
    assert dataset["files"] == [{"name": "table.csv", "bytes": len(TABLE), "sha256": digest}]
    assert dataset["report"] == read_table([Upload("table.csv", TABLE)]).report
    assert owner.read(f"datasets/{dataset['id']}/") == dataset


@pytest.mark.parametrize("short", [column_files.SHORT_COLUMN, 0])
@pytest.mark.parametrize("piece_bytes", [storage.PIECE_BYTES, 20])
def test_a_table_comes_back_as_it_was_read(owner, study, monkeypatch, piece_bytes, short):
    monkeypatch.setattr(column_files, "SHORT_COLUMN", short)
    monkeypatch.setattr(storage, "PIECE_BYTES", piece_bytes)
    owner.upload(study, AWKWARD)
    dataset = Dataset.objects.get()
    frame = read_table([Upload("table.csv", AWKWARD)]).frame

    loaded = storage.load_columns(dataset, dataset.columns)
    pd.testing.assert_frame_equal(loaded, frame, check_exact=True)
    assert table_sha256(loaded) == dataset.sha256
    assert list(storage.load_columns(dataset, ["level", "count"])) == ["level", "count"]
    assert max(len(piece.content) for piece in dataset.pieces.all()) <= piece_bytes


@pytest.mark.parametrize(("decimals", "is_parquet"), [(1, True), (17, False)])
def test_numbers_are_compressed_only_where_that_saves_room(decimals, is_parquet):
    values = np.random.default_rng(0).standard_normal(20_000).round(decimals)
    values[7] = np.nan
    file = column_files.encode(values)
    assert file.startswith(b"PAR1") == (len(file) < values.nbytes / 2) == is_parquet
    np.testing.assert_array_equal(column_files.decode(file), values)


def test_pieces_are_fetched_in_binary(dataset):
    def noting_format(execute, sql, params, many, context):
        execute(sql, params, many, context)
        if connection.vendor == "postgresql":
            assert context["cursor"].pgresult.fformat(0) == psycopg.pq.Format.BINARY

    contents = ColumnPiece.objects.order_by("column").values_list("content", flat=True)
    with connection.execute_wrapper(noting_format):
        fetched = storage.fetch(contents.all())
    assert fetched == list(contents) != []


def test_a_damaged_column_is_noticed(dataset):
    piece = ColumnPiece.objects.get(column=1)
    piece.content = bytes(piece.content).replace(b"\x09", b"\x08", 1)
    piece.save()
    with pytest.raises(OSError, match="damaged"):
        storage.load_columns(piece.dataset, ["score"])


def test_the_hash_does_not_depend_on_how_text_lies_in_memory():
    parts = [pd.DataFrame({"t": texts}, dtype="str") for texts in (["skip", "é", None], ["ab"])]
    whole = pd.DataFrame({"t": ["é", None, "ab"]}, dtype="str")
    assert table_sha256(pd.concat(parts)[1:]) == table_sha256(whole)
    assert table_sha256(parts[0][1:2]) == table_sha256(whole[:1])


def test_the_hash_follows_its_documented_form():
    frame = pd.DataFrame({"x": [1.5, None], "é": pd.Series([None, "ab"], dtype="str")})
    form = struct.pack("<4q", 2, 2, 1, 2) + "xé".encode()
    form += b"N\0\1" + struct.pack("<d", 1.5) + b"T\1\0" + struct.pack("<q", 2) + b"ab"
    assert table_sha256(frame) == hashlib.sha256(form).hexdigest()


@pytest.mark.parametrize(
    ("value", "letter", "code"),
    [(2**53, b"N", "<d"), (2**53 + 1, b"I", "<q"), (-(2**63), b"I", "<q")],
)
def test_the_hash_keeps_integers_that_a_double_would_round(value, letter, code):
    form = struct.pack("<3q", 1, 1, 1) + b"x" + letter + b"\0" + struct.pack(code, value)
    assert table_sha256(pd.DataFrame({"x": [value]})) == hashlib.sha256(form).hexdigest()


def test_the_hash_ignores_how_a_file_was_saved(owner, study):
    plain = owner.upload(study, b"a,b\n0,x\n2,y\n").json()
    resaved = owner.upload(study, "a\tb\r\n-0.0\tx\r\n2.00\ty\r\n".encode("utf-16")).json()
    assert plain["sha256"] == resaved["sha256"]


def test_the_hash_tells_different_tables_apart(owner, study):
    tables = [
        b"a,b\n1,xy\n2,z\n",
        b"a,b\n1,x\n2,yz\n",
        b"a,b\n2,z\n1,xy\n",
        b"a,c\n1,xy\n2,z\n",
        b"a,b\n,xy\n2,z\n",
        b"a,b\n2,xy\n,z\n",
        b"a,b\n9007199254740992,xy\n2,z\n",
        b"a,b\n9007199254740993,xy\n2,z\n",
    ]
    assert len({owner.upload(study, table).json()["sha256"] for table in tables}) == len(tables)


def test_simultaneous_uploads_get_successive_versions(owner, study):
    replies = together(*[partial(owner.upload, study, b"x\n%d\n" % n) for n in range(4)])
    assert sorted(reply.json()["version"] for reply in replies) == [1, 2, 3, 4]


@pytest.mark.parametrize("verb", ["PATCH", "PUT", "DELETE"])
def test_a_version_cannot_be_changed(owner, dataset, verb):
    refusal(owner.call(verb, f"datasets/{dataset['id']}/", {}), 405)


@pytest.mark.parametrize("as_file", [False, True])
def test_a_recipe_is_applied_and_kept(owner, study, as_file):
    recipe = '{"missing": ["?"]}'
    field = SimpleUploadedFile("recipe.json", recipe.encode()) if as_file else recipe
    reply = owner.upload(study, b"a,b\n1,x\n?,y\n", recipe=field).json()
    assert reply["recipe"] == {"missing": ["?"]}
    assert storage.load_columns(Dataset.objects.get(), ["a"])["a"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        (b"", {}, "table.csv"),
        (b"a,b\n1,2\n3,4\n5,6,7\n", {}, "line 4"),
        (TABLE, {"recipe": "{"}, "The recipe is not valid JSON"),
        (TABLE, {"recipe": "[]"}, "must be a JSON object"),
        (TABLE, {"recipe": '{"mising": []}'}, '"missing"'),
        (TABLE, {"recipie": "{}"}, '"recipe"'),
        (TABLE, {"file": "table.csv"}, "file=@"),
    ],
)
def test_a_refused_upload_leaves_nothing(owner, study, content, fields, cause):
    assert cause.lower() in refusal(owner.upload(study, content, **fields), 400).lower()
    assert not Dataset.objects.exists()


def test_a_failure_while_storing_leaves_nothing(owner, study, monkeypatch):
    def fail_half_way(dataset, frame, transaction, store=storage.store_columns):
        store(dataset, frame.iloc[:, :2], transaction)
        raise OSError("disk full")

    monkeypatch.setattr(storage, "store_columns", fail_half_way)
    with pytest.raises(OSError, match="disk full"):
        owner.upload(study, TABLE)
    assert not Dataset.objects.exists()
    assert not ColumnPiece.objects.exists()


def test_an_upload_past_the_limit_is_refused(owner, study, monkeypatch):
    monkeypatch.setattr(uploads, "MAX_UPLOAD_BYTES", len(TABLE))
    assert "limit" in refusal(owner.upload(study, TABLE), 413)
