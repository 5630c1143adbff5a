"""`staple` beside ITK's filter, where `pip install SimpleITK` has been run."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.peers import Timing
from benchmarks.race import Race, Work
from benchmarks.timing import least_time

ITERATED = 1e-5  # the peer stops iterating sooner than we do
RATERS = {"a": (0.9, 0.85), "b": (0.8, 0.9), "c": (0.7, 0.95), "d": (0.85, 0.75), "e": (0.75, 0.8)}


def voxels(n_rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    inside = random.random(n_rows) < 0.3
    calls = {
        name: random.random(n_rows) < np.where(inside, sensitivity, 1 - specificity)
        for name, (sensitivity, specificity) in RATERS.items()
    }
    return pd.DataFrame(calls).astype(np.uint8)


def in_itk(frame: pd.DataFrame, replicates: int) -> Timing | None:
    if not find_spec("SimpleITK"):
        return None
    itk = import_module("SimpleITK")
    images = [itk.GetImageFromArray(frame[name].to_numpy().reshape(-1, 1000)) for name in RATERS]

    def first_sensitivity() -> float:
        fit = itk.STAPLEImageFilter()
        fit.Execute(images)
        return float(fit.GetSensitivity()[0])

    return Timing(f"SimpleITK {itk.__version__}", *least_time(first_sensitivity))


def sensitivity(result: Any) -> float:
    return float(result["markers"][0]["sensitivity"]["estimate"])


SPEC = {"method": "staple", "markers": list(RATERS), "options": {"prevalence": "mean_vote"}}
STAPLE = Work("STAPLE, 5 raters", SPEC, sensitivity, ITERATED, table=voxels)

RACES: list[Race] = [(STAPLE, n_rows, {in_itk: 5}) for n_rows in (100_000, 1_000_000)]
