"""Request bodies, refused early if they are too large or hold what could not be stored."""

import math
from collections.abc import Mapping
from typing import IO, Any

from pydantic_core import from_json
from rest_framework import parsers

from analyses.api.errors import TooLarge
from stats_engine import InputError

MAX_JSON_BYTES = 1_000_000
MAX_DEPTH = 20


class JSONObjectParser(parsers.BaseParser):
    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        text = stream.read(MAX_JSON_BYTES + 1)
        if len(text) > MAX_JSON_BYTES:
            raise TooLarge(MAX_JSON_BYTES)
        return json_object(text, "The body")


def json_object(text: str | bytes, what: str) -> dict[str, Any]:
    try:
        value = from_json(text, allow_inf_nan=False)
    except ValueError as error:
        raise InputError(f"{what} is not valid JSON: {error}.") from None
    if not isinstance(value, dict):
        raise InputError(f"{what} must be a JSON object.")
    _refuse_unstorable(value, what, depth=0)
    return value


def _refuse_unstorable(value: object, what: str, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(f"{what} is nested more than {MAX_DEPTH} deep.")
    if isinstance(value, str) and "\0" in value:
        raise InputError(f"{what} holds a NUL character.")
    if isinstance(value, float) and not math.isfinite(value):
        raise InputError(f"{what} holds a number that is too large.")
    if isinstance(value, dict | list):
        for part in [*value, *value.values()] if isinstance(value, dict) else value:
            _refuse_unstorable(part, what, depth + 1)
