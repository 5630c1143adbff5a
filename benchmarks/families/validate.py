"""`validate` beside rms, which gives no intervals and no decision curve."""

from typing import Any

import pandas as pd
from scipy import special

from benchmarks.peers import RTasks
from benchmarks.race import ONE, Race, Work, spec
from benchmarks.timing import study

SMOOTHED = 1e-6

in_r = RTasks(__file__)


def risks(n_rows: int) -> pd.DataFrame:
    frame = study(n_rows)
    return frame.assign(a=special.expit(1.5 * frame["a"] - 1))


def ici(result: Any) -> float:
    return float(result["markers"][0]["calibration"]["ici"])


VALIDATION = Work("Validation of risks", spec("validate", ONE, {}), ici, SMOOTHED, risks)

RACES: list[Race] = [(VALIDATION, n, {in_r("rms", "val.prob"): 5}) for n in (10_000, 100_000)]
