"""What a method says of its result. All of it is plain text: a renderer does its own escaping."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import Field, GetPydanticSchema

from stats_engine.results import CurvePoints, Output

Columns = Mapping[str, Sequence[float | str | None]]
"""By their headings, and all of one length."""
OPAQUE = GetPydanticSchema(lambda _, schema_of: schema_of(Any))
MOST_KEYS = 3
DECIMAL = re.compile(r"[0-9]\.[0-9]")


class Table(Output):
    title: str
    columns: list[str]
    rows: list[list[str]]
    note: str = ""
    n_leading: int | None = Field(default=None, exclude_if=lambda n: n is None)
    """Of a ranked table, the rows worth showing. Its files have them all."""

    @property
    def leading(self) -> Self:
        if self.n_leading is None or len(self.rows) <= self.n_leading:
            return self
        cut = f"The first {self.n_leading} of {len(self.rows):,} rows; the table's file has all."
        shorter = {"rows": self.rows[: self.n_leading], "note": f"{cut} {self.note}"}
        return self.model_copy(update=shorter)

    @classmethod
    def of_columns(cls, title: str, columns: Mapping[str, Sequence[str]], note: str = "") -> Self:
        rows = [list(row) for row in zip(*columns.values(), strict=True)]
        return cls(title=title, columns=list(columns), rows=rows, note=note)

    @property
    def n_keys(self) -> int:
        """The first columns that it takes to tell its rows apart, such as a modality and a reader.

        Past the first, one that holds a decimal is a finding and no key.
        """
        for n in range(1, min(MOST_KEYS + 1, len(self.columns))):
            if n > 1 and any(DECIMAL.search(row[n - 1]) for row in self.rows):
                break
            if len({tuple(row[:n]) for row in self.rows}) == len(self.rows):
                return n
        return 1


@dataclass(frozen=True)
class Thinned:
    """How to get all of a series that was read off a marker's or a group's thinned curve."""

    entry: str
    n_points: int
    columns_of: Callable[[CurvePoints], Columns] = field(compare=False)


@dataclass(frozen=True)
class Series:
    """The numbers behind one line, band or set of marks, at full precision."""

    name: str
    columns: Columns
    thinned: bool = False
    source: Thinned | None = None


class Chart(Output):
    title: str
    vega_lite: dict[str, Any]
    """A complete Vega-Lite definition, with its data inline."""
    coordinates: Annotated[list[Series], OPAQUE] = Field(default=[], exclude=True)
    """For files of them, and no part of the JSON."""


class Presentation(Output):
    headline: str
    """The finding, for a clinician."""
    tables: list[Table]
    charts: list[Chart]
    methods: str
    """What was run, as a paragraph for a manuscript."""
