"""The recipe: what a user says about a file where the file cannot speak for itself."""

from typing import Annotated, Any, Literal

from pydantic import (
    Discriminator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    Tag,
    field_validator,
)

from stats_engine import Frozen
from stats_engine.errors import quoted

Delimiter = Literal[",", "\t", ";", "|"]
DecimalSign = Literal[".", ","]
Code = Annotated[StrictStr, Field(max_length=200)] | StrictInt | StrictFloat


def _form_of_missing(given: Any) -> str:
    return "columns" if isinstance(given, dict) else "list"


class ReadOptions(Frozen):
    delimiter: Delimiter | None = None
    """What separates the cells. Detected when left out."""
    decimal: DecimalSign | None = None
    """The decimal sign. The other sign then groups thousands."""
    encoding: str | None = None
    """Needed for any but UTF-8, Windows-1252, and UTF-16 with a byte-order mark."""
    header_row: Annotated[StrictInt, Field(ge=1)] | None = None
    """The line that holds the column names, counted from 1."""
    short_rows: StrictBool = False
    """Whether a row with too few fields merely leaves off empty cells at its end."""
    real: tuple[float, ...] = ()
    """Numbers that look like missing-value codes, such as 999, but are measurements."""

    @field_validator("encoding")
    @classmethod
    def _refuse_unknown_encoding(cls, name: str | None) -> str | None:
        if name is not None:
            try:
                "a".encode(name)
            except (LookupError, ValueError):
                raise ValueError(f'Unknown encoding {quoted(name)}. Try "utf-8".') from None
        return name


class Recipe(Frozen):
    read: ReadOptions = ReadOptions()
    missing: Annotated[
        Annotated[tuple[Code, ...], Tag("list")]
        | Annotated[dict[str, tuple[Code, ...]], Tag("columns")],
        Discriminator(_form_of_missing),
    ] = ()
    """Further missing-value codes: one list for every column, or a list for each column."""
    drop: tuple[str, ...] = ()
    """Columns to leave out."""
    retain: tuple[str, ...] = ()
    """Columns to keep although they are named like direct identifiers."""
