"""Opening an archive, and refusing one whose parts do not agree. Nothing is unpacked by name."""

import hashlib
import io
import json
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

import pandas as pd
from pydantic import BaseModel, ValidationError

from analyses.importing import limits
from analyses.importing.digest import table_sha256
from analyses.importing.files.sources import LITTER
from analyses.reports.archives import exact_table
from analyses.reports.archives import manifest as names
from analyses.reports.archives.manifest import Checksum, Manifest
from stats_engine import InputError, result_sha256
from stats_engine.errors import listed

MOST_MANIFEST_BYTES = 100_000
MOST_JSON_BYTES = 300_000_000
ENCRYPTED = 1  # a flag of zip's
NO_ARCHIVE = (
    "This is no archive of an analysis: {why}. Give the zip file from an analysis's page or from "
    "`rocservice analyze --archive`, or the folder that it was unpacked to."
)


class Damaged(InputError):
    def __init__(self, finding: str) -> None:
        super().__init__(
            f"The archive is damaged or was altered: {finding}. Do not rely on it; get a new copy."
        )


@dataclass(frozen=True)
class Archive:
    manifest: Manifest
    manifest_sha256: str
    answer: dict[str, Any]
    frame: pd.DataFrame | None


class _Member(NamedTuple):
    size: int
    open: Callable[[], IO[bytes]]


class _Provenance(BaseModel):
    method: str
    method_version: int
    spec: dict[str, Any]
    seed: int
    software: dict[str, str]
    result_sha256: str
    analysis: str | None = None
    dataset: dict[str, Any] | None = None


class _Answer(BaseModel):
    """No method's own model, so that a result of any age passes."""

    result: dict[str, Any] | None
    warnings: list[dict[str, Any]]
    provenance: _Provenance


def read_archive(path: Path) -> Archive:
    """Raises `Damaged` unless every hash holds, and `InputError` for what cannot be judged."""
    with _members(path) as members:
        written = _manifest_text(members[names.MANIFEST])
        manifest = _manifest(_json(names.MANIFEST, written))
        _check_list(members, manifest, may_have_others=path.is_dir())
        texts, frame = dict[str, io.BytesIO](), None
        for name, checksum in manifest.files.items():
            if name == names.TABLE:
                frame = _table(members[name], checksum)
            else:
                texts[name] = io.BytesIO()
                _copy(name, members[name], checksum, texts[name])
    answer = _json(names.RESULT, texts[names.RESULT].getvalue())
    _check_answer(answer, _json(names.SPEC, texts[names.SPEC].getvalue()), manifest)
    if frame is not None:
        _check_table(frame, manifest)
    return Archive(manifest, hashlib.sha256(written).hexdigest(), answer, frame)


@contextmanager
def _members(path: Path) -> Iterator[dict[str, _Member]]:
    if path.is_dir():
        files = (file for file in path.iterdir() if file.is_file())
        yield _beside_manifest(
            {file.name: _Member(file.stat().st_size, partial(io.FileIO, file)) for file in files}
        )
        return
    try:
        with zipfile.ZipFile(path) as archive:
            yield _beside_manifest(_entries(archive))
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError) as error:
        with path.open("rb") as file:
            if file.read(2) != b"PK":
                raise InputError(NO_ARCHIVE.format(why="it is not a zip file")) from None
        raise Damaged(f"it is cut short or corrupt ({error})") from None


def _entries(archive: zipfile.ZipFile) -> dict[str, _Member]:
    entries = [entry for entry in archive.infolist() if not LITTER.search(entry.filename)]
    if any(entry.flag_bits & ENCRYPTED for entry in entries):
        raise InputError("The zip file has a password. Unpack it, and give the folder.")
    members = {e.filename: _Member(e.file_size, partial(archive.open, e)) for e in entries}
    if len(members) < len(entries):
        raise Damaged("it holds two files of one name")
    return members


def _beside_manifest(members: Mapping[str, _Member]) -> dict[str, _Member]:
    """Whoever packs an unpacked archive again tends to pack its folder too."""
    found = [name for name in members if name.rpartition("/")[2] == names.MANIFEST]
    if len(found) != 1:
        why = f"it has {'more than one' if found else 'no'} {names.MANIFEST}"
        raise InputError(NO_ARCHIVE.format(why=why))
    folder = found[0].removesuffix(names.MANIFEST)
    inside = {name.removeprefix(folder): member for name, member in members.items()}
    if len(inside) < len(members):
        raise Damaged("it holds two files of one name")
    return inside


