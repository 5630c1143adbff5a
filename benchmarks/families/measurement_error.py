"""`measurement_error` beside the same job in plain pandas and scipy."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.peers import Timing
from benchmarks.race import EXACT, ONE, Race, Work, spec
from benchmarks.timing import least_time, study

N_REPLICATES = 2


def replicated(n_rows: int) -> pd.DataFrame:
    """In random row order."""
    random = np.random.default_rng(2)
    subject = random.permutation(n_rows) // N_REPLICATES
    rows = study(n_rows // N_REPLICATES).iloc[subject].reset_index(drop=True)
    return rows.assign(a=random.normal(rows["a"], 0.8), subject=subject)


def _areas(frame: pd.DataFrame) -> tuple[float, float, float]:
    """The corrected AUC, and the empirical one with DeLong's variance."""
    subjects = frame.groupby(["sick", "subject"])["a"].agg(["mean", "var", "size"])
    df = subjects["size"] - 1
    error = (subjects["var"] * df).sum() / df.sum()
    h = (1 / subjects["size"]).groupby("sick").mean().sum()
    means, sick = subjects["mean"].to_numpy(), subjects.index.get_level_values("sick") == 1
    true = means[sick].var(ddof=1) + means[~sick].var(ddof=1) - h * error
    corrected = stats.norm.cdf((means[sick].mean() - means[~sick].mean()) / np.sqrt(true))
    ranks = stats.rankdata(means)
    placements = [(ranks[s] - stats.rankdata(means[s])) / (~s).sum() for s in (sick, ~sick)]
    return corrected, placements[0].mean(), sum(p.var(ddof=1) / p.size for p in placements)


def in_pandas(frame: pd.DataFrame, replicates: int) -> Timing:
    return Timing(f"pandas {pd.__version__}", *least_time(lambda: _areas(frame)[0]))


def corrected_auc(result: Any) -> float:
    return float(result["markers"][0]["auc"]["estimate"])


SPEC = spec("measurement_error", ONE, {}) | {"columns": {"subject": "subject"}}
CORRECTION = Work("AUC without error, 2 replicates", SPEC, corrected_auc, EXACT, table=replicated)

RACES: list[Race] = [(CORRECTION, 1_000_000, {in_pandas: 5})]
