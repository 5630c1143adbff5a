"""What a method says of its result. All of it is plain text: a renderer does its own escaping."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from stats_engine.results import Output


class Table(Output):
    title: str
    columns: list[str]
    rows: list[list[str]]
    note: str = ""

    @classmethod
    def of_columns(cls, title: str, columns: Mapping[str, Sequence[str]], note: str = "") -> Self:
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        return cls(title=title, columns=list(columns), rows=rows, note=note)


class Chart(Output):
    title: str
    vega_lite: dict[str, Any]
    """A complete Vega-Lite definition, with its data inline."""


class Presentation(Output):
    headline: str
    """The finding, for a clinician."""
    tables: list[Table]
    charts: list[Chart]
    methods: str
    """What was run, as a paragraph for a manuscript."""
