"""An inventory, as users get it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict


class Listing(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Tally(Listing):
    value: str
    n: int


class InventoryCode(Listing):
    code: str
    """As a recipe writes it. Empty for events that have none."""
    meaning: str | None
    """What the export calls it."""
    n_events: int
    n_subjects: int
    n_numbers: int
    """Events whose value is a measured number."""
    n_beyond_limit: int
    n_texts: int
    units: list[Tally]
    """Of the events that have a value. Empty stands for no unit."""
    statuses: list[Tally]
    texts: list[Tally]
    """The commonest results in words, among those that several subjects share."""


class InventoryTable(Listing):
    name: str
    n_events: int
    n_subjects: int
    n_codes: int
    codes: list[InventoryCode]
    """The commonest first, up to a limit."""


class InventoryColumn(Listing):
    name: str
    n_filled: int
    values: list[Tally]
    """Only for a column of a few labels or codes."""


class InventoryFile(Listing):
    name: str
    sheet: str | None = None
    n_rows: int | None = None
    columns: list[InventoryColumn] = []
    problem: str | None = None
    """Why it cannot be read as a table."""


class Inventory(Listing):
    format: Literal["table", "fhir", "omop"]
    files: list[InventoryFile]
    """Each file or sheet with its columns. Empty for FHIR and OMOP, whose columns are agreed."""
    tables: list[InventoryTable]
    """The tables of events."""
    recipe: dict[str, Any]
    """A start. Roles that were not given are suggested by the columns' names: check them."""
    report: dict[str, Any]
    """How the files were read, and what was skipped."""
