"""The file: a ZIP of a manifest and of one member for each table.

A member holds the table's rows, each as its length in four bytes and a MessagePack array.
"""

import hashlib
import os
import re
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from importlib.metadata import version
from io import BufferedIOBase
from pathlib import Path
from typing import Any, cast
from zipfile import BadZipFile, ZipFile

import msgspec

from rocservice.installation import Unusable
from rocservice.migration_state import Migration

FORMAT = 1
MANIFEST = "manifest.json"
LENGTH_BYTES = 4
# What zipfile and msgspec raise, depending on which byte is wrong.
DAMAGE = (BadZipFile, EOFError, KeyError, OSError, RuntimeError, ValueError, zlib.error)


class Table(msgspec.Struct):
    columns: list[str]
    rows: int
    sha256: str


class Origin(msgspec.Struct, kw_only=True):
    """The part of a manifest that every format has."""

    format: int
    release: str


class Manifest(Origin):
    created_at: datetime
    migrations: set[Migration]
    tables: dict[str, Table]

    @property
    def rows(self) -> int:
        return sum(table.rows for table in self.tables.values())


@contextmanager
def creating(path: Path) -> Iterator[ZipFile]:
    """Readable by its owner alone, and under its name only once it is whole and on the disk."""
    if path.exists():
        raise Unusable(f"{path} exists already. Name a new file.")
    descriptor, partial = tempfile.mkstemp(".partial", f"{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            with ZipFile(file, "w") as archive:  # not compressed, since the columns already are
                yield archive
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(path)
        _make_name_durable(path)
    finally:
        Path(partial).unlink(missing_ok=True)


def write_table(
    archive: ZipFile, name: str, columns: list[str], rows: Iterable[Sequence[Any]]
) -> Table:
    digest, count = hashlib.sha256(), 0
    with archive.open(name, "w", force_zip64=True) as member:
        for row in map(msgspec.msgpack.encode, rows):
            for part in (len(row).to_bytes(LENGTH_BYTES), row):
                member.write(part)
                digest.update(part)
            count += 1
    return Table(columns, count, digest.hexdigest())


def write_manifest(archive: ZipFile, manifest: Manifest) -> None:
    archive.writestr(MANIFEST, msgspec.json.format(msgspec.json.encode(manifest, order="sorted")))


def verify(path: Path) -> Manifest:
    """Read every byte, so that nothing is done with a file that is not whole."""
    with path.open("rb") as file:
        try:
            with ZipFile(file) as archive:
                manifest = _read_manifest(archive.read(MANIFEST))
                if any(_sha256(archive, name) != t.sha256 for name, t in manifest.tables.items()):
                    raise BadZipFile
        except DAMAGE:
            raise Unusable(
                f"{path} is damaged, or is not a backup of rocservice. Use another copy."
            ) from None
    return manifest


def read_rows(archive: ZipFile, name: str) -> Iterator[tuple[list[Any], int]]:
    """Each row, and its size in bytes."""
    with archive.open(name) as member:
        while size := int.from_bytes(member.read(LENGTH_BYTES)):
            yield msgspec.msgpack.decode(member.read(size)), size


def _read_manifest(text: bytes) -> Manifest:
    origin, own = msgspec.json.decode(text, type=Origin), version("rocservice")
    if origin.format > FORMAT or _numbers(origin.release) > _numbers(own):
        raise Unusable(
            f"The backup is from a newer release, {origin.release}, and this is {own}."
            " Install that release."
        )
    return msgspec.json.decode(text, type=Manifest)


def _sha256(archive: ZipFile, name: str) -> str:
    with archive.open(name) as member:
        return hashlib.file_digest(cast(BufferedIOBase, member), "sha256").hexdigest()


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)[:3]]


def _make_name_durable(path: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder, and journals a rename
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
