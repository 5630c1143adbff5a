"""The way out for every request of a pull."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from analyses import outbound
from analyses.pulling import limits
from analyses.pulling.errors import Cut, Failed, Later
from analyses.pulling.replies import Reply


@contextmanager
def send(
    method: str, url: str, headers: Mapping[str, str], body: bytes | None, within: timedelta
) -> Iterator[Reply]:
    seconds = within.total_seconds()
    setback: type[Later] = Later
    try:
        with outbound.request(
            method, url, headers=headers, body=body, seconds=seconds, most_bytes=limits.MAX_BYTES
        ) as reply:
            setback = Cut
            yield reply
    except outbound.NotAllowed as error:
        raise Failed("host_not_listed", str(error)) from None
    except outbound.TooLarge as error:
        raise Failed("too_large", str(error)) from None
    except outbound.Failed as error:
        raise setback(str(error)) from None
