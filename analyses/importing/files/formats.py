"""Which reader opens which kind of file."""

from analyses.importing.files.delimited import open_delimited
from analyses.importing.files.errors import naming
from analyses.importing.files.grid import TableFile
from analyses.importing.files.kinds import OTHER_KINDS
from analyses.importing.files.parquet import open_parquet
from analyses.importing.files.rows import open_rows
from analyses.importing.files.sources import Source
from analyses.importing.files.statistical import open_statistical
from analyses.importing.files.workbooks import open_workbook, sheets_with_tables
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


def sheet_names(source: Source) -> list[str]:
    """The sheets that hold a table. Only a workbook has any."""
    if source.kind != "excel":
        return []
    with naming(source.name):
        return [sheet.name for sheet in sheets_with_tables(source)]
