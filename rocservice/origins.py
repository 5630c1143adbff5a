"""The one reading of a URL that leaves the server, for the list of hosts and for requests alike.

It takes only the plainest spelling. The client is handed these parts and never the URL, so it
cannot find another host in it.
"""

import re
import string
from ipaddress import IPv6Address
from typing import NamedTuple
from urllib.parse import quote

LONGEST_URL = 8_000
USUAL_PORTS = {"https": 443, "http": 80}

_PARTS = re.compile(
    r"(?P<scheme>https?)://(?P<authority>[^/?#]*)(?P<target>[^#]*)", re.ASCII | re.IGNORECASE
)
_AUTHORITY = re.compile(
    r"(?:(?P<name>(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?)|\[(?P<ipv6>[\dA-Fa-f:.]+)\])"
    r"(?::(?P<port>\d{1,5}))?",
    re.ASCII,
)
_MALFORMED = "Its host or port is malformed"


class Origin(NamedTuple):
    """A dot at the end of a name is kept: with it, a resolver may find another machine."""

    scheme: str
    host: str
    port: int

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        port = "" if self.port == USUAL_PORTS[self.scheme] else f":{self.port}"
        return f"{self.scheme}://{host}{port}"


def split(url: str) -> tuple[Origin, str]:
    """The origin, and the path with its query. No error quotes the URL, which may hold a secret."""
    if len(url) > LONGEST_URL:
        raise ValueError(f"It has more than {LONGEST_URL:,} characters")
    if "\\" in url or not url.isprintable():
        raise ValueError("It holds a backslash or a control character")
    parts = _PARTS.match(url)
    if not parts:
        raise ValueError("It must start with https:// or http://")
    target = quote(parts["target"], safe=string.punctuation)
    origin = _origin(parts["scheme"].lower(), parts["authority"])
    return origin, target if target.startswith("/") else f"/{target}"


def listed(text: str) -> frozenset[Origin]:
    """From origins with commas or spaces between them."""
    entries = [split(entry) for entry in text.replace(",", " ").split()]
    if any(target != "/" for _, target in entries):
        raise ValueError("Each must name a host, and at most a port")
    return frozenset(origin for origin, _ in entries)


def _origin(scheme: str, authority: str) -> Origin:
    if "@" in authority:
        raise ValueError("It must not hold a user name or a password")
    parts = _AUTHORITY.fullmatch(authority)
    if not parts:
        raise ValueError(_MALFORMED)
    port = int(parts["port"] or USUAL_PORTS[scheme])
    if not 0 < port < 2**16:
        raise ValueError(_MALFORMED)
    try:
        return Origin(scheme, (parts["name"] or str(IPv6Address(parts["ipv6"]))).lower(), port)
    except ValueError:
        raise ValueError(_MALFORMED) from None
