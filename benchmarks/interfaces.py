"""Analyses through Python, the command line and REST: `python -m benchmarks.interfaces`.

The names of methods may follow, to time those alone.
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pandas as pd

import stats_engine
from benchmarks.costs import binary
from benchmarks.costs.layouts import table
from benchmarks.estimates import ANALYSES
from benchmarks.race import ONE, TWO, spec
from benchmarks.server import ROCSERVICE, Server, serving
from benchmarks.timing import duration, least_time, study


def many_markers(n_rows: int, n_markers: int) -> pd.DataFrame:
    frame = study(n_rows)
    more = {f"m{i}": frame["a"] + study(n_rows, seed=i)["b"] for i in range(2, n_markers)}
    return frame.assign(**more)


def jobs() -> Iterator[tuple[str, pd.DataFrame, dict[str, Any]]]:
    def comparing(frame: pd.DataFrame, **options: Any) -> tuple[pd.DataFrame, dict[str, Any]]:
        return frame, spec("compare", frame.columns.drop("sick").tolist(), options)

    yield "DeLong", *comparing(study(200))
    yield "10,000 replicates", *comparing(study(200), test="bootstrap", replicates=10_000)
    yield "20 markers, permutation", *comparing(many_markers(5000, 20), test="permutation")
    yield "1% prevalence, bootstrap", *comparing(study(100_000, 0.01), test="bootstrap")
    rounded = study(100_000).round(2)
    yield (
        "two decimals, sensitivity",
        *comparing(rounded, measure="sensitivity", at_specificity=0.9),
    )
    yield "five ratings, bootstrap", *comparing(study(10**6).round().clip(-2, 2), test="bootstrap")
    yield "bootstrap", *comparing(study(10**6), test="bootstrap")
    for each in (
        spec("groc", ONE, {}),
        spec("compare_groc", [{"column": name, "direction": "both"} for name in TWO], {}),
        spec("compare_curves", TWO, {}),
        spec("cutoff", ONE, {}),
        spec("accuracy", TWO, {"cutoff": 0.5}),
        spec("likelihood_ratio", ONE, {}),
        spec("smooth", ONE, {}),
    ):
        for n_rows in (200, 100_000):
            yield "defaults", study(n_rows, prevalence=0.1, seed=2), each
    rearranging = [each for each in ANALYSES if each not in binary.ANALYSES]
    for analysis in sorted({each.method: each for each in reversed(rearranging)}.values()):
        for n_rows in (500, 20_000):
            frame, job = analysis.on(table(n_rows, 2, "plain"), 2)
            yield ", ".join(analysis.options) or "defaults", frame, job


def time_job(frame: pd.DataFrame, job: dict[str, Any], server: Server, file: Path) -> list[float]:
    frame.to_csv(file, index=False)
    path = f"studies/{server.client.study_of(file.read_bytes())}/analyses/?wait=60"
    command = [str(ROCSERVICE), "analyze", str(file), "--spec", "-", "--json"]
    works: list[Callable[[], object]] = [
        lambda: stats_engine.run(frame, job).to_dict(),
        lambda: subprocess.check_output(command, input=json.dumps(job), text=True),
        lambda: server.client.call("POST", path, json=job)["provenance"]["result_sha256"],
    ]
    return [least_time(work)[0] for work in works]


def main(methods: list[str]) -> None:
    stats_engine.warm_up()
    print("| Analysis | Rows | Python | Command line | REST |")
    print("| --- | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        for title, frame, job in jobs():
            if methods and job["method"] not in methods:
                continue
            times = time_job(frame, job, server, Path(folder, "study.csv"))
            cells = [f"`{job['method']}`, {title}", f"{len(frame):,}", *map(duration, times)]
            print(f"| {' | '.join(cells)} |", flush=True)
    imports = [sys.executable, "-c", "import pandas, scipy.stats, numba"]
    seconds, _ = least_time(lambda: subprocess.check_call(imports))
    print(f"\nImporting pandas, scipy.stats and numba alone: {duration(seconds)}")


if __name__ == "__main__":
    main(sys.argv[1:])
