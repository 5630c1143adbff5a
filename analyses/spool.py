"""The files of one upload, end to end, so that any number of them take one descriptor."""

import hashlib
import io
import tempfile
import threading
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate
from typing import TypedDict

from analyses.importing import Upload
from analyses.importing.files.streams import Cursor, ReadInto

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

    def drop_file(self) -> None:
        """Forget what has been written since the last file."""
        if self._size:
            self._file.seek(-self._size, io.SEEK_CUR)
            self._file.truncate()
        self._digest, self._size = hashlib.sha256(), 0

    def read_into(self, buffer: memoryview, position: int) -> int:
        with self._reading:
            self._file.seek(position)
            return self._file.readinto(buffer)

    def uploads(self) -> list[Upload]:
        return uploads_in(self.files, self.read_into)

    def in_pieces(self, size: int) -> Iterator[tuple[FileDescription, Iterator[bytes]]]:
        start = 0
        for file in self.files:
            stream = io.BufferedReader(Cursor(self.read_into, start, file["bytes"]))
            yield file, iter(partial(stream.read, size), b"")
            start += file["bytes"]

    def close(self) -> None:
        self._file.close()


def uploads_in(files: Sequence[FileDescription], read_into: ReadInto) -> list[Upload]:
    starts = accumulate((file["bytes"] for file in files), initial=0)
    return [
        Upload(file["name"], io.BufferedReader(Cursor(read_into, start, file["bytes"])))
        for file, start in zip(files, starts, strict=False)
    ]
