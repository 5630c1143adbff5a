"""The resource types that we read, and where each keeps its status, time, codes and value."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, TypeAlias

from msgspec import Raw, field, json

from analyses.importing.exports.fhir.datatypes import (
    CODE_SEPARATOR,
    FEW,
    LONGEST_TEXT,
    NO_CODES,
    NO_VALUE,
    NULL,
    Codes,
    Coding,
    Concept,
    Element,
    Identifier,
    Period,
    Reference,
    Short,
    Token,
    Value,
    Valued,
    unread,
    written,
)

IN_ERROR = "entered-in-error"
VERIFICATIONS = (IN_ERROR, "refuted", "unconfirmed", "provisional", "differential", "confirmed")

Finding: TypeAlias = tuple[Codes, Value]
Facts: TypeAlias = tuple[str | None, str | None, Sequence[Finding]]
"""A resource's status, its time, and a finding for each of its events."""


class Meta(Element):
    last_updated: Short | None = None


class Resource(Element, tag_field="resourceType", tag=True):
    id: Token | None = None
    meta: Meta | None = None
    subject: Reference | None = None

    def facts(self) -> Facts:
        raise NotImplementedError


class Link(Element):
    type: str | None = None
    other: Reference | None = None


class Patient(Resource):
    identifier: Annotated[list[Identifier], FEW] | None = None
    gender: Short | None = None
    birth_date: Short | None = None
    deceased_boolean: bool | None = None
    deceased_date_time: Short | None = None
    link: Annotated[list[Link], FEW] | None = None

    def facts(self) -> Facts:
        return None, self.birth_date, [(NO_CODES, written(self.gender or ""))]

    def identifiers(self) -> list[str]:
        return [token for each in self.identifier or () if (token := each.token())]

    def replacements(self) -> list[Reference]:
        return [link.other or Reference() for link in self.link or () if link.type == "replaced-by"]


class Component(Valued):
    code: Concept | None = None


class Observation(Valued, tag_field="resourceType", tag=True):
    # A Struct can inherit fields from one base only.
    id: Token | None = None
    meta: Meta | None = None
    subject: Reference | None = None
    status: Short | None = None
    code: Raw = NULL
    """Millions of observations share a few codes, so each spelling is decoded once."""
    effective_date_time: Short | None = None
    effective_instant: Short | None = None
    effective_period: Period | None = None
    component: Annotated[list[Component], FEW] | None = None

    def facts(self) -> Facts:
        time = self.effective_date_time or self.effective_instant or _start(self.effective_period)
        code = bytes(self.code)
        decode = _remembered_codes if len(code) < LONGEST_TEXT else _decoded_codes
        findings = [(decode(code), self.value())]
        if self.component:
            findings += [(_codes(part.code), part.value()) for part in self.component]
        return self.status, time, findings


class Condition(Resource):
    verification_status: Concept | Short | None = None
    code: Concept | None = None
    onset_date_time: Short | None = None
    onset_period: Period | None = None
    recorded_date: Short | None = None

    def facts(self) -> Facts:
        time = self.onset_date_time or _start(self.onset_period) or self.recorded_date
        return self._status(), time, [(_codes(self.code), NO_VALUE)]

    def _status(self) -> str | None:
        """FHIR's own code, wherever it stands among local ones."""
        if not isinstance(self.verification_status, Concept):
            return self.verification_status
        labels = [label.lower() for label in self.verification_status.labels()]
        return next((status for status in VERIFICATIONS if status in labels), labels[0])


class Encounter(Resource):
    status: Short | None = None
    class_: Coding | None = field(default=None, name="class")
    type: Annotated[list[Concept], FEW] | None = None
    period: Period | None = None

    def facts(self) -> Facts:
        concepts = [Concept([self.class_ or Coding()]), *(self.type or ())]
        return self.status, _start(self.period), [(_codes_of_all(concepts), NO_VALUE)]


class Procedure(Resource):
    status: Short | None = None
    code: Concept | None = None
    performed_date_time: Short | None = None
    performed_period: Period | None = None

    def facts(self) -> Facts:
        time = self.performed_date_time or _start(self.performed_period)
        return self.status, time, [(_codes(self.code), NO_VALUE)]


class Prediction(Element):
    probability_decimal: float | Short | None = None
    probability_range: Element | None = None


class RiskAssessment(Resource):
    status: Short | None = None
    code: Concept | None = None
    method: Concept | None = None
    occurrence_date_time: Short | None = None
    prediction: Annotated[list[Prediction], FEW] | None = None

    def facts(self) -> Facts:
        codes = _codes_of_all([self.code, self.method])
        return self.status, self.occurrence_date_time, [(codes, self._probability())]

    def _probability(self) -> Value:
        predictions = self.prediction or ()
        for prediction in predictions:
            if prediction.probability_decimal is not None:
                return written(prediction.probability_decimal)
        is_range = any(prediction.probability_range for prediction in predictions)
        return unread("probabilityRange") if is_range else NO_VALUE


class Request(Element):
    method: str | None = None
    url: Short | None = None


class Entry(Element):
    full_url: Short | None = None
    request: Request | None = None
    resource: Raw = NULL


class Bundle(Element, tag_field="resourceType", tag=True):
    entry: list[Raw] | None = None


Clinical: TypeAlias = Resource | Observation
"""Any resource that gives events."""


def _start(period: Period | None) -> str | None:
    return period.start if period else None


def _codes(concept: Concept | None) -> Codes:
    return concept.codes() if concept else NO_CODES


def _decoded_codes(code: bytes) -> Codes:
    return _codes(json.decode(b'{"code":%b}' % code, type=Component).code)  # errors name the field


_remembered_codes = lru_cache(maxsize=10_000)(_decoded_codes)


def _codes_of_all(concepts: Sequence[Concept | None]) -> Codes:
    each = [_codes(concept) for concept in concepts]
    codes = CODE_SEPARATOR.join(codes for codes, _ in each if codes)
    return codes, ", ".join(meaning for _, meaning in each if meaning)
