"""FHIR R4's data types, with only the fields that we read. Null is as good as absent."""

import re
from typing import Annotated, TypeAlias

import msgspec
from msgspec import Meta, Raw
from msgspec.structs import fields

LONGEST_TEXT = 1000
LONGEST_LIST = 1000
CODE_SEPARATOR = "\x1f"  # FHIR's strings hold no such control characters
TYPE_AND_ID = re.compile(r"([A-Z][A-Za-z]+)/[^/]+(/_history/[^/]*)?$")

Short: TypeAlias = Annotated[str, Meta(max_length=LONGEST_TEXT)]
Token: TypeAlias = Short | int
"""An id or a code. Those that consist of digits are often sent as numbers."""
FEW = Meta(max_length=LONGEST_LIST)
NULL = Raw(b"null")

Codes: TypeAlias = tuple[str | None, str | None]
"""Each `system|code` of a concept in one text, and what they mean."""
NO_CODES: Codes = None, None

Value: TypeAlias = tuple[float | None, str | None, str | None, str | None, str | None]
"""Number, text, comparator, unit, and what the report should count as unread."""
NO_VALUE: Value = None, None, None, None, None


class Element(msgspec.Struct, rename="camel", gc=False):
    """Decoding checks the fields that are declared, and passes over all others."""


class Coding(Element):
    system: Short | None = None
    code: Token | None = None
    display: str | None = None


class Concept(Element):
    coding: Annotated[list[Coding], FEW] | None = None
    text: str | None = None

    def codes(self) -> Codes:
        """A concept without a code is known by its words."""
        codes, meaning = [], None
        for coding in self.coding or ():
            if coding.code is not None and (code := str(coding.code).strip()):
                codes.append(f"{(coding.system or '').strip()}|{code}")
            meaning = meaning or coding.display
        if not codes and (words := (self.text or meaning or "").strip()):
            codes.append(f"|{words[:LONGEST_TEXT]}")
        return CODE_SEPARATOR.join(codes), (meaning or self.text or "")[:LONGEST_TEXT]

    def labels(self) -> list[str]:
        """Its codes without their systems."""
        codes = self.codes()[0] or ""
        return [code.partition("|")[2] for code in codes.split(CODE_SEPARATOR)]


class Identifier(Element):
    system: Short | None = None
    value: Token | None = None

    def token(self) -> str | None:
        """As a search spells it."""
        value = "" if self.value is None else str(self.value).strip()
        return f"{(self.system or '').strip()}|{value}" if value else None


class Reference(Element):
    reference: Short | None = None
    identifier: Identifier | None = None
    type: str | None = None

    def patient_identifier(self) -> str | None:
        """Unless the reference says that it is to something else, such as a Group."""
        named = TYPE_AND_ID.search(self.reference or "")
        kind = self.type or (named[1] if named else "Patient")
        is_patient = kind.rpartition("/")[2] == "Patient"
        return self.identifier.token() if self.identifier and is_patient else None


class Period(Element):
    start: Short | None = None


class Quantity(Element):
    value: float | Short | None = None
    comparator: Short | None = None
    unit: Short | None = None
    code: Short | None = None


class Valued(Element):
    """The `value[x]` of an Observation, or of one of its components."""

    value_quantity: Quantity | None = None
    value_integer: float | Short | None = None
    value_boolean: bool | None = None
    value_string: str | float | None = None
    value_codeable_concept: Concept | None = None
    data_absent_reason: Concept | None = None
    value_range: Raw = NULL
    value_ratio: Raw = NULL
    value_sampled_data: Raw = NULL
    value_time: Raw = NULL
    value_date_time: Raw = NULL
    value_period: Raw = NULL
    # Not of R4, yet sent:
    value_decimal: Raw = NULL
    value_coding: Raw = NULL
    value_attachment: Raw = NULL
    value_reference: Raw = NULL

    def value(self) -> Value:
        if self.data_absent_reason:
            return unread("dataAbsentReason")
        if (quantity := self.value_quantity) and quantity.value is not None:
            unit = quantity.code or quantity.unit
            return written(quantity.value, quantity.comparator, unit)
        if self.value_boolean is not None:
            return written(float(self.value_boolean))
        for plain in self.value_integer, self.value_string:
            if plain is not None and plain != "":
                return written(plain)
        if self.value_codeable_concept:
            return written(self.value_codeable_concept.labels()[0])
        for name, spelling in UNREAD_VALUES:
            if getattr(self, name) != NULL:
                return unread(spelling)
        return NO_VALUE


UNREAD_VALUES = [(each.name, each.encode_name) for each in fields(Valued) if each.type is Raw]


def written(value: float | str, comparator: str | None = None, unit: str | None = None) -> Value:
    """A number that was sent as a string stays text, to be read like any other cell."""
    if not isinstance(value, str):
        return value, None, comparator, unit, None
    if len(value) > LONGEST_TEXT:
        return None, f"{value[:LONGEST_TEXT]}…", comparator, unit, "long text"
    return None, value, comparator, unit, None


def unread(what: str | None) -> Value:
    return None, None, None, None, what
