"""`adjust` beside ROCnReg."""

from typing import Any

from benchmarks.peers import RTasks
from benchmarks.race import EXACT, ONE, Race, Work, spec

in_r = RTasks(__file__)


def adjusted_auc(result: Any) -> float:
    return float(result["markers"][0]["auc"]["estimate"])


LINEAR = Work(
    "Covariate-adjusted AUC, 2,000 replicates",
    spec("adjust", ONE, {}) | {"columns": {"covariates": ["b"]}},
    adjusted_auc,
    EXACT,
)

RACES: list[Race] = [
    (LINEAR, n_rows, {in_r("ROCnReg", "adjusted", most_replicates=100): 5})
    for n_rows in (300, 10_000)
]
