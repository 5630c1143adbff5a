"""The two ways to run the service, each on scratch data and with enough workers for every core."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.client import Client
from benchmarks.server import serving
from benchmarks.stack import Stack


@contextmanager
def embedded() -> Iterator[Client]:
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        yield server.client


@contextmanager
def production() -> Iterator[Client]:
    scale = {"worker-long": os.cpu_count() or 1}
    with tempfile.TemporaryDirectory() as folder, Stack(Path(folder), scale) as stack:
        yield stack.client


SETUPS = {"`rocservice serve`": embedded, "PostgreSQL and Redis": production}
