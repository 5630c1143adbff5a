"""The other programs, each timed on the same table as we are."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score

from benchmarks.timing import least_time


class Timing(NamedTuple):
    program: str
    seconds: float
    answer: float


Peer = Callable[[pd.DataFrame, int], Timing | None]
"""Takes the table and the number of replicates; gives None where it is not installed."""


def in_r(package: str, task: str, most_replicates: int | None = None) -> Peer:
    """A peer that would take minutes runs `most_replicates`, and the rest is scaled."""

    def timed(frame: pd.DataFrame, replicates: int) -> Timing | None:
        if most_replicates is None or replicates <= most_replicates:
            return _rscript(package, task, frame, replicates)
        few, more = (_rscript(package, task, frame, n) for n in (2, most_replicates))
        if not (few and more):
            return None
        each = (more.seconds - few.seconds) / (most_replicates - 2)
        seconds = few.seconds + each * (replicates - 2)
        return Timing(f"{more.program}, scaled from {most_replicates}", seconds, more.answer)

    return timed


def scikit_learn_auc(frame: pd.DataFrame, replicates: int) -> Timing:
    sick, marker = frame["sick"].to_numpy(), frame["a"].to_numpy()
    timed = least_time(lambda: roc_auc_score(sick, marker))
    return Timing(f"scikit-learn {version('scikit-learn')}", *timed)


def scipy_bootstrap(frame: pd.DataFrame, replicates: int) -> Timing:
    cases, controls = (frame["a"].to_numpy()[frame["sick"] == label] for label in (1, 0))

    def auc(x: Any, y: Any, axis: int) -> Any:
        ranks = stats.rankdata(np.concatenate([x, y], axis=axis), axis=axis)
        return (ranks[..., : cases.size].mean(axis=axis) - (cases.size + 1) / 2) / controls.size

    def width() -> float:
        low, high = stats.bootstrap(
            (cases, controls), auc, n_resamples=replicates, batch=100, method="percentile", rng=1
        ).confidence_interval
        return float(high - low)

    return Timing(f"scipy {version('scipy')}", *least_time(width))


def _rscript(package: str, task: str, frame: pd.DataFrame, replicates: int) -> Timing | None:
    if not shutil.which("Rscript"):
        return None
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "study.csv")
        frame.to_csv(table, index=False)
        script = Path(__file__).with_suffix(".R")
        printed = subprocess.check_output(
            ["Rscript", script, package, task, table, str(replicates)], text=True
        )
    if not printed:
        return None
    release, seconds, answer = printed.split()
    return Timing(f"{package} {release}", float(seconds), float(answer))
