"""The hash of a table, by which a version is known."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def table_sha256(frame: pd.DataFrame) -> str:
    return columns_sha256(list(frame.columns), len(frame), arrays_of(frame))


def columns_sha256(names: Sequence[str], n_rows: int, columns: Iterable[pa.Array]) -> str:
    """Hash the names and values, in a form that no library's version or file format affects.

    docs/rest.md defines the form, and stored hashes depend on it: it must never change.
    """
    digest = hashlib.sha256(_integers([n_rows, len(names)]))
    digest.update(_texts(pa.array(names, type=pa.large_string())))
    for column in columns:
        kind, values = _canonical(column.drop_null() if column.null_count else column)
        digest.update(kind + np.asarray(column.is_null()).tobytes())
        digest.update(values)
    return digest.hexdigest()


def arrays_of(frame: pd.DataFrame) -> Iterator[pa.Array]:
    """With null for a missing cell. On a wide table, pandas's cost for each call would dominate."""
    return (pa.array(column.values, from_pandas=True) for _, column in frame.items())


def _canonical(present: pa.Array) -> tuple[bytes, bytes | memoryview]:
    if pa.types.is_large_string(present.type):
        return b"T", _texts(present)
    values = np.asarray(present)
    if values.dtype.kind == "i" and ((values < -(2**53)) | (values > 2**53)).any():
        return b"I", _integers(values)  # such as long ids, which doubles would confuse
    return b"N", np.asarray(values + 0.0, dtype="<f8").data  # -0.0 + 0.0 is 0.0


def _integers(values: object) -> bytes:
    return np.asarray(values, dtype="<i8").tobytes()


def _texts(values: pa.Array | pa.ChunkedArray) -> bytes:
    texts = pa.chunked_array(values).cast(pa.large_binary()).combine_chunks()
    in_one_list = pa.LargeListArray.from_arrays([0, len(texts)], texts)
    joined: bytes = pc.binary_join(in_one_list, pa.scalar(b"", texts.type))[0].as_py()
    return _integers(pc.binary_length(texts)) + joined
