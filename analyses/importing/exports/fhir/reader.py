"""Finds every resource in NDJSON and in Bundles, and hands it to the stage."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, groupby
from typing import Annotated, BinaryIO, Union

import msgspec
from msgspec import DecodeError, Raw, ValidationError
from msgspec.json import Decoder

from analyses.importing.exports.fhir.datatypes import NULL, Element
from analyses.importing.exports.fhir.resources import Bundle, Entry
from analyses.importing.exports.fhir.staging import Place, Stage
from analyses.importing.exports.fhir.streaming import TOO_DEEP, Splitter
from analyses.importing.files.errors import FileError
from analyses.importing.files.sources import Source
from stats_engine import InputError

HELD_BYTES = 16_000_000
"""A longer line or document is streamed, which is several times slower."""
CHUNK_BYTES = 2**18
MAX_BUNDLE_DEPTH = 20
MAX_TYPES = 1000

FAULTS = DecodeError, UnicodeDecodeError, RecursionError
BYTE_ORDER_MARK = "\ufeff".encode()


class Header(Element):
    resource_type: Annotated[str, msgspec.Meta(pattern=r"^[A-Z][A-Za-z]{1,63}\Z")] | None = None


HEADER = Decoder(Header | list[Raw] | str | float | bool | None)
ENTRY = Decoder(Entry | None)
ANYTHING = Decoder(Raw)


class Reader:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._decode = Decoder(Union[Bundle, *stage.types]).decode
        self._decoded = {"Bundle", *(kind.__name__ for kind in stage.types)}
        self._file, self._line, self._entry = "", 0, 0
        self.skipped: Counter[str] = Counter()
        """Resources of the types that no table needs."""
        self.n_not_resources = 0

    def read(self, source: Source) -> None:
        self._file, self._line, self._entry = source.name, 0, 0
        try:
            with source.text() as stream:
                self._read_lines(stream)
        except FileError:
            raise
        except (InputError, *FAULTS) as error:
            raise FileError(f"{self._place()}: {_problem(error)}") from None

    def _place(self) -> Place:
        return Place(self._file, self._line, self._entry)

    def _read_lines(self, stream: BinaryIO) -> None:
        while (first := stream.readline(HELD_BYTES)).isspace():
            self._line += 1
        if first and len(first) < HELD_BYTES and not _is_json(first):
            self._line += 1
            self._read_document(first, stream)
        else:
            self._read_line(first, stream)
        while lines := io.BytesIO(stream.read(CHUNK_BYTES)).readlines():
            if not lines[-1].endswith(b"\n"):
                lines[-1] += stream.readline(HELD_BYTES)
            if not self._read_at_once(lines):
                for line in lines:
                    self._read_line(line, stream)

    def _read_at_once(self, lines: list[bytes]) -> bool:
        """The quick way, if each line is a sound resource of a type that is wanted."""
        number = self._line + 1
        try:
            resources = list(map(self._decode, lines))
            if Bundle in map(type, resources):
                return False
            for _, group in groupby(resources, type):
                self._stage.add(alike := list(group), Place(self._file, number, 0))
                number += len(alike)
        except FAULTS:  # reading line by line will find it, and refuse it if it matters
            return False
        self._line += len(lines)
        return True

    def _read_line(self, line: bytes, stream: BinaryIO) -> None:
        self._line, self._entry = self._line + 1, 0
        if len(line) >= HELD_BYTES:
            self._stream(_whole_line(line.removeprefix(BYTE_ORDER_MARK), stream))
        elif line := line.removeprefix(BYTE_ORDER_MARK).strip():  # joined files keep their marks
            self._resource(line)

    def _read_document(self, first_line: bytes, stream: BinaryIO) -> None:
        """JSON that is spread over lines."""
        start = first_line + stream.read(HELD_BYTES)
        if len(start) >= HELD_BYTES:
            self._stream(chain([start], iter(partial(stream.read, CHUNK_BYTES), b"")))
            return
        try:
            documents = ANYTHING.decode_lines(start)
        except DecodeError as error:
            byte = re.search(r"\(byte (\d+)\)", str(error))
            lines = start.rstrip().count(b"\n", 0, int(byte[1]) if byte else None)
            raise InputError(
                f"The JSON that starts here breaks off at line {self._line + lines}. "
                "The download may have been cut short: fetch the file again."
            ) from None
        for document in documents:
            self._resource(document)

    def _stream(self, chunks: Iterable[bytes]) -> None:
        for is_entry, piece in Splitter(chunks):
            if is_entry:
                self._bundle_entry(piece, depth=1)
            else:
                self._resource(piece)

    def _resource(self, json: bytes | Raw, full_url: str | None = None, depth: int = 0) -> None:
        if depth > MAX_BUNDLE_DEPTH:
            raise InputError(TOO_DEEP)
        try:
            resource = self._decode(json)
        except ValidationError as error:
            self._other(json, error, depth)
            return
        if isinstance(resource, Bundle):
            for entry in resource.entry or ():
                self._bundle_entry(entry, depth + 1)
        else:
            self._stage.add([resource], self._place(), full_url)

    def _other(self, json: bytes | Raw, error: ValidationError, depth: int) -> None:
        match HEADER.decode(json):
            case Header(resource_type=str(kind)) if kind.lower() in map(str.lower, self._decoded):
                raise error
            case Header(resource_type=str(kind)):
                self.skipped[kind] += 1
                if len(self.skipped) > MAX_TYPES:
                    raise InputError(f"The upload has more than {MAX_TYPES:,} resource types.")
            case list(items):
                for item in items:
                    self._entry += 1
                    self._resource(item, depth=depth + 1)
            case _:
                self.n_not_resources += 1

    def _bundle_entry(self, json: bytes | Raw, depth: int) -> None:
        self._entry += 1
        entry = ENTRY.decode(json) or Entry()
        if entry.request and (entry.request.method or "").upper() == "DELETE":
            self._delete(entry.request.url or "")
        elif entry.resource != NULL:
            self._resource(entry.resource, entry.full_url, depth)
        else:  # a resource may stand in the place of its entry
            self._resource(json, depth=depth)

    def _delete(self, url: str) -> None:
        path, _, search = url.partition("?")
        *_, kind, key = "", *path.partition("/_history/")[0].strip("/ ").split("/")
        if kind in self._decoded:
            self._stage.delete(kind, key)
        elif key in self._decoded or not (kind or search):
            raise InputError(
                'The "request.url" of a DELETE must name one resource, as in "Observation/123".'
            )


def _is_json(line: bytes) -> bool:
    try:
        ANYTHING.decode(line)
    except DecodeError:
        return False
    return True


def _whole_line(chunk: bytes, stream: BinaryIO) -> Iterator[bytes]:
    while chunk:
        yield chunk
        chunk = b"" if chunk.endswith(b"\n") else stream.readline(CHUNK_BYTES)


def _problem(error: Exception) -> str:
    match error:
        case InputError():
            return str(error)
        case ValidationError():  # it names types and the field, and quotes no value
            return f"This is not FHIR R4. {error}."
        case UnicodeDecodeError():
            return "The text is not UTF-8, as FHIR requires."
        case RecursionError():
            return TOO_DEEP
    return "This is not JSON. The download may have been cut short: fetch the file again."
