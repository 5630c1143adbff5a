"""`combine` beside scikit-learn's cross-validation, and beside rms's bootstrap."""

from typing import Any

import numpy as np
import pandas as pd
import sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score

from benchmarks.peers import RTasks, Timing
from benchmarks.race import Race, Work, spec
from benchmarks.timing import least_time, study

MARKERS = ["a", "b", "c", "d", "e"]
OTHER_DRAWS = 0.01

in_r = RTasks(__file__)


def five_markers(n_rows: int) -> pd.DataFrame:
    frame, noise = study(n_rows), np.random.default_rng(2).standard_normal((3, n_rows))
    return frame.assign(c=noise[0] + 0.5 * frame["sick"], d=noise[1], e=noise[2])


def in_scikit_learn(frame: pd.DataFrame, replicates: int) -> Timing:
    """With its fastest solver for few markers."""

    def mean_auc() -> float:
        model = LogisticRegression(C=np.inf, solver="newton-cholesky")
        folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=20, random_state=1)
        values, sick = frame[MARKERS].to_numpy(), frame["sick"].to_numpy()
        return float(cross_val_score(model, values, sick, scoring="roc_auc", cv=folds).mean())

    return Timing(f"scikit-learn {sklearn.__version__}", *least_time(mean_auc))


def honest_auc(result: Any) -> float:
    return float(result["auc"]["estimate"])


CROSS_VALIDATED = Work(
    "Logistic panel of 5 markers, 10 folds, 20 repeats",
    spec("combine", MARKERS, {}),
    honest_auc,
    OTHER_DRAWS,
    five_markers,
)
BOOTSTRAPPED = Work(
    "Logistic panel of 5 markers, optimism from 2,000 replicates",
    spec("combine", MARKERS, {"validation": "bootstrap"}),
    honest_auc,
    OTHER_DRAWS,
    five_markers,
)

RACES: list[Race] = [
    (CROSS_VALIDATED, 500, {in_scikit_learn: 5}),
    (CROSS_VALIDATED, 20_000, {in_scikit_learn: 5}),
    (BOOTSTRAPPED, 2000, {in_r("rms", "optimism", most_replicates=200): 5}),
]
