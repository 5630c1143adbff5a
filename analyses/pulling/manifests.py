"""The list of an export's files, which may run over several pages."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from http import HTTPStatus
from typing import Annotated, Literal

import msgspec

from analyses.pulling import limits
from analyses.pulling.client import JSON, Client, resolved
from analyses.pulling.errors import Failed, Throttled
from analyses.pulling.replies import parsed

WHAT = "the request for the export's status"


class Link(msgspec.Struct):
    relation: str
    url: str


class _Item(msgspec.Struct):
    url: str
    type: str = ""
    count: int | None = None


class _Page(msgspec.Struct, rename="camel"):
    transaction_time: Annotated[datetime, msgspec.Meta(tz=True)]
    requires_access_token: bool
    output: list[_Item] | None = None
    deleted: list[_Item] | None = None
    error: list[_Item] | None = None
    outcome: list[_Item] | None = None  # what "error" is called after version 3.0.0
    link: list[Link] | None = None


@dataclass(frozen=True)
class File:
    role: Literal["output", "deleted", "outcome"]
    url: str
    type: str
    count: int | None
    needs_token: bool


@dataclass(frozen=True)
class Manifest:
    transaction_time: datetime
    files: dict[str, File]
    """By a name that outlasts the renewal of an expired link, where the links allow one."""


class StillRunning(Throttled):
    def __init__(self, wait: timedelta | None) -> None:
        super().__init__("The server is preparing the export.", wait)


def fetch_manifest(client: Client, status_url: str) -> Manifest:
    files: dict[str, File] = {}  # by address, since each page may repeat the error files
    url, seen = status_url, set[str]()
    while url:
        seen.add(url)
        limits.fail_above(limits.MAX_MANIFEST_PAGES, len(seen), "pages of manifest")
        page = _fetch_page(client, url)
        files |= {file.url: file for file in _files_on(page, url, client.plan.types)}
        limits.fail_above(limits.MAX_FILES, len(files), "files")
        url = next_url(page.link, url, seen)
    return Manifest(page.transaction_time, _by_lasting_name(list(files.values())))


def next_url(links: list[Link] | None, here: str, seen: set[str]) -> str:
    """Empty on the last page."""
    url = next((resolved(link.url, here) for link in links or [] if link.relation == "next"), "")
    if url in seen:
        raise Failed("bad_reply", "The server's pages lead in a circle.")
    return url


def _fetch_page(client: Client, url: str) -> _Page:
    with client.request("GET", url, {"Accept": JSON}) as reply:
        if reply.status == HTTPStatus.ACCEPTED:
            raise StillRunning(reply.retry_after)
        if reply.status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE):
            raise Failed("expired", "The server no longer has the export. Pull again.")
        client.expect(HTTPStatus.OK, reply, WHAT)
        return parsed(client.content(reply), _Page, WHAT)


def _files_on(page: _Page, here: str, types: list[str]) -> list[File]:
    """A server may ignore `_type`. What the recipe has no use for is not even fetched."""
    output = page.output or []
    outcomes = [*(page.error or []), *(page.outcome or [])]
    outcomes += [item for item in output if item.type == "OperationOutcome"]
    by_role: dict[Literal["output", "deleted", "outcome"], list[_Item]] = {
        "output": [item for item in output if item.type in ("", "Bundle", *types)],
        "deleted": page.deleted or [],
        "outcome": outcomes,
    }
    return [
        File(role, resolved(item.url, here), item.type, item.count, page.requires_access_token)
        for role, items in by_role.items()
        for item in items
    ]


def _by_lasting_name(files: list[File]) -> dict[str, File]:
    """A renewed link mostly differs in its query. But some servers tell files apart by that."""
    paths = [file.url.partition("?")[0] for file in files]
    uses = Counter(paths)
    return {
        hashlib.sha256((path if uses[path] == 1 else file.url).encode()).hexdigest()[:24]: file
        for path, file in zip(paths, files, strict=True)
    }
