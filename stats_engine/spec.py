"""The description of an analysis: the same in Python, on the command line and over REST."""

import math
import secrets
from collections import Counter
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializeAsAny,
    StrictFloat,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

from stats_engine.errors import listed, quoted
from stats_engine.labels import label_key
from stats_engine.validation import Frozen, validated

MAX_MARKERS = 1000
MAX_LABELS = 1000
MAX_NAME_LENGTH = 1000
MAX_SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps exact

Limits = tuple[StrictFloat | None, StrictFloat | None]  # or false would be a limit of 0


def _one_label(given: object) -> object:
    if not isinstance(given, str | bool | int | float) or given != given:
        raise ValueError(f"A label is text, a number, true or false, not {quoted(given)}.")
    return given


def _one_label_or_several(given: object) -> object:
    if not isinstance(given, list | tuple):
        return _one_label(given)
    if not 1 <= len(given) <= MAX_LABELS:
        raise ValueError(f"Give between 1 and {MAX_LABELS} labels.")
    return [_one_label(label) for label in given]


def _distinct_levels(given: object) -> object:
    if isinstance(given, list | tuple):
        counts = Counter(label_key(level) for level in given)
        if repeated := [level for level, count in counts.items() if count > 1]:
            raise ValueError(f"{listed(repeated)} is listed twice (letter case does not count).")
    return given


def _column_names(given: object) -> object:
    names = given if isinstance(given, list) else [given]
    if given is not None and not all(isinstance(name, str) for name in names):
        raise ValueError(f"Give a column's name, not {quoted(given)}.")
    return given


def _bare_column(given: object) -> object:
    return {"column": given} if isinstance(given, str) else given


def stand_in(limit: float, side: Literal[-1, 1]) -> float:
    """The value that is kept for every result below (-1) or above (1) a detection limit."""
    return limit + side * (abs(limit) / 2 if limit else 1)


def _usable_limits(limits: Limits) -> Limits | None:
    low, high = limits
    if low is not None and high is not None and low > high:
        raise ValueError(f"They are [low, high], but {low:g} is above {high:g}.")
    if any(limit and not 1e-300 <= abs(limit) <= 1e300 for limit in limits):
        raise ValueError("A limit is 0, or between 1e-300 and 1e300 in size.")
    return None if low is None and high is None else limits


Name = Annotated[str, Field(min_length=1, max_length=MAX_NAME_LENGTH)]
Label = Annotated[str | bool | int | float, BeforeValidator(_one_label)]
Labels = Annotated[str | bool | int | float | list[Label], BeforeValidator(_one_label_or_several)]
Levels = Annotated[
    list[Label], Field(min_length=2, max_length=MAX_LABELS), BeforeValidator(_distinct_levels)
]
RoleColumns = Annotated[str | list[str] | None, BeforeValidator(_column_names)]


def as_list(given: Any) -> list[Any]:
    """The items of a field that takes nothing, one item or a list."""
    if given is None:
        return []
    return given if isinstance(given, list) else [given]


class Term(Frozen):
    """One column's part in a panel: weight * (value - centre) / scale."""

    column: Name
    weight: StrictFloat
    centre: StrictFloat = 0.0
    scale: StrictFloat = Field(default=1.0, gt=0)
    levels: Levels | None = None
    """The order of a text-valued column, whose values then are 0, 1, 2, ..."""
    limits: Annotated[Limits, AfterValidator(_usable_limits)] | None = None
    """Of detection. A result beyond one takes the value that stood in for it at fitting."""

    @model_validator(mode="after")
    def _is_measured_or_graded(self) -> Self:
        if self.limits and self.levels:
            raise ValueError('A term takes "limits" or "levels", not both.')
        return self

    @property
    def reading(self) -> "Marker":
        """Its column as a marker, which is how the values are read."""
        return Marker(column=self.column, levels=self.levels, limits=self.limits)


