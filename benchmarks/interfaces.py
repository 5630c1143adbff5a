"""Analyses through Python, the command line and REST: `python -m benchmarks.interfaces`."""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import requests

import stats_engine
from benchmarks.timing import duration, least_time, study

ROCSERVICE = Path(sys.executable).with_name("rocservice")
BOOTSTRAP = {"test": "bootstrap"}


def many_markers(n_rows: int, n_markers: int) -> pd.DataFrame:
    frame = study(n_rows)
    more = {f"m{i}": frame["a"] + study(n_rows, seed=i)["b"] for i in range(2, n_markers)}
    return frame.assign(**more)


def jobs() -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    yield "DeLong", study(200), {}
    yield "10,000 replicates", study(200), BOOTSTRAP | {"replicates": 10_000}
    yield "20 markers, permutation", many_markers(5000, 20), {"test": "permutation"}
    yield "1% prevalence, bootstrap", study(100_000, prevalence=0.01), BOOTSTRAP
    sensitivity = {"measure": "sensitivity", "at_specificity": 0.9}
    yield "Two decimals, sensitivity", study(100_000).round(2), sensitivity
    yield "Five ratings, bootstrap", study(1_000_000).round().clip(-2, 2), BOOTSTRAP
    yield "Bootstrap", study(1_000_000), BOOTSTRAP


class Server:
    def __init__(self, url: str, token: str) -> None:
        self.url, self.http = url, requests.Session()
        self.http.trust_env = False
        self.http.headers["Authorization"] = f"Token {token}"

    def post(self, path: str, **body: Any) -> Any:
        reply = self.http.post(f"{self.url}api/v1/{path}", **body)
        reply.raise_for_status()
        return reply.json()


@contextmanager
def serving(folder: Path) -> Iterator[Server]:
    place = ["--data-dir", str(folder)]
    token = subprocess.check_output([ROCSERVICE, "token", "benchmark", *place], text=True).strip()
    command = [str(ROCSERVICE), "serve", "--port", "0", *place]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            [url] = re.findall(r"http://\S+", process.stdout.readline() if process.stdout else "")
            yield Server(url, token)
        finally:
            process.terminate()


def time_job(
    frame: pd.DataFrame, options: dict[str, Any], server: Server, file: Path
) -> list[float]:
    markers = frame.columns.drop("sick").tolist()
    spec = {"method": "compare", "reference": "sick", "markers": markers, "options": options}
    frame.to_csv(file, index=False)
    group = server.post("groups/", json={"name": "Benchmarks"})["id"]
    path = f"studies/{server.post('studies/', json={'group': group, 'name': 'Study'})['id']}"
    command = [str(ROCSERVICE), "analyze", str(file), "--spec", "-", "--json"]
    works: list[Callable[[], object]] = [
        lambda: stats_engine.run(frame, spec).to_dict(),
        lambda: subprocess.check_output(command, input=json.dumps(spec), text=True),
        lambda: server.post(f"{path}/datasets/", files={"file": (file.name, file.read_bytes())}),
        lambda: server.post(f"{path}/analyses/?wait=60", json=spec)["result"]["pairs"],
    ]
    return [least_time(work)[0] for work in works]


def main() -> None:
    stats_engine.warm_up()
    print("| `compare` | Rows | Python | Command line | REST upload | REST analysis |")
    print("| --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder, "data")) as server:
        for title, frame, options in jobs():
            times = time_job(frame, options, server, Path(folder, "study.csv"))
            print(f"| {title} | {len(frame):,} | {' | '.join(map(duration, times))} |", flush=True)
    imports = [sys.executable, "-c", "import pandas, scipy.stats, numba"]
    seconds, _ = least_time(lambda: subprocess.check_call(imports))
    print(f"\nImporting pandas, scipy.stats and numba alone: {duration(seconds)}")


if __name__ == "__main__":
    main()
