"""`meta` beside lme4, which has only the Laplace approximation, and beside metafor."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from benchmarks.peers import RTasks
from benchmarks.race import Race, Work

COLUMNS = {cell: cell for cell in ("tp", "fp", "fn", "tn")}
OPTIMISED = 2e-3

in_r = RTasks(__file__)


def review(n_studies: int) -> pd.DataFrame:
    """With no count of 0, so that no program corrects any."""
    random = np.random.default_rng(1)
    logits = random.multivariate_normal([1.5, 2], [[0.6, -0.3], [-0.3, 0.5]], n_studies)
    sizes = random.integers(30, 300, (n_studies, 2))
    right = random.binomial(sizes, special.expit(logits)).clip(1, sizes - 1)
    (tp, tn), (fn, fp) = right.T, (sizes - right).T
    return pd.DataFrame({"tp": tp, "fp": fp, "fn": fn, "tn": tn})


def logit_sensitivity(result: Any) -> float:
    return float(result["logit_sensitivity"]["estimate"])


def pooling(title: str, **options: Any) -> Work:
    spec = {"method": "meta", "columns": COLUMNS, "options": options, "seed": 1}
    return Work(f"Meta-analysis, {title}", spec, logit_sensitivity, OPTIMISED, review)


RACES: list[Race] = [
    (pooling("Laplace", quadrature_points=1), 30, {in_r("lme4", "binomial"): 5}),
    (pooling("15 points against lme4's one"), 30, {in_r("lme4", "binomial"): 0}),
    (pooling("Reitsma", model="reitsma"), 30, {in_r("metafor", "reitsma"): 5}),
]
