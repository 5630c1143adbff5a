"""The service's latency, and its gain from a second worker: `python -m benchmarks.service`."""

import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import stats_engine
from benchmarks.client import Client
from benchmarks.race import TWO, spec
from benchmarks.setups import SETUPS
from benchmarks.stack import Stack
from benchmarks.timing import duration, study

N_TIMINGS = 200
# It reads no data and computes for a quarter of a millisecond, so its time is the route's.
EMPTY = {"method": "power", "options": {"design": "one_auc", "auc": 0.8, "power": 0.8}}
SMALL = spec("compare", TWO, {})
LONG_ROWS = 50_000
LONG = spec("compare", TWO, {"test": "venkatraman", "replicates": 100_000})
MOST_OVER_EMPTY, MOST_OVER_IDLE, LEAST_GAIN = 2, 3, 1.8


def table(n_rows: int) -> bytes:
    return study(n_rows).to_csv(index=False).encode()


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def latencies(client: Client, study_id: str, *jobs: dict[str, Any]) -> list[float]:
    """The median of each job from `POST ?wait` to its result. They alternate."""

    def answer(job: dict[str, Any]) -> None:
        if not client.call("POST", f"studies/{study_id}/analyses/?wait=60", json=job)["result"]:
            raise RuntimeError("The analysis gave no result.")

    rounds = [[seconds(lambda: answer(job)) for job in jobs] for _ in range(N_TIMINGS)]  # noqa: B023
    return [median(times) for times in zip(*rounds, strict=True)]


def time_latency(title: str, client: Client) -> bool:
    small, large = client.study_of(table(200)), client.study_of(table(LONG_ROWS))
    client.finish(client.submit(small, SMALL))
    time.sleep(10)  # until every process has loaded its kernels
    empty, idle = latencies(client, small, EMPTY, SMALL)
    fillers = [client.start(large, LONG), *(client.submit(large, LONG) for _ in range(3))]
    (busy,) = latencies(client, small, SMALL)
    client.cancel(fillers[-1])  # which fails if the workers ran dry
    cells = [title, duration(empty), duration(idle), f"{idle / empty:.1f}×"]
    print(f"| {' | '.join([*cells, duration(busy), f'{busy / idle:.1f}×'])} |", flush=True)
    return idle <= MOST_OVER_EMPTY * empty and busy <= MOST_OVER_IDLE * idle


def time_long_analysis(folder: Path, n_workers: int) -> tuple[float, str]:
    with Stack(folder, scale={"worker-long": n_workers}) as stack:
        client, large = stack.client, stack.client.study_of(table(LONG_ROWS))
        warming = LONG | {"options": LONG["options"] | {"replicates": 20_000}}
        client.finish(client.submit(large, warming))
        start = time.perf_counter()
        answer = client.finish(client.submit(large, LONG))
        return time.perf_counter() - start, answer["provenance"]["result_sha256"]


def time_scaling(folder: Path) -> bool:
    (one, first), (two, second) = (time_long_analysis(folder, n) for n in (1, 2))
    if first != second:
        raise RuntimeError("The number of workers changed the result.")
    print(f"\nOne worker: {duration(one)}. Two: {duration(two)}, which is {one / two:.2f}×.")
    return one >= LEAST_GAIN * two


def main() -> bool:
    stats_engine.warm_up()
    print("| Set-up | Empty | Small | Ratio | Small, workers full | Over idle |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    outcomes = []
    for title, running in SETUPS.items():
        with running() as client:
            outcomes.append(time_latency(title, client))
    with tempfile.TemporaryDirectory() as folder:
        return time_scaling(Path(folder)) and all(outcomes)


if __name__ == "__main__":
    sys.exit(not main())
