"""Counts of requests, summed over all the processes of one web server."""

import os
from collections.abc import Iterable
from pathlib import Path

from prometheus_client import Counter, Histogram, Metric, disable_created_metrics
from prometheus_client.multiprocess import MultiProcessCollector

# The settings name it under gunicorn. Each process counts in a mapped file of its own there.
FOLDER = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
if FOLDER:
    Path(FOLDER).mkdir(mode=0o700, exist_ok=True)

disable_created_metrics()  # type: ignore[no-untyped-call]

_requests = Counter(
    "rocservice_requests", "Requests answered.", ["method", "route", "status"], registry=None
)
_seconds = Histogram(
    "rocservice_request_seconds",
    "Time to answer, any wait that the client asked for included.",
    ["method", "route"],
    buckets=[0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 2.5, 10, 60],
    registry=None,
)


def count(method: str, route: str, status: int, seconds: float) -> None:
    _requests.labels(method, route, status).inc()
    _seconds.labels(method, route).observe(seconds)


def collect() -> Iterable[Metric]:
    if FOLDER:
        return MultiProcessCollector(None, FOLDER).collect()  # type: ignore[no-any-return,no-untyped-call]
    return [*_requests.collect(), *_seconds.collect()]
