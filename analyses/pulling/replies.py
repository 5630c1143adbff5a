"""Reading a server's replies: their bodies, and what their failures mean."""

import gzip
import io
import zlib
from collections.abc import Iterator, Mapping
from datetime import timedelta
from http import HTTPStatus
from itertools import chain
from typing import Any, Protocol, TypeVar

import msgspec

from analyses.pulling.errors import Cut, Failed, Later, Throttled
from analyses.pulling.outcomes import OTHER, TRANSIENT, issues_in

Shape = TypeVar("Shape")

CHUNK_BYTES = 2**18
GZIP_MARK = b"\x1f"  # with which no JSON begins
PASSING = (408, 502, 503, 504)  # from a gateway, which knows nothing of the export
REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN)


class Reply(Protocol):
    @property
    def status(self) -> int: ...

    @property
    def headers(self) -> Mapping[str, str]: ...

    @property
    def retry_after(self) -> timedelta | None: ...

    def chunks(self) -> Iterator[bytes]:
        """The body, freed of its Content-Encoding."""


def unpacked(reply: Reply) -> Iterator[bytes]:
    """File stores often serve gzip with no Content-Encoding."""
    rest = filter(None, reply.chunks())
    first = next(rest, b"")
    chunks = chain([first] if first else [], rest)
    if not first.startswith(GZIP_MARK):
        yield from chunks
        return
    try:
        with gzip.GzipFile(fileobj=io.BufferedReader(_Stream(chunks))) as content:
            while chunk := content.read(CHUNK_BYTES):
                yield chunk
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise Cut from None


def parsed(content: bytes | msgspec.Raw, shape: type[Shape], what: str) -> Shape:
    try:
        return msgspec.json.decode(content, type=shape)
    except (ValueError, RecursionError):
        raise Failed(
            "bad_reply",
            f"The server's answer to {what} is not what the specification describes. Check that"
            " the address is that of a FHIR R4 server.",
        ) from None


def trouble(reply: Reply, content: bytes, what: str) -> Later | Failed:
    """What a reply means that is not the one hoped for."""
    status = reply.status
    codes = sorted({issue.code for issue in issues_in(content)} - {OTHER})
    said = f"The server answered {what} with {', '.join([f'HTTP {status}', *codes])}."
    if status == HTTPStatus.TOO_MANY_REQUESTS:
        return Throttled("The server asked for a pause.", reply.retry_after)
    if set(codes) & set(TRANSIENT) or status in PASSING or (status >= 500 and not codes):
        return Later(said, reply.retry_after)
    if status in REFUSALS:
        return Failed("forbidden", f"{said} Ask its administrator what this client may read.")
    return Failed("server_error", f"{said} Its administrator can see why in its log.")


class _Stream(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(chunk), len(buffer))
        buffer[:size], self._rest = chunk[:size], chunk[size:]
        return size
