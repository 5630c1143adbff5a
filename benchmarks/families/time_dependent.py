"""`time_dependent` beside riskRegression, which gives neither the curves nor a concordance."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.peers import RTasks
from benchmarks.race import ONE, Race, Work, spec
from benchmarks.timing import study

REFERENCE = {"kind": "survival", "column": "event", "time": "time"}
SAME_VARIANCE = 1e-4

in_r = RTasks(__file__)


def followed(n_rows: int) -> pd.DataFrame:
    frame = study(n_rows)
    event, end = np.random.default_rng(2).exponential(10, (2, n_rows))
    event *= np.exp(-0.7 * frame["a"].to_numpy())
    return frame.assign(time=np.minimum(event, end), event=(event < end).astype(int))


def middle_se(result: Any) -> float:
    return float(result["markers"][0]["times"][1]["auc"]["se"])


THREE_TIMES = Work(
    "Time-dependent AUC with standard errors, 3 times",
    spec("time_dependent", ONE, {"times": [2, 5, 8]}) | {"reference": REFERENCE},
    middle_se,
    SAME_VARIANCE,
    followed,
)

RACES: list[Race] = [(THREE_TIMES, 20_000, {in_r("riskRegression", "auc"): 5})]
