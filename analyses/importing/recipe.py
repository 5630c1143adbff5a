"""The recipe: what a user says about files where they cannot speak for themselves."""

import datetime
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any, Literal, Self
from zoneinfo import available_timezones

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    Tag,
    field_validator,
    model_validator,
)

from stats_engine import Frozen
from stats_engine.errors import listed, quoted, unknown
from stats_engine.labels import label_text

MAX_RECIPE_COLUMNS = 1000
LONGEST_WINDOW = 1_000_000  # days or hours

ROW_NAMES = ("subject", "encounter", "index_month")
"""The columns that name a row of a table that was built from events."""


def _as_text(given: object) -> object:
    """Codes are text, but JSON lets people write 50813 as readily as "50813"."""
    if isinstance(given, str):
        return given.strip()
    return label_text(given) if isinstance(given, int | float) else given


def _one_or_several(given: object) -> object:
    return [given] if isinstance(given, str | int | float) else given


def _in_order(window: tuple[float | None, float | None]) -> tuple[float | None, float | None]:
    first, last = window
    if first is not None and last is not None and first > last:
        raise ValueError(f"The window ends before it starts. Write [{last:g}, {first:g}].")
    return window


def _written_as_date(given: object) -> object:
    if isinstance(given, int | float):  # pydantic would take it for seconds since 1970
        raise ValueError('Write the date as text, such as "2024-06-30".')
    return given


def _form_of_missing(given: Any) -> str:
    return "columns" if isinstance(given, dict) else "list"


Delimiter = Literal[",", "\t", ";", "|"]
DecimalSign = Literal[".", ","]
Code = Annotated[StrictStr, Field(max_length=200)] | StrictInt | StrictFloat
Name = Annotated[str, Field(min_length=1, max_length=1000)]
Text = Annotated[str, Field(max_length=1000), BeforeValidator(_as_text)]
Several = BeforeValidator(_one_or_several, json_schema_input_type=Code | list[Code])
Texts = Annotated[tuple[Text, ...], Field(min_length=1), Several]
Date = Annotated[datetime.date, BeforeValidator(_written_as_date)]
Day = Annotated[StrictInt, Field(ge=-LONGEST_WINDOW, le=LONGEST_WINDOW)]
Hour = Annotated[StrictFloat, Field(ge=-LONGEST_WINDOW, le=LONGEST_WINDOW)]
Bound = Annotated[StrictFloat, Field(allow_inf_nan=False)]
Factor = Annotated[Bound, Field(gt=0)]
Pick = Literal[
    "only", "first", "last", "nearest", "min", "max", "exists", "count", "days_to", "age"
]
Origin = Literal["header", "sheet", "file", "column"]
VALUE_PICKS = ("only", "first", "last", "nearest", "min", "max")


class ReadOptions(Frozen):
    """How every table file is read."""

    delimiter: Delimiter | None = None
    """What separates the cells. Detected when left out."""
    decimal: DecimalSign | None = None
    """The decimal sign. The other sign then groups thousands."""
    encoding: str | None = None
    """Needed for any but UTF-8, Windows-1252, and UTF-16 with a byte-order mark."""
    sheet: Name | None = None
    """The sheet to read, where a workbook has tables on several."""
    header_row: Annotated[StrictInt, Field(ge=1)] | None = None
    """The line that holds the column names, counted from 1."""
    short_rows: StrictBool = False
    """Whether a row with too few fields merely leaves off empty cells at its end."""
    labels: StrictBool = False
    """Whether an SPSS, Stata or SAS file's value labels replace its codes."""
    date_format: Name | None = None
    """How dates are written, in strptime's notation, such as "%d/%m/%Y"."""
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


class TableRoles(Frozen):
    """A file of events, and the column that plays each role in it."""

    file: Name | None = None
    """Its name as uploaded, without folders."""
    sheet: Name | None = None
    """Its sheet, in place of `read.sheet`."""
    subject: Name | None = None
    time: Name | None = None
    midnight: Literal["instant", "day"] | None = None
    """What a time of 00:00 stands for. By default an instant, and in OMOP the whole day."""
    code: Name | None = None
    value: Texts | None = None
    """Of several columns, the first whose cell is not missing."""
    unit: Name | None = None
    comparator: Name | None = None


