"""How much a server may send, and for how long."""

from datetime import timedelta

from analyses.importing import MAX_FILE_BYTES
from analyses.pulling.errors import Failed

MAX_REDIRECTS = 5
MAX_MANIFEST_PAGES = 1000
MAX_FILES = 10_000
MAX_SEARCH_PAGES = 100_000
MAX_BYTES = MAX_FILE_BYTES
"""Of a whole export, once unpacked."""
MAX_DOCUMENT_BYTES = 64_000_000
"""Of a manifest, a page of a search or a line of an error file, each of which is held whole."""
MAX_DURATION = timedelta(hours=48)
LONGEST_REQUEST = timedelta(minutes=5)
LONGEST_DOWNLOAD = timedelta(hours=6)


def fail_above(limit: int, count: int, unit: str) -> None:
    if count > limit:
        raise Failed(
            "too_large",
            f"The server sent more than {limit:,} {unit}. Narrow the export with a Group or with"
            " filters.",
        )
