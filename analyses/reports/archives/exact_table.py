"""A table in Parquet, to be read back cell for cell, with none of an import's judgement.

An import would take ids for pseudonyms, "NA" for a missing cell and -999 for a code, a second time.
"""

import json
import mmap
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from analyses.importing import Table, Traits, limits
from analyses.importing.digest import arrays_of, columns_sha256
from stats_engine import InputError, validated

TRAITS = b"rocservice.traits"
CELLS_PER_GROUP = 2_000_000
FEWEST_ROWS_PER_GROUP = 1000
TYPES = (pa.int64(), pa.float64(), pa.large_string())
PLAIN = {"PLAIN", "RLE"}
"""The encodings whose size, unpacked, a file's footer tells."""


def write_table(parts: Iterable[pd.DataFrame], traits: Traits, file: IO[bytes]) -> str:
    """Each part is some of the columns. Returns the hash of them all."""
    table = _side_by_side(parts)
    known = _of_columns(traits, table.column_names).model_dump_json(exclude_defaults=True)
    pq.write_table(
        table.replace_schema_metadata({TRAITS: known}),
        file,
        row_group_size=max(FEWEST_ROWS_PER_GROUP, CELLS_PER_GROUP // table.num_columns),
        compression="zstd",
        use_dictionary=False,
        write_statistics=False,
        write_page_checksum=True,
    )
    columns = (column.combine_chunks() for column in table.columns)
    return columns_sha256(table.column_names, table.num_rows, columns)


def is_exact(path: Path) -> bool:
    try:
        return TRAITS in (pq.read_schema(path).metadata or {})
    except (pa.ArrowException, OSError):
        return False  # and the import will say what is wrong with it


def read_table(file: IO[bytes], name: str) -> Table:
    try:
        parquet = pq.ParquetFile(file, page_checksum_verification=True)
        _check_outline(parquet)
        traits = validated(Traits, json.loads(parquet.schema_arrow.metadata[TRAITS]))
        table = parquet.read()
        table.validate(full=True)
        frame = table.to_pandas(ignore_metadata=True)
    except (pa.ArrowException, OSError, ValueError, InputError) as error:
        raise InputError(f"{name} cannot be read. {error}") from None
    size = {"rows": len(frame), "columns": frame.shape[1]}
    return Table(frame, {"file": name, **size, "keep": [], "warnings": []}, traits)


def _side_by_side(parts: Iterable[pd.DataFrame]) -> pa.Table:
    """Stored tables come by columns and Parquet goes by rows, so they wait on disk, unnamed."""
    with tempfile.TemporaryFile() as waiting:
        starts = []
        for part in parts:
            starts.append(waiting.tell())
            some = pa.Table.from_arrays(list(arrays_of(part)), list(part.columns))
            with pa.ipc.new_stream(waiting, some.schema) as stream:
                stream.write_table(some)
        waiting.flush()
        mapped = pa.py_buffer(mmap.mmap(waiting.fileno(), 0, access=mmap.ACCESS_READ))
    tables = [pa.ipc.open_stream(mapped[start:]).read_all() for start in starts]
    names = [name for table in tables for name in table.column_names]
    return pa.Table.from_arrays([column for table in tables for column in table.columns], names)


def _of_columns(traits: Traits, names: Sequence[str]) -> Traits:
    """Only what a spec is completed with. Repeats stay, so that they cannot be overlooked."""
    here = set(names)
    return Traits(
        unusable={name: why for name, why in traits.unusable.items() if name in here},
        limits={name: found for name, found in traits.limits.items() if name in here},
        subject=traits.subject if traits.repeats or traits.subject in here else None,
        repeats=traits.repeats,
        pseudonyms=tuple(name for name in traits.pseudonyms if name in here),
        retained=tuple(name for name in traits.retained if name in here),
    )


def _check_outline(parquet: pq.ParquetFile) -> None:
    """Before the memory is spent."""
    footer, schema = parquet.metadata, parquet.schema_arrow
    limits.refuse_above(limits.MAX_ROWS, footer.num_rows, "rows")
    limits.refuse_above(limits.MAX_CELLS, footer.num_rows * footer.num_columns, "cells")
    groups = [footer.row_group(index) for index in range(footer.num_row_groups)]
    limits.refuse_above(limits.MAX_TABLE_BYTES, sum(g.total_byte_size for g in groups), "bytes")
    chunks = (group.column(index) for group in groups for index in range(group.num_columns))
    if not (
        TRAITS in (schema.metadata or {})
        and len(set(schema.names)) == len(schema.names)
        and all(kind in TYPES for kind in schema.types)
        and all(PLAIN.issuperset(chunk.encodings) for chunk in chunks)
    ):
        raise InputError("Another program has saved it again. Take it from the archive unchanged.")
