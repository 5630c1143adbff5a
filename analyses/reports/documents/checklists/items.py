"""What a checklist is made of."""

from typing import NamedTuple

from analyses.reports.documents.evidence import Topic


class Item(NamedTuple):
    number: str
    asks: str
    topic: Topic | None = None
    """What in a report speaks to it. With none, it is always the authors' to write."""
    remainder: str = ""
    """What is left to the authors even then."""
    also: tuple[tuple[Topic, str], ...] = ()
    """Further topics that it asks for, each with its name for a report that lacks it."""


class Checklist(NamedTuple):
    name: str
    suits: str
    citation: str
    parts: dict[str, list[Item]]
