"""Estimated against real time and memory: `python -m benchmarks.estimates`. Linux only.

Exits 1 if an analysis needs more memory than estimated, or over three times the time.
"""

import argparse
import ctypes
import gc
import pkgutil
import sys
import time
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

import stats_engine
from benchmarks import costs
from benchmarks.costs.layouts import Analysis, table
from benchmarks.memory import resident
from stats_engine.core.draws import Key
from stats_engine.core.driver import Resampling
from stats_engine.core.kernels import Floats

FACTOR = 3
LEAST_SECONDS = 0.05  # below this, a wrong estimate changes nothing
SAMPLED_NANOSECONDS = 4e7

TABLES = [
    "200,2,plain",
    "500,12,plain",
    "5000,2,two_sided",
    "30000,2,rounded",
    "50000,2,tied",
    "50000,1,rare",
    "200000,2,plain",
]
ANALYSES: list[Analysis] = [
    analysis
    for module in pkgutil.iter_modules(costs.__path__)
    for analysis in getattr(import_module(f"{costs.__name__}.{module.name}"), "ANALYSES", [])
]


class Sampling(stats_engine.Driver):
    """Makes only the first replicates of each resampling, and reckons the time of the rest."""

    seconds_spared = 0.0

    def replicate(self, resampling: Resampling, key: Key, replicates: range) -> Floats:
        affordable = int(SAMPLED_NANOSECONDS / resampling.nanoseconds)
        first = replicates[: max(affordable, resampling.at_once, 4)]
        start = time.process_time()
        values = super().replicate(resampling, key, first)
        self.seconds_spared += (time.process_time() - start) * (len(replicates) / len(first) - 1)
        return np.resize(values, (len(replicates), resampling.n_values))

    def add_up(self, resampling: Resampling, key: Key, replicates: range) -> Floats:
        first = replicates[: max(int(SAMPLED_NANOSECONDS / resampling.nanoseconds), 4)]
        start, scale = time.process_time(), len(replicates) / len(first)
        total = super().add_up(resampling, key, first)
        self.seconds_spared += (time.process_time() - start) * (scale - 1)
        return total * scale


def measure(frame: pd.DataFrame, spec: dict[str, Any]) -> tuple[float, int]:
    """Seconds on one core, and bytes with those of the columns."""
    ctypes.CDLL("libc.so.6").malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    driver, before, start = Sampling(threads=1), resident("VmRSS"), time.process_time()
    answer = stats_engine.run(frame, spec, driver)
    to_json(answer.to_dict())
    seconds = time.process_time() - start + driver.seconds_spared
    columns = frame[stats_engine.Spec.model_validate(spec).used_columns]
    return seconds, resident() - before + int(columns.memory_usage().sum())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=TABLES, metavar="ROWS,MARKERS,SHAPE")
    parser.add_argument("--method", action="append", help="only this one; may be repeated")
    arguments = parser.parse_args()
    methods = arguments.method or list(stats_engine.METHODS)
    stats_engine.warm_up(methods)
    gc.freeze()  # or a full collection would fall on one analysis at random
    n_misses = 0
    for name in arguments.tables:
        n_rows, n_markers, shape = name.split(",")
        rows = table(int(n_rows), int(n_markers), shape)
        for analysis in (each for each in ANALYSES if each.method in methods):
            frame, spec = analysis.on(rows, int(n_markers))
            try:
                estimate = stats_engine.check(frame, spec, stats_engine.Budget(threads=1))
            except stats_engine.InputError:
                continue  # not every analysis takes every table
            seconds, size = measure(frame, spec)
            missed = size > estimate.bytes or seconds > max(
                FACTOR * estimate.seconds, LEAST_SECONDS
            )
            n_misses += missed
            print(
                f"{seconds:9.3f} s = {seconds / estimate.seconds:5.2f} of the estimate",
                f"{size / 1e6:5.0f} MB = {size / estimate.bytes:4.2f}",
                f"{estimate.most_shards:4} shards {'MISS' * missed:4}",
                f"{name} {analysis.method} {list(spec.get('columns', []))} {analysis.options}"[:90],
                flush=True,
            )
    return int(n_misses > 0)


if __name__ == "__main__":
    sys.exit(main())
