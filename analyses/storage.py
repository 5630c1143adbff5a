"""Tables in the database: one Parquet file for each column, cut into pieces."""

import hashlib
from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analyses.models import ColumnPiece, Dataset, writing

# PostgreSQL cannot read back or dump a value past 512 MB, and a long write blocks all of SQLite.
PIECE_BYTES = 16 * 2**20
DICTIONARY_ROWS = 1000


def store_columns(dataset: Dataset, frame: pd.DataFrame) -> None:
    """Write the table in several transactions, so that other writers get their turn."""
    for batch in _batches(_pieces(dataset, frame)):
        with writing():
            ColumnPiece.objects.bulk_create(batch)


def load_columns(dataset: Dataset, names: Iterable[str]) -> pd.DataFrame:
    positions = {name: position for position, name in enumerate(dataset.columns)}
    wanted = {positions[name]: name for name in names}
    files = {position: bytearray() for position in wanted}
    pieces = dataset.pieces.filter(column__in=wanted).order_by("column", "index")
    for position, content in pieces.values_list("column", "content"):
        files[position] += content
    return pd.DataFrame({name: _decode(files[position]) for position, name in wanted.items()})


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


def _batches(pieces: Iterable[ColumnPiece]) -> Iterator[list[ColumnPiece]]:
    batch: list[ColumnPiece] = []
    size = 0
    for piece in pieces:
        if size + len(piece.content) > PIECE_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(piece)
        size += len(piece.content)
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
