"""Which reader opens which kind of file."""

from analyses.importing.files.delimited import read_delimited
from analyses.importing.files.errors import naming
from analyses.importing.files.grid import TableFile
from analyses.importing.files.sources import Source
from analyses.importing.recipe import ReadOptions


def open_table(source: Source, options: ReadOptions) -> TableFile:
    with naming(source.name), source.open() as stream:
        return read_delimited(source.name, stream.read(), options)


def sheet_names(source: Source) -> list[str]:
    """The sheets that hold a table. Only a workbook has any."""
    return []