class PanelOrigin(Frozen):
    """The table that a panel was fitted to, on which it looks better than it is."""

    rows: int = Field(ge=1, le=MAX_SEED)
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    """Of the panel's sorted sums in that table."""
    analysis: UUID | None = None
    version: int | None = Field(default=None, ge=1, le=MAX_SEED)
    """Of the study's data. This and `analysis` are null unless a server fitted it."""


class Panel(Frozen):
    """A score worked out from several columns, with coefficients that were fitted earlier."""

    terms: list[Term] = Field(min_length=1, max_length=MAX_MARKERS)
    intercept: StrictFloat = 0.0
    max_weight: StrictFloat | None = None
    """With `min_weight`: the largest and the smallest term are added, in place of all of them."""
    min_weight: StrictFloat | None = None
    link: Literal["identity", "logistic"] = "identity"
    """`logistic` turns the sum s into the risk 1 / (1 + exp(-s))."""
    origin: PanelOrigin | None = Field(default=None, exclude_if=lambda origin: origin is None)

    @model_validator(mode="after")
    def _has_both_extremes_or_neither(self) -> Self:
        if (self.max_weight is None) != (self.min_weight is None):
            raise ValueError('Give both "max_weight" and "min_weight", or neither.')
        return self


class Marker(Frozen):
    """A test, biomarker, rating or risk score."""

    column: Name
    name: Name = Field(default_factory=lambda fields: fields.get("column"))
    """What results call it; by default its column."""
    direction: Literal["higher", "lower", "both"] = "higher"
    """Which values suggest the condition. It is never chosen from the data."""
    levels: Levels | None = None
    """The order of a text-valued marker, lowest first."""
    limits: Annotated[Limits, AfterValidator(_usable_limits)] | None = None
    """Of detection, as [low, high]; either may be null. The values beyond each are tied."""
    # Absent rather than null, so that other specs keep their JSON and their hashes.
    panel: Panel | None = Field(default=None, exclude_if=lambda panel: panel is None)
    """Works the marker out from other columns. `column` then only names the scores."""
    narrowed: list[Name] | None = Field(default=None, exclude_if=lambda columns: not columns)
    """The panel's columns in which an import found narrower detection limits. It sets this."""

    @model_validator(mode="after")
    def _is_measured_or_graded(self) -> Self:
        if self.limits and self.levels:
            raise ValueError('A marker takes "limits" or "levels", not both.')
        if self.panel and (self.limits or self.levels):
            raise ValueError('A panel has no "limits" or "levels" but those of its terms.')
        return self

    @property
    def inputs(self) -> "list[Marker] | list[Term]":
        """What is read from the table: its own column, or its panel's."""
        return self.panel.terms if self.panel else [self]

    @property
    def measurable(self) -> tuple[float, float]:
        """The limits, infinite where there is none."""
        low, high = self.limits or (None, None)
        return -math.inf if low is None else low, math.inf if high is None else high

    @property
    def measurable_scores(self) -> tuple[float, float]:
        """The same for its scores, which rise towards the condition."""
        low, high = self.measurable
        return (-high, -low) if self.direction == "lower" else (low, high)