class Selection(Frozen):
    """Some of a table's events."""

    codes: Texts | None = None
    """Any of: a code, `system|code` in FHIR, or a prefix that ends in `*`."""
    descendants: StrictBool = False
    """In OMOP, whether the codes' descendants in `concept_ancestor` count too."""
    where: dict[Name, Texts] = Field(default_factory=dict)
    """Source columns, and the values that each may have."""


class Index(Selection):
    """Time zero of each row: one date for everybody, or an event."""

    date: Date | None = None
    table: Name | None = Field(None, alias="from")
    pick: Literal["first", "last", "each"] = "first"

    @model_validator(mode="after")
    def _is_date_or_event(self) -> Self:
        picks_events = self.table or self.codes or self.where or self.pick != "first"
        if picks_events if self.date else not self.table:
            raise ValueError('Give either "date" alone, or "from" to choose an event.')
        return self


class OutputColumn(Selection):
    """A column of the table, filled from events."""

    name: Name
    table: Name = Field(alias="from")
    value: Texts | None = None
    """The source column or columns to read, in place of the table's."""
    days: Annotated[tuple[Day | None, Day | None], AfterValidator(_in_order)] | None = None
    """Calendar days from the index, both ends included. Null leaves an end open."""
    hours: Annotated[tuple[Hour | None, Hour | None], AfterValidator(_in_order)] | None = None
    """Elapsed hours from the index, likewise."""
    before: Name | None = None
    """An `exists` column. Only events that end before the first that it found are used."""
    unit: Text | None = None
    convert: dict[Text, Factor | None] = Field(default_factory=dict)
    """Other units, and the factor from each to `unit`. Null discards a unit's events."""
    pick: Pick = "only"

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        if self.days and self.hours:
            raise ValueError('Give the window in "days" or in "hours", not both.')
        if self.convert and self.unit is None:
            raise ValueError('"convert" needs "unit", the unit that its factors lead to.')
        if self.convert.get(self.unit or "", 1) != 1 and self.unit in self.convert:
            raise ValueError(f'"convert" cannot change {quoted(self.unit)}, the wanted unit.')
        if not self.reads_values and (self.value or self.unit is not None):
            raise ValueError(f'The pick "{self.pick}" reads no "value" and takes no "unit".')
        return self

    @property
    def reads_values(self) -> bool:
        return self.pick in VALUE_PICKS

    @property
    def needs_index(self) -> bool:
        return bool(self.days or self.hours) or self.pick in ("nearest", "days_to", "age")


class Criterion(Frozen):
    """A condition that a row must meet. A missing value fails it."""

    column: Name
    among: Annotated[tuple[Code | StrictBool, ...], Field(min_length=1)] | None = Field(
        None, alias="in"
    )
    min: Bound | None = None
    max: Bound | None = None

    @model_validator(mode="after")
    def _is_list_or_range(self) -> Self:
        if (self.among is None) == (self.min is None and self.max is None):
            raise ValueError('Give either "in", or "min", "max" or both.')
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError('"min" is above "max".')
        return self


class Readings(Frozen):
    """How readers' ratings are stacked into a row for each reading, and joined to the truth."""

    case: Texts
    """The column of case ids. Give each of its names, if the tables differ."""
    ratings: Annotated[Texts, Field(max_length=MAX_RECIPE_COLUMNS)]
    """The columns of ratings. In a name, `*` stands for any text."""
    reader: Origin = "header"
    """What tells the reader: the name of the ratings' column, sheet or file, or a column."""
    reader_column: Name | None = None
    modality: Origin | None = None
    """Likewise. Left out, there is one modality."""
    modality_column: Name | None = None
    modality_first: StrictBool = False
    """Whether a name that holds both is like CT_R1, and not like R1_CT."""
    truth: Name | None = None
    """The column of the true diagnosis."""
    truth_in: Name | None = None
    """The file or sheet that has it. By default the one that has it and no ratings."""
    skip: tuple[Name, ...] = ()
    """Files and sheets that are not to be read."""

    @model_validator(mode="after")
    def _keys_fit_together(self) -> Self:
        for role, (origin, column) in self.origins.items():
            if (origin == "column") != (column is not None):
                raise ValueError(f'"{role}": "column" and "{role}_column" go together.')
        if self.truth_in and not self.truth:
            raise ValueError('"truth_in" needs "truth", the column of the true diagnosis.')
        return self

    @property
    def origins(self) -> dict[str, tuple[Origin | None, str | None]]:
        return {
            "reader": (self.reader, self.reader_column),
            "modality": (self.modality, self.modality_column),
        }


