"""What a method says of its result. All of it is plain text: a renderer does its own escaping."""

from typing import Any

from stats_engine.results import Output


class Table(Output):
    title: str
    columns: list[str]
    rows: list[list[str]]
    note: str = ""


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
