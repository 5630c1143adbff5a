"""Tables in the database: one Parquet file for each column, cut into pieces."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.db.models.functions import Length

from analyses.models import ColumnPiece, Dataset, UploadPiece, writing

T = TypeVar("T")
Transaction: TypeAlias = Callable[[], AbstractContextManager[None]]

# PostgreSQL cannot read back or dump a value past 512 MB, and a long write blocks all of SQLite.
PIECE_BYTES = 16 * 2**20
MOST_PIECES_AT_ONCE = 5000
DICTIONARY_ROWS = 1000


class Erased(Exception):
    def __init__(self, version: int | None) -> None:
        super().__init__(
            f"The data of version {version} have been erased. Use another version, or upload the"
            " whole table again."
        )


def store_columns(dataset: Dataset, frame: pd.DataFrame, transaction: Transaction) -> None:
    """Replace what an earlier attempt wrote. Between transactions, other writers get their turn."""
    _delete(dataset.pieces.all(), transaction)
    for batch in _batches((piece, len(piece.content)) for piece in _pieces(dataset, frame)):
        with transaction():
            ColumnPiece.objects.bulk_create(batch)


def load_columns(dataset: Dataset, names: Iterable[str]) -> pd.DataFrame:
    positions = {name: position for position, name in enumerate(dataset.columns)}
    wanted = {positions[name]: name for name in names}
    files = {position: bytearray() for position in wanted}
    pieces = dataset.pieces.filter(column__in=wanted).order_by("column", "index")
    for position, content in pieces.values_list("column", "content"):
        files[position] += content
    refuse_erased(dataset)  # afterwards, since it may have been erased meanwhile
    return pd.DataFrame({name: _decode(files[position]) for position, name in wanted.items()})


def refuse_erased(dataset: Dataset) -> None:
    erased = Dataset.objects.filter(pk=dataset.pk, status=Dataset.Status.ERASED)
    for version in erased.values_list("version", flat=True):
        raise Erased(version)


def delete_leftovers(datasets: QuerySet[Dataset]) -> None:
    """The uploads of imports that have ended, and the columns of all but ready versions."""
    ended = datasets.exclude(status=Dataset.Status.IMPORTING)
    tableless = ended.filter(Q(version=None) | Q(status=Dataset.Status.ERASED))
    for pieces, owners in [(UploadPiece.objects, ended), (ColumnPiece.objects, tableless)]:
        has_pieces = Exists(pieces.filter(dataset=OuterRef("pk")))
        for owner in list(owners.filter(has_pieces).values_list("pk", flat=True)):
            _delete(pieces.filter(dataset=owner), writing)


def discard(dataset: Dataset) -> None:
    """Delete an upload that no client was told of, and all that was stored of it."""
    unanswered = Dataset.objects.filter(pk=dataset.pk, status=Dataset.Status.IMPORTING, units=None)
    for model in (UploadPiece, ColumnPiece):
        _delete(model.objects.filter(dataset__in=unanswered), writing)
    with writing():
        unanswered.delete()


def flush_deleted() -> None:
    """SQLite overwrites what is deleted, but older copies stay in its log until that is emptied."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def table_sha256(frame: pd.DataFrame) -> str:
    """Hash the names and values, in a form that no library's version or file format affects.

    docs/rest.md defines the form, and stored hashes depend on it: it must never change.
    """
    digest = hashlib.sha256(_integers([len(frame), len(frame.columns)]))
    digest.update(_texts(pa.array(frame.columns, type=pa.large_string())))
    for column in _arrays(frame):
        kind, values = _canonical(column.drop_null() if column.null_count else column)
        digest.update(kind + np.asarray(column.is_null()).tobytes())
        digest.update(values)
    return digest.hexdigest()


def _arrays(frame: pd.DataFrame) -> Iterator[pa.Array]:
    """With null for a missing cell. On a wide table, pandas's cost for each call would dominate."""
    return (pa.array(column.values, from_pandas=True) for _, column in frame.items())


def _canonical(present: pa.Array) -> tuple[bytes, bytes]:
    if pa.types.is_large_string(present.type):
        return b"T", _texts(present)
    values = np.asarray(present)
    if values.dtype.kind == "i" and ((values < -(2**53)) | (values > 2**53)).any():
        return b"I", _integers(values)  # such as long ids, which doubles would confuse
    return b"N", np.asarray(values + 0.0, dtype="<f8").tobytes()  # -0.0 + 0.0 is 0.0


def _integers(values: object) -> bytes:
    return np.asarray(values, dtype="<i8").tobytes()


def _texts(values: pa.Array) -> bytes:
    return _integers(pc.binary_length(values)) + str.encode("".join(values.to_pylist()))


def _pieces(dataset: Dataset, frame: pd.DataFrame) -> Iterator[ColumnPiece]:
    for position, column in enumerate(_arrays(frame)):
        file = _encode(column)
        for index, start in enumerate(range(0, len(file), PIECE_BYTES)):
            content = file[start : start + PIECE_BYTES]
            yield ColumnPiece(dataset=dataset, column=position, index=index, content=content)


def _delete(
    pieces: QuerySet[ColumnPiece] | QuerySet[UploadPiece], transaction: Transaction
) -> None:
    for batch in _batches(list(pieces.values_list("pk", Length("content")))):
        with transaction():
            pieces.filter(pk__in=batch).delete()


def _batches(sized: Iterable[tuple[T, int]]) -> Iterator[list[T]]:
    """As many pieces at a time as make one quick transaction."""
    batch: list[T] = []
    total = 0
    for piece, size in sized:
        if batch and (total + size > PIECE_BYTES or len(batch) == MOST_PIECES_AT_ONCE):
            yield batch
            batch, total = [], 0
        batch.append(piece)
        total += size
    if batch:
        yield batch


def _encode(column: pa.Array) -> bytes:
    file = pa.BufferOutputStream()
    pq.write_table(
        pa.Table.from_arrays([column], ["values"]),
        file,
        compression="zstd",
        write_page_checksum=True,
        # For a short column, these would take more time and space than its values.
        use_dictionary=len(column) >= DICTIONARY_ROWS,
        write_statistics=False,
        store_schema=False,
    )
    return bytes(file.getvalue())


def _decode(file: bytearray) -> pd.Series:
    parquet = pq.ParquetFile(pa.BufferReader(file), page_checksum_verification=True)
    column: pd.Series = parquet.read(use_threads=False).column(0).to_pandas()
    return column
