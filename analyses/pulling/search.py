"""For a server without Bulk Data: a search of each type, followed from page to page."""

from collections import Counter
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Literal
from urllib.parse import parse_qsl, quote, urlencode

import msgspec

from analyses.pulling import limits
from analyses.pulling.client import FHIR_JSON, Client, same_origin
from analyses.pulling.files import Sink
from analyses.pulling.manifests import Link, next_url
from analyses.pulling.outcomes import INCOMPLETE, Issue, issues_in, tally
from analyses.pulling.plan import Plan, Progress
from analyses.pulling.replies import parsed

PAGE_SIZE = 1000
WHAT = "a search"
# Without "strict", a server ignores a filter that it does not know, and sends everything.
HEADERS = {"Accept": FHIR_JSON, "Prefer": "handling=strict"}


class _Entry(msgspec.Struct, rename="camel", omit_defaults=True):
    resource: msgspec.Raw = msgspec.Raw(b"{}")
    full_url: str | None = None


class _Page(msgspec.Struct, rename="camel"):
    resource_type: Literal["Bundle"]
    total: int | None = None
    link: list[Link] | None = None
    entry: list[_Entry] | None = None


class _Resource(msgspec.Struct, rename="camel"):
    resource_type: str = ""


def collect(client: Client, progress: Progress, sink: Sink) -> None:
    """Go on from where `progress` says. All that was changed before the start will be found."""
    progress.transaction_time = progress.transaction_time or datetime.now(UTC)
    for kind, first_url in _searches(client.plan)[len(progress.done) :]:
        n_before = progress.n_resources
        try:
            _follow(client, kind, progress.next_url or first_url, progress, sink)
        finally:  # pages are written whole, so those before a setback are good
            if progress.n_resources > n_before:
                sink.end_file(f"{kind}.ndjson")
        if progress.n_owed > 0:  # some servers stop at a limit of their own, and do not say so
            progress.issues = tally(progress.issues, Counter([INCOMPLETE]))
        progress.done.append(kind)


def _searches(plan: Plan) -> list[tuple[str, str]]:
    searches = []
    for kind in plan.types:
        filters = [each for each in plan.type_filters if each.startswith(f"{kind}?")]
        for each in filters or [""]:
            criteria = each.partition("?")[2].replace("+", "%2B")  # as in a time's offset
            query = [*parse_qsl(criteria), ("_count", PAGE_SIZE)]
            searches.append((kind, f"{plan.base_url}/{kind}?{urlencode(query, quote_via=quote)}"))
    return searches


def _follow(client: Client, kind: str, url: str, progress: Progress, sink: Sink) -> None:
    seen: set[str] = set()
    while url:
        seen.add(url)
        limits.fail_above(limits.MAX_SEARCH_PAGES, progress.n_pages + 1, "pages")
        is_ours = same_origin(url, client.plan.base_url)
        with client.request("GET", url, HEADERS, with_token=is_ours) as reply:
            client.expect(HTTPStatus.OK, reply, WHAT)
            page = parsed(client.content(reply), _Page, WHAT)
        if not progress.next_url:
            progress.n_owed = page.total or 0
        _keep(page, kind, progress, sink)
        progress.n_pages += 1
        url = progress.next_url = next_url(page.link, url, seen)


def _keep(page: _Page, kind: str, progress: Progress, sink: Sink) -> None:
    """Each entry becomes a line. A Bundle goes round it, for the sake of its `fullUrl`."""
    issues, lines = Counter[Issue](), bytearray()
    for entry in page.entry or []:
        found = parsed(entry.resource, _Resource, WHAT).resource_type
        if found == "OperationOutcome":
            issues.update(issues_in(entry.resource))
        elif found == kind:
            bundle = msgspec.json.encode({"resourceType": "Bundle", "entry": [entry]})
            lines += bundle.translate(None, b"\r\n") + b"\n"  # neither can be inside a string
            progress.n_owed -= 1
            progress.n_resources += 1
    sink.write(bytes(lines))
    progress.issues = tally(progress.issues, issues)
