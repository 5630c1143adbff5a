"""SPSS, Stata and SAS files."""

import codecs

from analyses.importing import limits
from analyses.importing.files import parsers
from analyses.importing.files.grid import TableFile
from analyses.importing.files.isolation import copy_of
from analyses.importing.files.sources import Source
from analyses.importing.files.typed import Mixed, loaded_table, settled, widened
from analyses.importing.recipe import ReadOptions


def open_statistical(source: Source, options: ReadOptions) -> TableFile:
    """The parser has made user-missing values, and .a to .z, missing."""
    encoding = options.encoding and codecs.lookup(options.encoding).name  # as iconv knows it
    names, columns, labelled = [], [], []
    with copy_of(source) as copy:
        variables = copy.parse(parsers.statistical, source.kind, encoding, limits.MAX_LOADED_CELLS)
        for name, storage, labels, values in variables:
            if options.labels and labels:
                values = [labels.get(value, value) for value in values]
                labelled.append(name)
            column = Mixed.of(values)
            if storage == "float":
                column = column._replace(numbers=widened(column.numbers))
            names.append(name or "")
            columns.append(column)
    table = loaded_table(source.name, names, settled(columns, options.decimal))
    table.report["labelled"] = labelled
    return table
