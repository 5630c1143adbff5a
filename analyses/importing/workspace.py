"""A private DuckDB database, for work on more events than memory holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import duckdb

from analyses.importing.scratch import scratch_folder
from stats_engine import InputError

Database: TypeAlias = duckdb.DuckDBPyConnection

MEMORY_LIMIT = "800MB"


@contextmanager
def workspace() -> Iterator[Database]:
    with (
        scratch_folder() as folder,
        duckdb.connect(
            config={
                "memory_limit": MEMORY_LIMIT,
                "temp_directory": str(folder / "spilled"),
                "preserve_insertion_order": False,
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
            }
        ) as database,
    ):
        database.execute("SET enable_progress_bar = false; SET enable_external_access = false")
        try:
            yield database
        except duckdb.OutOfMemoryException:  # also what a full disk raises
            raise InputError(
                "The export needs more memory or temporary disk space than an import may have. "
                "Narrow the recipe's codes and windows, or export fewer subjects at a time."
            ) from None
