"""Which reader opens which kind of file."""

from collections.abc import Iterator

from analyses.importing.files.delimited import open_delimited
from analyses.importing.files.errors import naming
from analyses.importing.files.grid import TableFile
from analyses.importing.files.kinds import OTHER_KINDS
from analyses.importing.files.parquet import open_parquet
from analyses.importing.files.rows import open_rows
from analyses.importing.files.sources import Source
from analyses.importing.files.statistical import open_statistical
from analyses.importing.files.workbooks import open_sheet, open_workbook, read_sheets, with_tables
from analyses.importing.recipe import ReadOptions
from stats_engine import InputError

READERS = {
    "delimited": open_delimited,
    "excel": open_workbook,
    "parquet": open_parquet,
    "spss": open_statistical,
    "stata": open_statistical,
    "sas": open_statistical,
    "json": open_rows,
}


def open_table(source: Source, options: ReadOptions) -> TableFile:
    with naming(source.name):
        if source.kind not in READERS:
            raise InputError(
                f"This is {OTHER_KINDS[source.kind]}, not a table. Send CSV, Excel, Parquet, SPSS, "
                "Stata, SAS or JSON rows."
            )
        return READERS[source.kind](source, options)


def open_tables(source: Source, options: ReadOptions) -> Iterator[TableFile]:
    """Each sheet of a workbook that holds a table, or the one table of another file."""
    if source.kind == "excel":
        with naming(source.name):
            if sheets := with_tables(read_sheets(source)):
                yield from (open_sheet(source, sheet, options) for sheet in sheets)
                return
    yield open_table(source, options.model_copy(update={"sheet": None}))
