"""A scratch `rocservice serve`."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks.client import Client
from benchmarks.processes import BIN, Process, environment, free_port

ROCSERVICE = BIN / "rocservice"


class Server(NamedTuple):
    client: Client
    process: Process


@contextmanager
def serving(folder: Path, **settings: str) -> Iterator[Server]:
    """With its default of a thread for each core."""
    place, port = ["--data-dir", str(folder / "data")], str(free_port())
    env = environment(ROCSERVICE_ANALYSIS_THREADS="0", **settings)
    token = subprocess.check_output([ROCSERVICE, "token", "ada", *place], env=env, text=True)
    client = Client(f"http://127.0.0.1:{port}", token.strip())
    process = Process([ROCSERVICE, "serve", "--port", port, *place], folder / "serve.log", env=env)
    try:
        process.wait_until(client.is_healthy)
        yield Server(client, process)
    finally:
        process.kill()
