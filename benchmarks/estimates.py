"""Estimated against real time and memory: `python -m benchmarks.estimates`. Linux only.

Exits 1 if an analysis needs more memory than estimated, or over three times the time.
"""

import argparse
import ctypes
import gc
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic_core import to_json

import stats_engine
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
PARTIAL = {"specificity": [0.8, 1]}
LAYOUTS: dict[str, dict[str, str]] = {
    "": {},
    "groups": {"group": "g"},
    "clusters": {"cluster": "c"},
    "periods": {"period": "p"},
    "periods of clusters in groups": {"period": "p", "group": "g", "cluster": "c"},
}
ANALYSES: list[tuple[str, str, dict[str, Any]]] = [
    *(
        ("roc", layout, options)
        for layout in ("", "clusters")
        for options in ({}, {"ci": "bootstrap"}, {"partial": PARTIAL}, {"band": "pointwise"})
    ),
    ("roc", "", {"band": "simultaneous"}),
    ("roc", "", {"precision_recall": True}),
    *(
        ("compare", layout, {"test": test})
        for layout in ("", "groups")
        for test in ("delong", "bootstrap", "permutation", "venkatraman")
    ),
    ("compare", "clusters", {"test": "bootstrap"}),
    ("compare", "", {"measure": "partial_auc", "partial": PARTIAL}),
    ("cutoff", "", {}),
    ("accuracy", "", {"cutoff": 9}),
    ("accuracy", "", {"cutoff": np.linspace(8, 10, 50).tolist(), "prevalence": [0.1, 0.2, 0.3]}),
    ("likelihood_ratio", "", {"knots": 5, "ttt": True, "prevalence": [0.1, 0.2, 0.3]}),
    *(
        ("groc", "", {"restricted": restricted, "ci": ci})
        for restricted in (True, False)
        for ci in ("none", "bootstrap")
    ),
    ("groc", "", {"model": "normal"}),
    ("groc", "", {"repeats": 100, "folds": 8, "replicates": 99}),
    ("compare_groc", "", {}),
    ("compare_groc", "groups", {"test": "bootstrap"}),
    ("compare_curves", "", {}),
    ("compare_curves", "groups", {}),
    *(
        ("smooth", "", {"model": model, "ci": ci})
        for model in ("binormal", "proper", "bigamma", "normal")
        for ci in ("auto", "bootstrap")
    ),
    ("smooth", "", {"model": "kernel"}),
    ("smooth", "", {"model": "normal", "transform": "box_cox"}),
    ("smooth", "", {"model": "bayesian_bootstrap"}),
    *(
        ("drift", layout, {"baseline_until": 5} | options)
        for layout in ("periods", "periods of clusters in groups")
        for options in ({}, {"cutoff": 0.5, "risks": True})
    ),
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


def table(n_rows: int, n_markers: int, shape: str) -> pd.DataFrame:
    """With as many groups as markers, clusters of two rows, and 30 periods."""
    random, rows = np.random.default_rng(1), np.arange(n_rows)
    sick = random.random(n_rows) < (0.03 if shape == "rare" else 0.4)
    noise = random.standard_normal((n_markers, n_rows))
    scores = 9 + (noise * (0.5 + sick) if shape == "two_sided" else noise + 0.8 * sick)
    digits = {"tied": 0, "rounded": 2}.get(shape, 12)
    markers = {f"m{i}": x.round(digits) for i, x in enumerate(scores)}
    roles = {"g": rows % n_markers, "c": rows // 2, "p": rows * 30 // n_rows}
    return pd.DataFrame({"sick": sick, "risk": 1 / (1 + np.exp(9 - scores[0])), **roles, **markers})


def spec_of(method: str, layout: str, options: dict[str, Any], n_markers: int) -> dict[str, Any]:
    direction = "both" if "groc" in method else "higher"
    names = [f"m{i}" for i in range(1 if LAYOUTS[layout].keys() - {"cluster"} else n_markers)]
    names = ["risk"] if options.get("risks") else names
    markers = [{"column": name, "direction": direction} for name in names]
    given = {"markers": markers, "columns": LAYOUTS[layout], "options": options}
    return {"method": method, "reference": "sick", "seed": 1, **given}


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
    tables = parser.parse_args().tables
    stats_engine.warm_up()
    gc.freeze()  # or a full collection would fall on one analysis at random
    n_misses = 0
    for name in tables:
        n_rows, n_markers, shape = name.split(",")
        frame = table(int(n_rows), int(n_markers), shape)
        for method, layout, options in ANALYSES:
            spec = spec_of(method, layout, options, int(n_markers))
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
                f"{name} {method} {layout} {options}"[:90],
                flush=True,
            )
    return int(n_misses > 0)


if __name__ == "__main__":
    sys.exit(main())
