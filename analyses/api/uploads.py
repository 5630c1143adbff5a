"""Bodies that bring files or rows. They go to a spool, and are never held whole for long."""

from collections.abc import Iterable, Mapping
from typing import IO, Any, cast

import msgspec
from django.core.files.uploadhandler import FileUploadHandler
from django.http.multipartparser import MultiPartParser, MultiPartParserError
from rest_framework import parsers

from analyses.api.errors import TooLarge
from analyses.api.parsers import MAX_JSON_BYTES, json_object
from analyses.importing import MAX_FILE_BYTES
from analyses.services.imports import Delivery
from analyses.spool import Spool
from stats_engine import InputError
from stats_engine.errors import quoted, unknown

MAX_UPLOAD_BYTES = MAX_FILE_BYTES + 10 * MAX_JSON_BYTES  # room for a recipe and the form's framing
MAX_ROWS_BYTES = 32_000_000
FORM_FIELDS = ("file", "recipe", "append")
JSON_KEYS = ("rows", "recipe", "append")
NO_FILE = 'Send the table as a file in the form field "file": curl -F file=@my.csv'


class _Body:
    """Django takes a dropped connection for the form's end, and would miss the last fields."""

    def __init__(self, stream: IO[bytes], meta: dict[str, Any]) -> None:
        self.meta, self.size = meta, int(meta["CONTENT_LENGTH"])
        self._stream, self._unread = stream, self.size

    def read(self, size: int) -> bytes:
        piece = self._stream.read(size)
        self._unread -= len(piece)
        if self._unread and not piece:
            raise InputError("The upload was cut short. Send it again.")
        return piece


class _DeliveryParser(parsers.BaseParser):
    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        """The spool is closed if the body is refused. Otherwise that is the view's to do."""
        spool = Spool()
        try:
            return self.deliver(_Body(stream, parser_context["request"].META), spool)
        except BaseException:
            spool.close()
            raise

    def deliver(self, body: _Body, spool: Spool) -> Delivery:
        raise NotImplementedError


class FormParser(_DeliveryParser):
    media_type = "multipart/form-data"

    def deliver(self, body: _Body, spool: Spool) -> Delivery:
        if body.size > MAX_UPLOAD_BYTES:
            raise TooLarge(MAX_FILE_BYTES)
        spooler = _Spooler(spool)
        try:
            form, _ = MultiPartParser(body.meta, cast(Any, body), [spooler], "utf-8").parse()
        except MultiPartParserError as error:
            raise InputError(f"The form is malformed: {error}") from None
        for name in form:
            if len(form.getlist(name)) > 1 or name in spooler.attached:
                raise InputError(f"The form has the field {quoted(name)} more than once.")
        fields = {name: str(form[name]).encode() for name in form} | spooler.attached
        _refuse_unknown("form field", fields, FORM_FIELDS)
        if "file" in fields or not spool.files:
            raise InputError(NO_FILE)
        return Delivery(spool, _recipe_in_form(fields.get("recipe", b"")), _append(fields))


class RowsParser(_DeliveryParser):
    """The rows are passed on as a JSON file, without becoming objects here."""

    media_type = "application/json"

    def deliver(self, body: _Body, spool: Spool) -> Delivery:
        if body.size > MAX_ROWS_BYTES:
            raise TooLarge(MAX_ROWS_BYTES, "Send more rows than that as a file.")
        text = body.read(body.size)
        try:
            parts = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        except (ValueError, RecursionError) as error:
            raise InputError(f"The body is not a valid JSON object: {error}.") from None
        _refuse_unknown("key", parts, JSON_KEYS)
        rows = memoryview(parts.pop("rows", b""))
        if bytes(rows[:1]) != b"[":
            raise InputError('"rows" is required, as a list with an object for each row.')
        spool.write(rows)
        spool.end_file("rows.json")
        rest = {key: bytes(part) for key, part in parts.items() if bytes(part) != b"null"}
        recipe = _recipe_in_json(rest["recipe"]) if "recipe" in rest else None
        return Delivery(spool, recipe, _append(rest))


class _Spooler(FileUploadHandler):
    chunk_size = 2**20

    def __init__(self, spool: Spool) -> None:
        super().__init__()
        self.attached: dict[str, bytes] = {}
        """The other fields, where they come as files."""
        self._spool = spool

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        if self.field_name == "file":
            self._spool.write(raw_data)
        else:
            _refuse_unknown("form field", [self.field_name], FORM_FIELDS)
            _refuse_long(start + len(raw_data))
            earlier = self.attached[self.field_name] if start else b""
            self.attached[self.field_name] = earlier + raw_data

    def file_complete(self, file_size: int) -> None:
        if self.field_name == "file":
            self._spool.end_file(str(self.file_name))

    def upload_interrupted(self) -> None:
        raise InputError(f"The upload ends in the middle of {quoted(self.file_name)}.")


def _recipe_in_form(text: bytes) -> dict[str, Any] | str | None:
    _refuse_long(len(text))
    if text.lstrip().startswith((b"{", b"[")):
        return json_object(text, "The recipe")
    return text.decode(errors="replace").strip() or None


def _recipe_in_json(text: bytes) -> Any:
    _refuse_long(len(text))
    recipe = json_object(b'{"recipe": %b}' % text, "The recipe")["recipe"]
    if not isinstance(recipe, dict | str):
        raise InputError('"recipe" must be an object, or the name of one of the study\'s recipes.')
    return recipe


def _append(fields: Mapping[str, bytes]) -> bool:
    given = fields.get("append", b"").lower() or b"false"
    if given not in (b"true", b"false"):
        raise InputError('"append" must be true or false.')
    return given == b"true"


def _refuse_long(size: int) -> None:
    if size > MAX_JSON_BYTES:
        raise InputError(f"The recipe is over the limit of {MAX_JSON_BYTES:,} bytes.")


def _refuse_unknown(what: str, given: Iterable[str], valid: tuple[str, ...]) -> None:
    for name in given:
        if name not in valid:
            raise InputError(unknown(what, name, valid))
