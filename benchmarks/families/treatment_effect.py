"""`treatment_effect` beside scipy."""

from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray
from scipy import stats

from benchmarks.peers import Timing
from benchmarks.race import EXACT, MONTE_CARLO, ONE, Race, Work, spec
from benchmarks.timing import least_time, study

Floats = NDArray[np.float64]
SCIPY = f"scipy {scipy.__version__}"


def no_effect(n_rows: int) -> pd.DataFrame:
    return study(n_rows).assign(a=np.random.default_rng(2).normal(size=n_rows))


def _arms(frame: pd.DataFrame) -> tuple[Floats, Floats]:
    treated, outcome = frame["sick"].to_numpy(bool), frame["a"].to_numpy()
    return outcome[treated], outcome[~treated]


def brunner_munzel(frame: pd.DataFrame, replicates: int) -> Timing:
    return Timing(SCIPY, *least_time(lambda: float(stats.brunnermunzel(*_arms(frame)).pvalue)))


def permutation_test(frame: pd.DataFrame, replicates: int) -> Timing:
    def size(x: Floats, y: Floats, axis: int) -> Floats:
        return np.asarray(np.abs(stats.brunnermunzel(x, y, axis=axis).statistic))

    def permuted() -> float:
        settings = {"n_resamples": replicates, "batch": 500, "alternative": "greater", "rng": 1}
        return float(stats.permutation_test(_arms(frame), size, **settings).pvalue)

    return Timing(SCIPY, *least_time(permuted))


def p_value(result: Any) -> float:
    return float(result["markers"][0]["test"]["p_value"])


TESTED = Work(
    "Treatment effect, with win statistics",
    spec("treatment_effect", ONE, {}),
    p_value,
    EXACT,
    no_effect,
)
PERMUTED = Work(
    "Treatment effect, 9,999 permutations",
    spec("treatment_effect", ONE, {"test": "permutation"}),
    p_value,
    MONTE_CARLO,
    no_effect,
)

RACES: list[Race] = [
    (TESTED, 200_000, {brunner_munzel: 5}),
    (PERMUTED, 200, {permutation_test: 5}),
]
