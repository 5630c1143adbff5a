"""What webhooks cost, and how fast they drain: `python -m benchmarks.deliveries`."""

import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from benchmarks.client import Client
from benchmarks.processes import eventually
from benchmarks.server import serving
from benchmarks.service import SMALL, seconds, table
from benchmarks.stack import Stack
from benchmarks.timing import duration

N_TIMINGS = 30
BATCH = 100
N_HANGING = 3


class Receiver(ThreadingHTTPServer):
    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.ids: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/hang":
            self.rfile.read()  # until the sender gives up
            return
        self.server.ids.append(self.headers["webhook-id"])
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def embedded(folder: Path, hosts: str) -> Iterator[Client]:
    with serving(folder, ROCSERVICE_OUTBOUND_HOSTS=hosts) as server:
        yield server.client


@contextmanager
def production(folder: Path, hosts: str) -> Iterator[Client]:
    with Stack(folder, {"worker-outbound": 2}, ROCSERVICE_OUTBOUND_HOSTS=hosts) as stack:
        yield stack.client


def study_with(client: Client, *urls: str) -> str:
    study = client.study_of(table(200))
    for url in urls:
        webhook = {"url": url, "events": ["analysis.finished"]}
        client.call("POST", f"studies/{study}/webhooks/", json=webhook)
    return study


def time_one(client: Client, study: str) -> float:
    path = f"studies/{study}/analyses/?wait=60"
    taken = seconds(lambda: client.call("POST", path, json=SMALL))
    time.sleep(0.03)  # so that its delivery does not count against the next
    return taken


def time_batch(client: Client, study: str) -> float:
    start = time.perf_counter()
    client.call("POST", f"studies/{study}/analyses/batch/", json={"specs": [SMALL] * BATCH})
    for status in ("queued", "running"):
        while client.call("GET", f"studies/{study}/analyses/?status={status}&limit=1")["results"]:
            time.sleep(0.1)
    return time.perf_counter() - start


def measure(client: Client, receiver: Receiver) -> list[float]:
    plain, hooked = study_with(client), study_with(client, receiver.url)
    time_batch(client, plain)  # so that every process has loaded its kernels
    rounds = [(time_one(client, plain), time_one(client, hooked)) for _ in range(N_TIMINGS)]
    batches = [time_batch(client, plain)]
    hanging = [f"{receiver.url}/hang"] * N_HANGING
    batches.append(time_batch(client, study_with(client, receiver.url, *hanging)))
    lag = seconds(lambda: eventually(lambda: len(receiver.ids) >= N_TIMINGS + BATCH))
    if not len(set(receiver.ids)) == len(receiver.ids) == N_TIMINGS + BATCH:
        raise RuntimeError("A message was doubled.")
    return [*map(median, zip(*rounds, strict=True)), *batches, lag]


def main() -> None:
    print("| Set-up | Small | With a webhook | Batch | With four webhooks | Last delivery after |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    setups = {"`rocservice serve`": embedded, "PostgreSQL and Redis": production}
    for title, running in setups.items():
        receiver = Receiver()
        with tempfile.TemporaryDirectory() as folder, running(Path(folder), receiver.url) as client:
            cells = [title, *map(duration, measure(client, receiver))]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
