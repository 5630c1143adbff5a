"""The content of one file of an export, a chunk at a time."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Protocol

from analyses.pulling import limits
from analyses.pulling.errors import Cut
from analyses.pulling.outcomes import Issue, issues_in


class Sink(Protocol):
    """Where files are kept."""

    def write(self, chunk: bytes) -> None: ...

    def end_file(self, name: str) -> None:
        """Keep what has been written since the last file."""

    def drop_file(self) -> None:
        """Forget it instead."""

    def clear(self) -> None:
        """Forget every file."""


def copy_lines(chunks: Iterable[bytes], sink: Sink) -> int:
    """Returns how many there were."""
    n_lines, ending = 0, b"\n"
    for chunk in chunks:
        sink.write(chunk)
        n_lines += chunk.count(b"\n")
        ending = chunk[-1:]
    if ending not in b"\r\n }":  # a reply that states no length can end anywhere
        raise Cut
    return n_lines + (ending != b"\n")


def count_issues(chunks: Iterable[bytes]) -> Counter[Issue]:
    lines = filter(bytes.strip, _lines(chunks))
    return Counter(issue for line in lines for issue in issues_in(line))


def _lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    unfinished = b""
    for chunk in chunks:
        *lines, unfinished = (unfinished + chunk).split(b"\n")
        limits.fail_above(limits.MAX_DOCUMENT_BYTES, len(unfinished), "bytes in one line")
        yield from lines
    yield unfinished
