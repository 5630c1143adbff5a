"""Streams of bytes, any number of which can read one upload at the same time."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import IO, Any, BinaryIO

from analyses.importing.files.errors import FileError
from analyses.importing.limits import refuse_above

PIECE_BYTES = 2**20
ARCHIVE_ERRORS = (
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    EOFError,
    NotImplementedError,
    UnicodeDecodeError,  # in a member's name
)


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except ARCHIVE_ERRORS:
        raise FileError(
            f"{name}: The archive is damaged or cut short. Pack it and send it again."
        ) from None


def read_whole(stream: IO[bytes], limit: int) -> bytes:
    content = io.BytesIO()
    while piece := stream.read(PIECE_BYTES):
        content.write(piece)
        refuse_above(limit, content.tell(), "bytes")
    return content.getvalue()


@dataclass
class Tally:
    bytes: int = 0


class Stored:
    """An upload's bytes, wherever they are kept. It holds no file open."""

    def __init__(self, content: bytes | Path | BinaryIO, read: Tally) -> None:
        self._content = io.BytesIO(content) if isinstance(content, bytes) else content
        self._lock, self._read = Lock(), read
        with self._file() as file:
            self.size = self._unread = file.seek(0, io.SEEK_END)

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Cursor(self))

    def read(self, start: int, size: int) -> bytes:
        if start >= self.size:
            return b""
        with self._file() as file:
            file.seek(start)
            piece = file.read(size)
            counted = min(len(piece), self._unread)
            self._unread -= counted
            self._read.bytes += counted
        return piece

    @contextmanager
    def _file(self) -> Iterator[BinaryIO]:
        with self._lock:
            if isinstance(self._content, Path):
                with self._content.open("rb", buffering=0) as file:
                    yield file
            else:
                yield self._content


class _Cursor(io.RawIOBase):
    def __init__(self, stored: Stored) -> None:
        self._stored, self._position = stored, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._stored.size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        piece = self._stored.read(self._position, len(buffer))
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)


class Pieces(io.RawIOBase):
    """What `read` returns, one call after another, as a stream that closes `source`."""

    def __init__(self, read: Callable[[int], bytes], source: IO[bytes]) -> None:
        self._read, self._source, self._rest = read, source, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._rest or memoryview(self._read(len(buffer)))
        size = min(len(piece), len(buffer))
        buffer[:size], self._rest = piece[:size], piece[size:]
        return size

    def close(self) -> None:
        self._source.close()
        super().close()
