"""Request bodies as both doors read them. Files go to a spool, and are never held whole."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Protocol, cast

from django.core.files.uploadhandler import FileUploadHandler
from django.http import QueryDict
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from pydantic_core import from_json

from analyses.importing import MAX_FILE_BYTES
from analyses.spool import Spool
from stats_engine import InputError
from stats_engine.errors import quoted, unknown

MAX_JSON_BYTES = 1_000_000
MAX_UPLOAD_BYTES = MAX_FILE_BYTES + 10 * MAX_JSON_BYTES  # room for a recipe and the form's framing
MAX_DEPTH = 20


class Stream(Protocol):
    def read(self, size: int, /) -> bytes: ...


class Body:
    """Django takes a dropped connection for the form's end, and would miss the last fields."""

    def __init__(self, stream: Stream, meta: dict[str, Any]) -> None:
        self.meta, self.size = meta, int(meta.get("CONTENT_LENGTH") or 0)
        self._stream, self._unread = stream, self.size

    def read(self, size: int) -> bytes:
        piece = self._stream.read(size)
        self._unread -= len(piece)
        if self._unread and not piece:
            raise InputError("The upload was cut short. Send it again.")
        return piece


def spool_form(
    body: Body, spool: Spool, file_fields: Sequence[str] = ("file",)
) -> tuple[QueryDict, dict[str, bytes]]:
    """Spool the field "file". Returns the plain fields, and the others that came as files."""
    spooler = _Spooler(spool, file_fields)
    try:
        form, _ = MultiPartParser(body.meta, cast(Any, body), [spooler], "utf-8").parse()
    except MultiPartParserError as error:
        raise InputError(f"The form is malformed: {error}") from None
    return form, spooler.attached


class _Spooler(FileUploadHandler):
    chunk_size = 2**20

    def __init__(self, spool: Spool, file_fields: Sequence[str]) -> None:
        super().__init__()
        self.attached: dict[str, bytes] = {}
        self._spool, self._file_fields = spool, file_fields

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        if self.field_name == "file":
            self._spool.write(raw_data)
        else:
            refuse_unknown("form field", [self.field_name], self._file_fields)
            refuse_long_recipe(start + len(raw_data))
            earlier = self.attached[self.field_name] if start else b""
            self.attached[self.field_name] = earlier + raw_data

    def file_complete(self, file_size: int) -> None:
        if self.field_name == "file":
            self._spool.end_file(str(self.file_name))

    def upload_interrupted(self) -> None:
        raise InputError(f"The upload ends in the middle of {quoted(self.file_name)}.")


def refuse_long_recipe(size: int) -> None:
    if size > MAX_JSON_BYTES:
        raise InputError(f"The recipe is over the limit of {MAX_JSON_BYTES:,} bytes.")


def refuse_unknown(what: str, given: Iterable[str], valid: Sequence[str]) -> None:
    for name in given:
        if name not in valid:
            raise InputError(unknown(what, name, valid))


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
