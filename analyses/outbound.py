"""Requests to other machines: only to those that the operator has listed, and always bounded.

    with outbound.request("GET", url, seconds=60, most_bytes=10**6) as reply:
        if reply.status == 200:
            content = reply.read()

Each request has a bare connection of its own, which knows of no proxy, .netrc, cookie, redirect or
retry. Messages are for users, and name an origin at most: a path or a query may hold a secret.
"""

import socket
import ssl
import threading
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from functools import cache
from http.client import HTTPException

from django.conf import settings
from urllib3 import BaseHTTPResponse, exceptions
from urllib3.connection import HTTPConnection, HTTPSConnection

from rocservice import origins
from rocservice.origins import Origin
from stats_engine import InputError

QUEUE = "outbound"
"""Celery's queue for every task that waits for another machine."""

SECONDS_TO_CONNECT = 5
LONGEST_SILENCE = 120  # seconds
LONGEST_RETRY_AFTER = timedelta(days=1)
CHUNK_BYTES = 2**16
USER_AGENT = "rocservice"

_FAULTS = (OSError, HTTPException, exceptions.HTTPError)
_CAUSES: dict[type[Exception], str] = {  # the first that fits
    exceptions.NameResolutionError: "could not be found: its name is unknown",
    exceptions.NewConnectionError: "did not take the connection",
    ssl.SSLCertVerificationError: (
        "has a certificate that is expired, for another name, or from an authority that this"
        " server does not trust"
    ),
    ssl.SSLError: "did not set up an encrypted connection",
    exceptions.TimeoutError: "did not answer in time",
    TimeoutError: "did not answer in time",
    exceptions.DecodeError: "sent a reply that cannot be unpacked",
    Exception: "broke off its reply, or did not answer in HTTP",
}


class NotAllowed(InputError):
    """The URL is malformed, or its host is not listed. Nothing was contacted or looked up."""


class Failed(Exception):
    """No whole reply came. The same request may succeed later."""


class TooLarge(Failed):
    """The reply has more bytes, once unpacked, than the caller would take."""


def check(url: str) -> Origin:
    """Call it when a URL is saved. `request` does so again, since the list may have changed."""
    return _allowed(url)[0]


class Deadline:
    """Cuts a connection when its time is up. A socket's own timeout starts anew with each byte."""

    def __init__(self, connected: socket.socket, seconds: float) -> None:
        self.has_passed = False
        self._socket = connected
        self._timer = threading.Timer(seconds, self._cut)
        self._timer.daemon = True
        self._timer.start()

    def close(self) -> None:
        self._timer.cancel()

    def _cut(self) -> None:
        self.has_passed = True
        with suppress(OSError):  # it may have been closed just now
            # Not an SSLSocket's own method, which drops state that the reader is using.
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


@dataclass(frozen=True)
class Reply:
    origin: Origin
    _response: BaseHTTPResponse
    _deadline: Deadline
    _most_bytes: int

    @property
    def status(self) -> int:
        return self._response.status

    @property
    def headers(self) -> Mapping[str, str]:
        """Their names are in any case."""
        return self._response.headers

    @property
    def retry_after(self) -> timedelta | None:
        return wait_asked_by(self.headers.get("Retry-After", ""))

    def chunks(self) -> Iterator[bytes]:
        """The body, unpacked if it has a Content-Encoding."""
        n_bytes = 0
        with _in_words(self.origin, self._deadline):
            for chunk in self._response.stream(CHUNK_BYTES, decode_content=True):
                n_bytes += len(chunk)
                if n_bytes > self._most_bytes:
                    raise TooLarge(f"{self.origin} sent more than {self._most_bytes:,} bytes.")
                yield chunk

    def read(self) -> bytes:
        return b"".join(self.chunks())


@contextmanager
def request(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    body: bytes | None = None,
    seconds: float = 30,
    most_bytes: int = 2**20,
) -> Iterator[Reply]:
    """Any status is a reply, a redirect too. `seconds` run from connecting to the last byte."""
    origin, target = _allowed(url)
    with closing(_connection_to(origin)) as connection:
        with _in_words(origin):
            connection.connect()
        connection.timeout = min(seconds, LONGEST_SILENCE)
        with closing(Deadline(connection.sock, seconds)) as deadline:
            with _in_words(origin, deadline):
                _send(connection, method, target, headers or {}, body)
                response = connection.getresponse()
            with closing(response):
                yield Reply(origin, response, deadline, most_bytes)


def wait_asked_by(retry_after: str) -> timedelta | None:
    """From seconds or a date, and at most a day. None if the header says neither."""
    try:
        if retry_after.strip().isdecimal():
            return timedelta(seconds=min(int(retry_after), LONGEST_RETRY_AFTER.total_seconds()))
        moment = parsedate_to_datetime(retry_after)
    except (OverflowError, ValueError):
        return None
    wait = moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)
    return min(max(wait, timedelta(0)), LONGEST_RETRY_AFTER)


def backoff(n_failures: int, *, first: timedelta, longest: timedelta) -> timedelta:
    """The wait after so many failures in a row, which doubles with each."""
    doublings = min(n_failures - 1, 20)  # a timedelta can overflow
    return min(first * 2.0**doublings, longest)


def _allowed(url: str) -> tuple[Origin, str]:
    try:
        origin, target = origins.split(url)
    except ValueError as error:
        raise NotAllowed(f"That address cannot be used. {error}.") from None
    if origin not in settings.OUTBOUND_HOSTS:
        raise NotAllowed(
            f"This server may not contact {origin}. Its administrator can allow that, by adding"
            " it to ROCSERVICE_OUTBOUND_HOSTS."
        )
    return origin, target


def _connection_to(origin: Origin) -> HTTPConnection:
    if origin.scheme == "http":
        return HTTPConnection(origin.host, origin.port, timeout=SECONDS_TO_CONNECT)
    trust = _trust(settings.OUTBOUND_CA_FILE)
    return HTTPSConnection(origin.host, origin.port, timeout=SECONDS_TO_CONNECT, ssl_context=trust)


@cache
def _trust(own_authorities: str | None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if own_authorities:
        context.load_verify_locations(own_authorities)
    return context


def _send(
    connection: HTTPConnection,
    method: str,
    target: str,
    headers: Mapping[str, str],
    body: bytes | None,
) -> None:
    headers = {"User-Agent": USER_AGENT, "Connection": "close", **headers}
    try:
        connection.request(method, target, body, headers, preload_content=False)
    except ValueError:  # whose message quotes the header, such as a token that a host gave out
        raise Failed("A header of the request holds characters that HTTP cannot carry.") from None


@contextmanager
def _in_words(origin: Origin, deadline: Deadline | None = None) -> Iterator[None]:
    """The libraries' own messages quote the URL, and what the host sent."""
    cause = None
    try:
        yield
    except _FAULTS as error:
        cause = next(words for kind, words in _CAUSES.items() if isinstance(error, kind))
    if deadline and deadline.has_passed:  # even with no fault: a cut can look like the end
        cause = _CAUSES[TimeoutError]
    if cause:
        raise Failed(f"{origin} {cause}.")
