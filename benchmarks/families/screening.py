"""A screen of 20,000 markers beside a loop over scikit-learn's AUC, which gives no test."""

import time
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.peers import Timing
from benchmarks.race import EXACT, Race, Work, spec

GENES = [f"gene_{i}" for i in range(20_000)]


def expression(n_rows: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    sick = random.random(n_rows) < 0.4
    values = random.normal(size=(n_rows, len(GENES)))
    values[:, :200] += np.outer(sick, random.normal(0, 0.5, 200))
    return pd.DataFrame(values, columns=GENES).assign(sick=sick)


def in_scikit_learn(frame: pd.DataFrame, replicates: int) -> Timing:
    """Timed once, since it takes many seconds."""
    import sklearn
    from sklearn.metrics import roc_auc_score

    sick, columns = frame["sick"].to_numpy(), frame[GENES].to_numpy().T.copy()
    start = time.perf_counter()
    areas = [roc_auc_score(sick, column) for column in columns]
    seconds = time.perf_counter() - start
    return Timing(f"scikit-learn {sklearn.__version__}", seconds, float(np.mean(areas)))


def mean_auc(result: Any) -> float:
    return float(np.mean([entry["auc"]["estimate"] for entry in result["markers"]]))


SPEC = spec("roc", [{"pattern": "gene_*"}], {})
SCREEN = Work("Screen of 20,000 markers", SPEC, mean_auc, EXACT, table=expression)

RACES: list[Race] = [(SCREEN, 500, {in_scikit_learn: 20})]
