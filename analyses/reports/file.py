"""A file to take away, and its name."""

import re
import unicodedata
from typing import NamedTuple

LONGEST_STEM = 80


class File(NamedTuple):
    name: str
    media_type: str
    content: bytes


def file_name(*parts: object, ending: str) -> str:
    """The parts in lower-case ASCII letters, digits and hyphens, which are safe anywhere."""
    plain = unicodedata.normalize("NFKD", " ".join(map(str, parts)).casefold())
    unaccented = "".join(letter for letter in plain if not unicodedata.combining(letter))
    stem = "-".join(re.findall(r"[a-z0-9]+", unaccented))[:LONGEST_STEM].rstrip("-")
    return f"{stem or 'download'}.{ending}"
