"""A Bulk Data export: asking for it, fetching its files, and releasing it."""

from collections import Counter
from http import HTTPStatus
from urllib.parse import quote, urlencode

import msgspec

from analyses.pulling import limits
from analyses.pulling.client import FHIR_JSON, Client, resolved
from analyses.pulling.errors import Cut, Failed, Later
from analyses.pulling.files import Sink, copy_lines, count_issues
from analyses.pulling.manifests import File, fetch_manifest
from analyses.pulling.outcomes import INCOMPLETE, Issue, tally
from analyses.pulling.plan import Plan, Progress
from analyses.pulling.replies import Reply, trouble

KICK_OFF_HEADERS = {"Accept": FHIR_JSON, "Prefer": "respond-async"}
ATTEMPTS_AT_A_FILE = 3
EXPIRED = (400, 401, 403, 404, 410)  # file stores differ in how they refuse an old link


def kick_off(client: Client) -> str:
    """Returns the status URL. Up to 3.0.0 a server must take GET, and after that POST."""
    plan = client.plan
    url, filters = _export_url(plan), [("_typeFilter", each) for each in plan.type_filters]
    query = urlencode([("_type", ",".join(plan.types)), *filters], quote_via=quote)
    with client.request("GET", f"{url}?{query}", KICK_OFF_HEADERS) as reply:
        if reply.status != HTTPStatus.METHOD_NOT_ALLOWED:
            return _status_url(client, reply, url)
    pairs = [*(("_type", kind) for kind in plan.types), *filters]
    parameters = [{"name": name, "valueString": value} for name, value in pairs]
    body = msgspec.json.encode({"resourceType": "Parameters", "parameter": parameters})
    with client.request("POST", url, KICK_OFF_HEADERS | {"Content-Type": FHIR_JSON}, body) as reply:
        return _status_url(client, reply, url)


def collect(client: Client, progress: Progress, sink: Sink) -> None:
    """Fetch the files that `progress` lacks. Each call reads the manifest anew, for fresh links."""
    manifest = fetch_manifest(client, progress.status_url)
    if not manifest.files.keys() >= set(progress.done):  # nobody can tell which ones we have
        progress.start_over()
        sink.clear()
    progress.transaction_time = manifest.transaction_time
    done = set(progress.done)
    for name, file in manifest.files.items():
        if name not in done:
            progress.issues = tally(progress.issues, _fetch_whole(client, file, progress, sink))
            progress.done.append(name)


def release(client: Client, status_url: str) -> None:
    """Cancel an export, or say that its files may go. A server is free to refuse."""
    with client.request("DELETE", status_url, {"Accept": FHIR_JSON}) as reply:
        if reply.status >= HTTPStatus.BAD_REQUEST:
            raise trouble(reply, client.content(reply), "the request to delete the export")


def _export_url(plan: Plan) -> str:
    within = {"group": f"/Group/{plan.group_id}", "patient": "/Patient", "system": ""}
    return f"{plan.base_url}{within[plan.level]}/$export"


def _status_url(client: Client, reply: Reply, url: str) -> str:
    client.expect(HTTPStatus.ACCEPTED, reply, "the request for an export")
    if not reply.headers.get("Content-Location"):
        raise Failed(
            "bad_reply", "The server began an export, but did not say where to ask for it."
        )
    return resolved(reply.headers["Content-Location"], url)


def _fetch_whole(client: Client, file: File, progress: Progress, sink: Sink) -> Counter[Issue]:
    for attempts_left in reversed(range(ATTEMPTS_AT_A_FILE)):
        try:
            return _fetch(client, file, progress, sink, may_be_short=not attempts_left)
        except Cut:
            continue
        finally:
            sink.drop_file()
    raise Cut


def _fetch(
    client: Client, file: File, progress: Progress, sink: Sink, *, may_be_short: bool
) -> Counter[Issue]:
    headers = {"Accept": "application/fhir+ndjson"}
    with client.request(
        "GET", file.url, headers, with_token=file.needs_token, within=limits.LONGEST_DOWNLOAD
    ) as reply:
        if reply.status in EXPIRED:
            raise Later(f"A file has expired, or may not be read (HTTP {reply.status}).")
        client.expect(HTTPStatus.OK, reply, "the request for a file")
        chunks = client.chunks(reply, limits.MAX_BYTES)
        if file.role == "outcome":
            return count_issues(chunks)
        n_lines = copy_lines(chunks, sink)
    is_short = file.role == "output" and n_lines < (file.count or 0)
    if is_short and not may_be_short:
        raise Cut
    if n_lines:
        sink.end_file(f"{file.type if file.type in client.plan.types else 'Bundle'}.ndjson")
        progress.n_resources += n_lines if file.role == "output" else 0
    return Counter([INCOMPLETE] if is_short else [])