class Recipe(Frozen):
    """How files become one table."""

    format: Literal["table", "fhir", "omop"] = "table"
    read: ReadOptions = ReadOptions()
    missing: Annotated[
        Annotated[tuple[Code, ...], Tag("list")]
        | Annotated[dict[str, tuple[Code, ...]], Tag("columns")],
        Discriminator(_form_of_missing),
    ] = ()
    """Further missing-value codes: one list for every column, or a list for each column."""
    keep: tuple[Criterion, ...] = Field((), max_length=MAX_RECIPE_COLUMNS)
    """Eligibility, applied in order."""

    drop: tuple[str, ...] = ()
    """Columns of a wide file to leave out."""
    retain: tuple[str, ...] = ()
    """Columns of a wide file to keep as they are, although named like direct identifiers."""
    recode: dict[Name, dict[Name, Text]] = Field(default_factory=dict)
    """Columns of a wide file, and for each the cells to replace, matched as exact text."""
    subject: Name | None = None
    """The column of a wide file that identifies subjects."""
    repeats: StrictBool = False
    """Whether a subject of a wide file may have several rows."""
    encounter: Name | None = None
    """The column of a wide file that identifies each row. An appended row replaces the earlier
    one with its id."""
    readings: Readings | None = None
    """For a reader study whose ratings are spread over columns, sheets or files."""

    tables: dict[Name, TableRoles] = Field(default_factory=dict, max_length=MAX_RECIPE_COLUMNS)
    subjects: Name | None = None
    """The table whose subjects are the cohort."""
    index: Index | None = None
    columns: tuple[OutputColumn, ...] = Field((), max_length=MAX_RECIPE_COLUMNS)
    timezone: str = "UTC"
    """The zone of calendar days, and of times that have no offset."""
    as_of: Date | None = None
    """The last day that the data cover."""

    @field_validator("timezone")
    @classmethod
    def _refuse_unknown_zone(cls, name: str) -> str:
        if name != "UTC" and name not in (zones := available_timezones()):
            raise ValueError(unknown("time zone", name, sorted(zones)))
        return name

    @model_validator(mode="after")
    def _columns_fit_together(self) -> Self:
        if self.format != "omop" and any(each.descendants for each in self.selections):
            raise ValueError('"descendants" needs "format": "omop".')
        taken = set(ROW_NAMES)
        searches = [column.name for column in self.columns if column.pick == "exists"]
        for column in self.columns:
            name, key = quoted(column.name), column.name.strip().casefold()
            if key in taken:
                raise ValueError(f"The name {name} is taken. Give that column another.")
            taken.add(key)
            if column.needs_index and not self.index:
                raise ValueError(f'Column {name} is measured from the index: add an "index".')
            if column.before and column.before not in searches:
                raise ValueError(
                    f'"before" of column {name} must name an "exists" column, not '
                    f"{quoted(column.before)}. The recipe has {listed(searches)}."
                )
        self.columns_in_order()
        return self

    @property
    def selections(self) -> list[Index | OutputColumn]:
        """Each part that chooses events."""
        return [self.index, *self.columns] if self.index and self.index.table else [*self.columns]

    def columns_in_order(self) -> list[OutputColumn]:
        """Each after the column that its `before` names."""
        by_name = {column.name: column for column in self.columns}
        needs = {c.name: [c.before] if c.before else [] for c in self.columns}
        try:
            return [by_name[name] for name in TopologicalSorter(needs).static_order()]
        except CycleError as cycle:
            raise ValueError(f'"before" leads in a circle: {listed(cycle.args[1])}.') from None

    def given(self, *keys: str) -> list[str]:
        """Those of `keys` that differ from their defaults."""
        defaults = Recipe()
        return [key for key in keys if getattr(self, key) != getattr(defaults, key)]
