"""JSON that is too large to hold, taken apart into Bundle entries that are not."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any, TypeAlias

import ijson
import msgspec

from stats_engine import InputError

MAX_RESOURCE_BYTES = 100_000_000
MAX_RESOURCE_PARTS = 2_000_000
MAX_DEPTH = 200

OPENINGS = {"start_map", "start_array"}
TOO_DEEP = "Its JSON is nested too deeply to be FHIR."

Piece: TypeAlias = tuple[bool, bytes]
"""Whether it is a Bundle's entry, and its JSON."""
Json: TypeAlias = dict[str, Any]


class Splitter:
    """Gives each entry as soon as it ends, and then what is left of the resource that held it."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._bytes = self._parts = 0  # since the last piece
        # Not `ijson.items`, whose paths take memory by the square of the depth.
        self._events = ijson.basic_parse(
            ijson.from_iter(self._counted(chunks)), multiple_values=True, use_float=True
        )

    def __iter__(self) -> Iterator[Piece]:
        try:
            yield from self._documents(depth=0)
        except (ijson.JSONError, UnicodeDecodeError):
            raise msgspec.DecodeError from None  # ijson's message quotes the file

    def _documents(self, depth: int) -> Iterator[Piece]:
        _refuse_depth(depth)
        for event, value in self._events:
            if event == "end_array":
                return
            if event == "start_array":
                yield from self._documents(depth + 1)
            else:
                yield self._piece(False, (yield from self._resource(event, value, depth)))

    def _resource(self, event: str, value: Any, depth: int) -> Generator[Piece, None, Any]:
        if event != "start_map":
            return self._value(event, value, depth)
        _refuse_depth(depth)
        resource: Json = {}
        for key, event, value in self._fields():
            # Sorted keys put "entry" before "resourceType".
            may_be_bundle = resource.get("resourceType", "Bundle") == "Bundle"
            if key == "entry" and event == "start_array" and may_be_bundle:
                yield from self._entries(depth + 2)
            else:
                resource[key] = self._value(event, value, depth + 1)
        return resource

    def _entries(self, depth: int) -> Iterator[Piece]:
        for event, value in self._events:
            if event == "end_array":
                return
            if event != "start_map":
                yield self._piece(True, self._value(event, value, depth))
                continue
            entry: Json = {}
            for key, event, value in self._fields():
                if key == "resource":
                    entry[key] = yield from self._resource(event, value, depth + 1)
                else:
                    entry[key] = self._value(event, value, depth + 1)
            yield self._piece(True, entry)

    def _fields(self) -> Iterator[tuple[str, str, Any]]:
        """An object's keys, each with the first event of its value."""
        for event, key in self._events:
            if event == "end_map":
                return
            yield key, *next(self._events)

    def _value(self, event: str, value: Any, depth: int) -> Any:
        if event not in OPENINGS:
            return value
        _refuse_depth(depth)
        self._parts += 1
        if self._parts > MAX_RESOURCE_PARTS:
            raise InputError(f"A resource has more than {MAX_RESOURCE_PARTS:,} objects and lists.")
        if event == "start_array":
            items = iter(self._events.__next__, ("end_array", None))
            return [self._value(event, value, depth + 1) for event, value in items]
        fields: Json = {}
        for event, value in self._events:  # most of the time goes here, so `_fields` is not used
            if event == "map_key":
                key = value
            elif event == "end_map":
                break
            else:
                fields[key] = self._value(event, value, depth + 1) if event in OPENINGS else value
        return fields

    def _piece(self, is_entry: bool, content: Any) -> Piece:
        self._bytes = self._parts = 0
        return is_entry, msgspec.json.encode(content)

    def _counted(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            if self._bytes > MAX_RESOURCE_BYTES:
                raise InputError(f"A resource has more than {MAX_RESOURCE_BYTES:,} bytes.")
            self._bytes += len(chunk)
            yield chunk


def _refuse_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise InputError(TOO_DEEP)
