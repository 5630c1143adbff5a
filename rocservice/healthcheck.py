"""The image's health check: `python -m rocservice.healthcheck HOST:PORT`.

A web process is asked for /readyz at that address. Workers and beat have no port, so each gives a
pulse while it is well: it dates a file ahead, in its container's own temporary folder.
"""

import os
import sys
import tempfile
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path


def give_pulse(good_for: float) -> None:
    until = time.time() + good_for
    with suppress(OSError):  # outside a container, the file may be another user's
        _pulse_file().touch()
        os.utime(_pulse_file(), (until, until))


def has_pulse() -> bool:
    return _pulse_file().exists() and _pulse_file().stat().st_mtime > time.time()


def is_ready(address: str) -> bool:
    """Unlike urllib, http.client ignores the proxy that Docker may name in the environment."""
    try:
        with closing(HTTPConnection(address, timeout=5)) as web:
            web.request("GET", "/readyz")
            return web.getresponse().status == 200
    except (HTTPException, OSError):
        return False


def _pulse_file() -> Path:
    return Path(tempfile.gettempdir(), "rocservice-pulse")


if __name__ == "__main__" and not (has_pulse() or is_ready(sys.argv[1])):
    sys.exit("It is starting, stuck, or cut off from the database or the broker.")
