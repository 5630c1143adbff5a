"""The other programs, each timed on the same table as we are."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd


class Timing(NamedTuple):
    program: str
    seconds: float
    answer: float


Peer = Callable[[pd.DataFrame, int], Timing | None]
"""Takes the table and the number of replicates; gives None where it is not installed."""


class RTasks:
    """Makes peers of the tasks in the R script beside a family's module."""

    def __init__(self, module_file: str) -> None:
        self._script = Path(module_file).with_suffix(".R")

    def __call__(self, package: str, task: str, most_replicates: int | None = None) -> Peer:
        """A peer that would take minutes runs `most_replicates`, and the rest is scaled."""

        def timed(frame: pd.DataFrame, replicates: int) -> Timing | None:
            if most_replicates is None or replicates <= most_replicates:
                return self._run(package, task, frame, replicates)
            few, more = (self._run(package, task, frame, n) for n in (2, most_replicates))
            if not (few and more):
                return None
            each = (more.seconds - few.seconds) / (most_replicates - 2)
            seconds = few.seconds + each * (replicates - 2)
            return Timing(f"{more.program}, scaled from {most_replicates:,}", seconds, more.answer)

        return timed

    def _run(self, package: str, task: str, frame: pd.DataFrame, replicates: int) -> Timing | None:
        if not shutil.which("Rscript"):
            return None
        with tempfile.TemporaryDirectory() as folder:
            table, runner = Path(folder, "study.csv"), Path(__file__).with_suffix(".R")
            frame.to_csv(table, index=False)
            arguments = [runner, package, task, table, replicates, self._script]
            command = ["Rscript", *map(str, arguments)]
            printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        if not printed:
            return None
        release, seconds, answer = printed.split()[-3:]
        return Timing(f"{package} {release}", float(seconds), float(answer))