class Pattern(Marker):
    """Every column whose name matches, each as a marker."""

    pattern: Name
    """`*` stands for any text, and `?` for one character."""
    column: SkipJsonSchema[str] = Field(default="", exclude=True)
    """The pattern again, for whatever only shows a marker's column."""
    exclude: list[Name] = Field(default_factory=list, max_length=MAX_MARKERS)
    """Columns, or patterns, to leave out."""
    unusable: list[str] | None = None
    """The matches that an import could not read with certainty. Completing the spec sets it."""
    column_limits: dict[str, Annotated[Limits, AfterValidator(_usable_limits)]] | None = None
    """The detection limits that an import found among the matches. Likewise set."""

    @model_validator(mode="before")
    @classmethod
    def _stands_for_plain_columns(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in Marker.model_fields.keys() - {"name", "direction"}:
            if given.get(key) is not None:
                raise ValueError(f'A "pattern" takes no "{key}". List such a marker by itself.')
        text = given.get("pattern")
        shown = text if isinstance(text, str) and 0 < len(text) <= MAX_NAME_LENGTH else "pattern"
        return {"name": shown} | given | {"column": shown}

    @property
    def inputs(self) -> list[Marker]:
        """None by name."""
        return []

    def member(self, column: str) -> Marker:
        limits = (self.column_limits or {}).get(column)
        marker = {"column": column, "direction": self.direction, "limits": limits}
        return validated(Marker, marker, at=f"The match {quoted(column)}")


def _column_or_pattern(given: object) -> object:
    is_pattern = isinstance(given, dict) and "pattern" in given
    return Pattern.model_validate(given) if is_pattern else _bare_column(given)


class Reference(Frozen):
    """The truth that markers are judged against."""

    column: Name
    kind: Literal["binary", "ordinal", "continuous", "survival", "fuzzy"] = "binary"
    positive: Labels | None = None
    """The label or labels of the condition; optional for 0/1, true/false and yes/no."""
    negative: Labels | None = None
    """The labels of controls, where there are more than two. Other rows are excluded."""
    levels: Levels | None = None
    """The order of an ordinal reference, lowest first."""
    time: Name | None = None
    """The follow-up column of a survival reference."""

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if self.levels is not None and self.kind != "ordinal":
            raise ValueError('"levels" belongs to a reference of kind "ordinal".')
        if (self.time is not None) != (self.kind == "survival"):
            raise ValueError('A reference of kind "survival" needs "time", and no other takes it.')
        positive = {label_key(label) for label in as_list(self.positive)}
        if both := [label for label in as_list(self.negative) if label_key(label) in positive]:
            raise ValueError(f'{listed(both)} cannot be both "positive" and "negative".')
        return self


GivenMarker = Annotated[
    SerializeAsAny[Marker],
    BeforeValidator(_column_or_pattern, json_schema_input_type=str | Marker | Pattern),
]
GivenReference = Annotated[
    Reference, BeforeValidator(_bare_column, json_schema_input_type=str | Reference)
]


class Spec(Frozen):
    """One analysis."""

    method: Name
    reference: GivenReference | None = None
    markers: list[GivenMarker] = Field(default_factory=list, max_length=MAX_MARKERS)
    columns: dict[str, RoleColumns] = Field(default_factory=dict)
    """Further roles, such as `group`, and the column that plays each."""
    role_limits: dict[str, Annotated[Limits, AfterValidator(_usable_limits)]] | None = Field(
        default=None, exclude_if=lambda limits: not limits
    )
    """By column, the detection limits of covariates and baselines. An import sets it."""
    options: dict[str, Any] = Field(default_factory=dict)
    """The method's own options."""
    seed: int = Field(default_factory=lambda: secrets.randbits(31), ge=0, le=MAX_SEED)
    """Fixes all random draws; drawn and recorded when left out."""

    @model_validator(mode="before")
    @classmethod
    def _null_means_left_out(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        known = cls.__pydantic_fields__
        return {key: value for key, value in given.items() if value is not None or key not in known}

    @property
    def inputs(self) -> list[Marker | Term]:
        """Of all the markers."""
        return [each for marker in self.markers for each in marker.inputs]

    @property
    def patterns(self) -> list[Pattern]:
        return [marker for marker in self.markers if isinstance(marker, Pattern)]

    @property
    def used_columns(self) -> list[str]:
        """Every column that it names, once. `columns_read` adds those of its patterns."""
        names = [each.column for each in self.inputs]
        if self.reference:
            names += [self.reference.column, *as_list(self.reference.time)]
        for columns in self.columns.values():
            names += as_list(columns)
        return list(dict.fromkeys(names))

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
