"""The peak memory of `compare` on 10,000,000 rows: `python -m benchmarks.memory`. Linux only.

Each figure is a whole fresh process: Python with its frame, or a `serve` that checks and runs it.
"""

import argparse
import multiprocessing
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import stats_engine
from benchmarks.client import Client
from benchmarks.server import serving
from benchmarks.timing import study

N_ROWS = 10_000_000
MOST_BYTES = 2_000_000_000
TESTS = ("delong", "bootstrap", "permutation")


def resident(field: str = "VmHWM", pid: int | str = "self") -> int:
    """In bytes: by default the peak, and with `VmRSS` the present size."""
    [size] = re.findall(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return 1024 * int(size)


def in_python(spec: dict[str, Any]) -> int:
    stats_engine.run(study(N_ROWS), spec)
    return resident()


def over_rest(specs: list[dict[str, Any]]) -> Iterator[int]:
    with tempfile.TemporaryDirectory() as scratch:
        with serving(Path(scratch)) as (client, _):
            path = f"studies/{client.new_study()}"
            upload = {"file": ("table.parquet", study(N_ROWS).to_parquet())}
            _finish(client, "datasets", client.call("POST", f"{path}/datasets/", files=upload))
        for spec in specs:
            with serving(Path(scratch)) as (client, process):
                _finish(client, "analyses", client.call("POST", f"{path}/analyses/", json=spec))
                peak = resident(pid=process.popen.pid)
            yield peak


def _finish(client: Client, kind: str, job: dict[str, Any]) -> None:
    while not job["finished_at"]:
        job = client.call("GET", f"{kind}/{job['id']}/?wait=60")
    if job["error"]:
        raise RuntimeError(job["error"]["message"])


def _in_fresh_process(work: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--replicates", type=int, help="fewer than the defaults save time")
    replicates = parser.parse_args().replicates
    options = {"replicates": replicates} if replicates else {}
    compare = {"method": "compare", "reference": "sick", "markers": ["a", "b"], "seed": 1}
    specs = [compare | {"options": options | {"test": test}} for test in TESTS]
    _in_fresh_process(stats_engine.warm_up)  # the compiler's memory is spent only once
    print("| Test | `stats_engine.run` | `rocservice serve` |\n| --- | --- | --- |")
    highest = 0
    for test, spec, served in zip(TESTS, specs, over_rest(specs), strict=True):
        direct = _in_fresh_process(in_python, spec)
        print(f"| `{test}` | {direct / 1e9:.2f} GB | {served / 1e9:.2f} GB |", flush=True)
        highest = max(highest, direct, served)
    return int(highest >= MOST_BYTES)


if __name__ == "__main__":
    sys.exit(main())