def _manifest_text(member: _Member) -> bytes:
    _refuse_above(MOST_MANIFEST_BYTES, names.MANIFEST, member.size)
    with member.open() as file:
        return file.read(MOST_MANIFEST_BYTES)


def _manifest(written: Any) -> Manifest:
    if not isinstance(written, dict) or written.get("format") != names.FORMAT:
        raise InputError(NO_ARCHIVE.format(why=f"its {names.MANIFEST} is another program's"))
    version = written.get("format_version")
    if isinstance(version, int) and version > names.FORMAT_VERSION:
        raise InputError(
            f"The archive has format {version}, and this rocservice reads up to format "
            f"{names.FORMAT_VERSION}. Upgrade rocservice."
        )
    try:
        return Manifest.model_validate(written)
    except ValidationError:
        raise Damaged(f"{names.MANIFEST} is not as rocservice writes it") from None


def _check_list(members: Mapping[str, _Member], manifest: Manifest, may_have_others: bool) -> None:
    if missing := [name for name in manifest.files if name not in members]:
        raise Damaged(f"it lacks {listed(missing)}")
    others = sorted(members.keys() - {names.MANIFEST, *manifest.files})
    if others and not may_have_others:
        raise Damaged(f"it holds {listed(others)}, which its manifest does not list")
    for name, checksum in manifest.files.items():
        if members[name].size != checksum.bytes:
            raise Damaged(f"{name} has {members[name].size:,} bytes, not {checksum.bytes:,}")
        most = limits.MAX_TABLE_BYTES if name == names.TABLE else MOST_JSON_BYTES
        _refuse_above(most, name, checksum.bytes)


def _refuse_above(most: int, name: str, size: int) -> None:
    if size > most:
        raise InputError(
            f"The archive is too large: {name} has {size:,} bytes, and the limit is {most:,}."
        )


def _copy(name: str, member: _Member, checksum: Checksum, to: IO[bytes]) -> None:
    with member.open() as file:
        if Checksum.of_copy(file, to) != checksum:
            raise Damaged(f"{name} does not match its hash")


def _table(member: _Member, checksum: Checksum) -> pd.DataFrame:
    with tempfile.TemporaryFile() as copy:
        _copy(names.TABLE, member, checksum, copy)
        return exact_table.read_table(copy, names.TABLE).frame


def _json(name: str, text: bytes) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Damaged(f"{name} is not JSON") from None


def _check_answer(answer: Any, spec: Any, manifest: Manifest) -> None:
    try:
        provenance = _Answer.model_validate(answer).provenance
        result = answer["result"]
        is_erased = result is None and manifest.data == "erased"
        found = manifest.result_sha256 if is_erased else result_sha256(result)
    except (ValidationError, TypeError):  # MessagePack refuses, say, a number of 100 digits
        raise Damaged(f"{names.RESULT} is not a whole result") from None
    if not found == provenance.result_sha256 == manifest.result_sha256:
        raise Damaged(f"the numbers in {names.RESULT} do not match the result's hash")
    recorded = {"method": provenance.method, "seed": provenance.seed}
    if not spec == provenance.spec == provenance.spec | recorded:
        raise Damaged(f"{names.SPEC} is not the spec that the result records")
    if provenance.analysis != (manifest.analysis and str(manifest.analysis)):
        raise Damaged("the result is not that of the analysis which the manifest names")
    named = manifest.dataset and (manifest.dataset.version, manifest.dataset.sha256)
    read = provenance.dataset and tuple(map(provenance.dataset.get, ("version", "sha256")))
    if provenance.analysis and read != named:  # only a server's results name a version
        raise Damaged("the result is not of the dataset version which the manifest names")


def _check_table(frame: pd.DataFrame, manifest: Manifest) -> None:
    if table_sha256(frame) != manifest.table_sha256:
        raise Damaged(f"the cells of {names.TABLE} do not match the table's hash")
    is_whole, dataset = manifest.data == "all_columns", manifest.dataset
    if dataset and (
        len(frame) != dataset.rows or (is_whole and dataset.sha256 != manifest.table_sha256)
    ):
        raise Damaged(f"{names.TABLE} is not the table of the dataset version")
