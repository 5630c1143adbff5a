"""Many clients at once, with no pauses: `python -m benchmarks.load [--clients N] [--seconds S]`."""

import random
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import requests
import typer

import stats_engine
from benchmarks.client import Client
from benchmarks.race import TWO, spec
from benchmarks.service import SMALL, table
from benchmarks.setups import SETUPS
from benchmarks.timing import duration

BOOTSTRAP = spec("compare", TWO, {"test": "bootstrap", "replicates": 10_000})
LONG = spec("compare", TWO, {"test": "venkatraman", "replicates": 1_000_000})


class Visitor(Client):
    """A client with a study of its own, which notes how long each request takes."""

    def __init__(self, like: Client, seed: int) -> None:
        super().__init__(like.url)
        self.headers = like.headers
        self.times: list[float] = []
        self.errors: Counter[str] = Counter()
        self.n_analyses = 0
        self._random = random.Random(seed)  # noqa: S311
        self._study = self.study_of(table(500))
        self._last = self.submit(self._study, SMALL)

    def request(self, verb: str, path: str, **options: Any) -> requests.Response:
        start = time.perf_counter()
        reply = super().request(verb, path, **options)
        self.times.append(time.perf_counter() - start)
        return reply

    def work_until(self, deadline: float) -> None:
        shares: dict[Callable[[], object], int] = {
            lambda: self._analyse(SMALL): 30,
            lambda: self._analyse(BOOTSTRAP): 10,
            lambda: self.call("GET", f"studies/{self._study}/analyses/"): 20,
            lambda: self.call("GET", f"analyses/{self._last}/"): 20,
            lambda: self.request("GET", "/healthz").raise_for_status(): 13,
            self._upload: 5,
            lambda: self.cancel(self.submit(self._study, LONG)): 2,
        }
        self.times.clear()
        while time.monotonic() < deadline:
            try:
                self._random.choices(list(shares), list(shares.values()))[0]()
            except (requests.RequestException, RuntimeError, TimeoutError) as error:
                self.errors[f"{type(error).__name__}: {error}"[:200]] += 1

    def _analyse(self, job: dict[str, Any]) -> None:
        self._last = self.submit(self._study, job)
        self.finish(self._last)
        self.call("GET", f"analyses/{self._last}/presentation/")
        self.n_analyses += 1

    def _upload(self) -> None:
        files = {"file": ("table.csv", table(self._random.randrange(500, 2000)))}
        dataset = self.call("POST", f"studies/{self._study}/datasets/", files=files)
        while dataset["status"] == "importing":
            time.sleep(0.05)
            dataset = self.call("GET", f"datasets/{dataset['id']}/?wait=10")
        if dataset["status"] != "ready":
            raise RuntimeError(dataset["error"])


def main(clients: int = 50, seconds: float = 300) -> None:
    stats_engine.warm_up()
    print("| Set-up | Requests | Analyses | Errors | Median request | 99th percentile |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    all_errors: Counter[str] = Counter()
    for title, running in SETUPS.items():
        with running() as client, ThreadPoolExecutor(clients) as pool:
            visitors = [Visitor(client, seed) for seed in range(clients)]
            list(pool.map(Visitor.work_until, visitors, [time.monotonic() + seconds] * clients))
        times = [each for visitor in visitors for each in visitor.times]
        errors = sum((visitor.errors for visitor in visitors), Counter[str]())
        counts = len(times), sum(visitor.n_analyses for visitor in visitors), errors.total()
        cells = [title, *(f"{n:,}" for n in counts), *map(duration, np.percentile(times, [50, 99]))]
        print(f"| {' | '.join(cells)} |", flush=True)
        all_errors += errors
    for error, count in all_errors.most_common():
        print(f"{count:,} × {error}")
    sys.exit(bool(all_errors))


if __name__ == "__main__":
    typer.run(main)
