"""Bodies that bring files or rows. They go to a spool, and are never held whole for long."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import msgspec
from rest_framework import parsers

from analyses.api.errors import TooLarge
from analyses.bodies import (
    MAX_UPLOAD_BYTES,
    Body,
    json_object,
    refuse_long_recipe,
    refuse_unknown,
    spool_form,
)
from analyses.importing import MAX_FILE_BYTES
from analyses.services.imports import Delivery
from analyses.spool import Spool
from stats_engine import InputError
from stats_engine.errors import quoted

MAX_ROWS_BYTES = 32_000_000
FORM_FIELDS = ("file", "recipe", "append", "as_of")
JSON_KEYS = ("rows", "recipe", "append", "as_of")
NO_FILE = 'Send the table as a file in the form field "file": curl -F file=@my.csv'


class _DeliveryParser(parsers.BaseParser):
    def parse(self, stream: Any, media_type: str | None = None, parser_context: Any = None) -> Any:
        """The spool is closed if the body is refused. Otherwise that is the view's to do."""
        spool = Spool()
        try:
            return self.deliver(Body(stream, parser_context["request"].META), spool)
        except BaseException:
            spool.close()
            raise

    def deliver(self, body: Body, spool: Spool) -> Delivery:
        raise NotImplementedError


class FormParser(_DeliveryParser):
    media_type = "multipart/form-data"

    def deliver(self, body: Body, spool: Spool) -> Delivery:
        if body.size > MAX_UPLOAD_BYTES:
            raise TooLarge(MAX_FILE_BYTES)
        form, attached = spool_form(body, spool, FORM_FIELDS)
        for name in form:
            if len(form.getlist(name)) > 1 or name in attached:
                raise InputError(f"The form has the field {quoted(name)} more than once.")
        fields = {name: str(form[name]).encode() for name in form} | attached
        refuse_unknown("form field", fields, FORM_FIELDS)
        if "file" in fields or not spool.files:
            raise InputError(NO_FILE)
        recipe = _recipe_in_form(fields.get("recipe", b""))
        return Delivery(spool, recipe, _append(fields), as_of=_as_of(fields))


class RowsParser(_DeliveryParser):
    """The rows are passed on as a JSON file, without becoming objects here."""

    media_type = "application/json"

    def deliver(self, body: Body, spool: Spool) -> Delivery:
        if body.size > MAX_ROWS_BYTES:
            raise TooLarge(MAX_ROWS_BYTES, "Send more rows than that as a file.")
        text = body.read(body.size)
        try:
            parts = msgspec.json.decode(text, type=dict[str, msgspec.Raw])
        except (ValueError, RecursionError) as error:
            raise InputError(f"The body is not a valid JSON object: {error}.") from None
        refuse_unknown("key", parts, JSON_KEYS)
        rows = memoryview(parts.pop("rows", b""))
        if bytes(rows[:1]) != b"[":
            raise InputError('"rows" is required, as a list with an object for each row.')
        spool.write(rows)
        spool.end_file("rows.json")
        rest = {key: bytes(part) for key, part in parts.items() if bytes(part) != b"null"}
        recipe = _recipe_in_json(rest["recipe"]) if "recipe" in rest else None
        return Delivery(spool, recipe, _append(rest), as_of=_as_of(rest))


def _recipe_in_form(text: bytes) -> dict[str, Any] | str | None:
    refuse_long_recipe(len(text))
    if text.lstrip().startswith((b"{", b"[")):
        return json_object(text, "The recipe")
    return text.decode(errors="replace").strip() or None


def _recipe_in_json(text: bytes) -> Any:
    refuse_long_recipe(len(text))
    recipe = json_object(b'{"recipe": %b}' % text, "The recipe")["recipe"]
    if not isinstance(recipe, dict | str):
        raise InputError('"recipe" must be an object, or the name of one of the study\'s recipes.')
    return recipe


def _as_of(fields: Mapping[str, bytes]) -> date | None:
    """An empty one is refused, since a script's unset variable would silently mean no limit."""
    if "as_of" not in fields:
        return None
    try:
        return msgspec.convert(fields["as_of"].decode().strip('"'), date)
    except ValueError:
        raise InputError('"as_of" must be a date, such as 2024-06-30.') from None


def _append(fields: Mapping[str, bytes]) -> bool:
    given = fields.get("append", b"").lower() or b"false"
    if given not in (b"true", b"false"):
        raise InputError('"append" must be true or false.')
    return given == b"true"
