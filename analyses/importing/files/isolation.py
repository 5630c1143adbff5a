"""Runs the parsers of binary formats in another process, with limits on its memory and time.

They are written in C, C++ and Rust, and believe the sizes that a file claims. On a damaged file
they abort or take all memory, which in this process would stop the server.
"""

import json
import os
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, cast

from analyses.importing import limits
from analyses.importing.files import parsers
from analyses.importing.files.sources import Source
from analyses.importing.files.streams import PIECE_BYTES
from analyses.importing.scratch import scratch_folder
from stats_engine import InputError

LEAST_MEMORY, MEMORY_PER_BYTE = 600_000_000, 200
LEAST_SECONDS, BYTES_PER_SECOND = 10, 50_000
# Thread pools and Arrow's own allocator reserve memory that would count against the limit.
FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}

PROBLEMS = {
    parsers.EXIT_TOO_LARGE: (
        f"It is damaged, or too large: the limit is {limits.MAX_LOADED_CELLS:,} cells. Export only "
        "the rows and columns that the study needs, or save the table as CSV."
    ),
    parsers.EXIT_ENCODING: "It is damaged, or its text needs `read.encoding`.",
}
UNREADABLE = (
    "It cannot be read: it has a password, is damaged or cut short, or claims far more cells than "
    "it holds. Export it again without a password, or save the table as CSV."
)


@dataclass(frozen=True)
class Copy:
    """A source on disk, where another process can read it."""

    source: Source
    path: Path

    def parse(self, job: Callable[..., Iterator[Any]], *arguments: object) -> Iterator[Any]:
        """What a job of `parsers` yields."""
        size = self.path.stat().st_size
        request = {
            "job": job.__name__,
            "path": str(self.path),
            "arguments": arguments,
            "memory": min(LEAST_MEMORY + MEMORY_PER_BYTE * size, limits.MAX_PARSER_BYTES),
            "seconds": LEAST_SECONDS + size // BYTES_PER_SECOND,
        }
        with _parser(request) as (process, results):
            while results.peek(1):
                try:
                    result = pickle.load(results)  # noqa: S301 (written by our own program)
                except (EOFError, pickle.UnpicklingError):  # it died while writing
                    break
                self.source.note_progress()
                yield result
            if status := process.wait():
                raise InputError(PROBLEMS.get(status, UNREADABLE))


@contextmanager
def copy_of(source: Source) -> Iterator[Copy]:
    with scratch_folder() as folder:
        with source.open() as stream, (folder / "upload").open("wb") as file:
            shutil.copyfileobj(stream, file, PIECE_BYTES)
        yield Copy(source, folder / "upload")


@contextmanager
def _parser(request: dict[str, Any]) -> Iterator[tuple[subprocess.Popen[bytes], Any]]:
    with subprocess.Popen(  # noqa: S603 (no part of the command comes from a user)
        [sys.executable, "-P", parsers.__file__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # a parser's complaint may quote a cell
        env=os.environ | FRUGAL,
    ) as process:
        try:
            with cast("IO[bytes]", process.stdin) as stdin:
                stdin.write(json.dumps(request).encode())
            yield process, process.stdout
        finally:
            process.kill()
