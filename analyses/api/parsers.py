"""Request bodies, refused early if they are too large or hold what could not be stored."""

from collections.abc import Mapping
from typing import IO, Any

from rest_framework import parsers

from analyses.api.errors import TooLarge
from analyses.bodies import MAX_JSON_BYTES, json_object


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
