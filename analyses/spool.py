"""The files of one upload, end to end, so that any number of them take one descriptor."""

import hashlib
import io
import tempfile
import threading
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, TypeAlias, TypedDict

from analyses.importing import Upload

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

ReadAt: TypeAlias = Callable[[int, int], bytes | memoryview]
"""Given a position and a size, returns some of those bytes. Any thread may call it."""

MOST_BYTES_IN_MEMORY = 2**20


class FileDescription(TypedDict):
    name: str
    bytes: int
    sha256: str


class Spool:
    """On disk it is a file without a name, which the system removes however the process ends."""

    def __init__(self) -> None:
        self.files: list[FileDescription] = []
        self._file = tempfile.SpooledTemporaryFile(MOST_BYTES_IN_MEMORY)  # noqa: SIM115
        self._digest, self._size = hashlib.sha256(), 0
        self._reading = threading.Lock()

    @property
    def size(self) -> int:
        return sum(file["bytes"] for file in self.files)

    def write(self, chunk: bytes | memoryview) -> None:
        self._size += self._file.write(chunk)
        self._digest.update(chunk)

    def end_file(self, name: str) -> None:
        """Call what has been written since the last file by this name."""
        self.files.append({"name": name, "bytes": self._size, "sha256": self._digest.hexdigest()})
        self._digest, self._size = hashlib.sha256(), 0

    def read_at(self, position: int, size: int) -> bytes:
        with self._reading:
            self._file.seek(position)
            return self._file.read(size)

    def uploads(self) -> list[Upload]:
        return uploads_in(self.files, self.read_at)

    def close(self) -> None:
        self._file.close()


def uploads_in(files: Sequence[FileDescription], read_at: ReadAt) -> list[Upload]:
    ends = accumulate(file["bytes"] for file in files)
    return [
        Upload(file["name"], io.BufferedReader(_Part(read_at, end - file["bytes"], file["bytes"])))
        for file, end in zip(files, ends, strict=True)
    ]


class _Part(io.RawIOBase):
    """One file's stretch of the whole, as a seekable stream."""

    def __init__(self, read_at: ReadAt, start: int, size: int) -> None:
        self._read_at, self._start, self._size = read_at, start, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}[whence]
        self._position = max(0, origin + offset)
        return self._position

    def readinto(self, buffer: "WriteableBuffer") -> int:
        target = memoryview(buffer)
        wanted = min(len(target), self._size - self._position)
        if wanted <= 0:
            return 0
        found = self._read_at(self._start + self._position, wanted)
        target[: len(found)] = found
        self._position += len(found)
        return len(found)
