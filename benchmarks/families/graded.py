"""`multiclass`, `concordance` and `fuzzy` beside their R packages, scipy and scikit-learn.

scipy and scikit-learn give the bare estimate, and we give its standard error and its charts' data.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import scipy
import sklearn
from scipy import special, stats
from sklearn.metrics import roc_auc_score

from benchmarks.peers import Peer, RTasks, Timing
from benchmarks.race import EXACT, ONE, Race, Work, spec
from benchmarks.timing import least_time, study

SCORES = ["p0", "p1", "p2"]
STAGE = {"column": "stage", "kind": "ordinal", "levels": [0, 1, 2]}
SCIKIT_LEARN = f"scikit-learn {sklearn.__version__}"

in_r = RTasks(__file__)


def graded(n_rows: int) -> pd.DataFrame:
    """The marker `b` is the truth: as it is, in thirds, and as the share of ten votes."""
    frame = study(n_rows)
    chances = special.softmax(np.outer([-1, 0, 1], frame["a"]), axis=0)
    return frame.assign(
        stage=pd.qcut(frame["b"], 3, labels=False),
        votes=special.expit(2 * frame["b"]).round(1),
        **dict(zip(SCORES, chances, strict=True)),
    )


def in_python(program: str, answer: Callable[[pd.DataFrame], float]) -> Peer:
    return lambda frame, replicates: Timing(program, *least_time(lambda: answer(frame)))


def one_against_one(frame: pd.DataFrame) -> float:
    return float(roc_auc_score(frame["stage"], frame[SCORES], multi_class="ovo"))


def rescaled_tau(frame: pd.DataFrame) -> float:
    return float(1 + stats.kendalltau(frame["a"], frame["b"]).statistic) / 2


def entered_twice(frame: pd.DataFrame) -> float:
    sides, weights = np.repeat([1, 0], len(frame)), np.r_[frame["votes"], 1 - frame["votes"]]
    return float(roc_auc_score(sides, np.tile(frame["a"], 2), sample_weight=weights))


def work(title: str, method: str, reference: dict[str, Any], index: str) -> Work:
    given = spec(method, ONE, {}) | {"reference": reference}
    return Work(title, given, lambda result: result["markers"][0][index]["estimate"], EXACT, graded)


VOLUME = work("`multiclass`, three levels", "multiclass", STAGE, "vus")
CLASSIFIER = Work(
    "`multiclass`, a score for each class",
    spec("multiclass", SCORES, {"scores": "per_class"}) | {"reference": STAGE},
    lambda result: result["hand_till"]["estimate"],
    EXACT,
    graded,
)
ORDINAL = work("`concordance`, ordinal", "concordance", STAGE, "concordance")
CONTINUOUS = work(
    "`concordance`, continuous", "concordance", {"column": "b", "kind": "continuous"}, "concordance"
)
FUZZY = work("`fuzzy`", "fuzzy", {"column": "votes", "kind": "fuzzy"}, "auc")

RACES: list[Race] = [
    (VOLUME, 600, {in_r("bcROCsurface", "volume"): 5, in_r("trinROC", "volume"): 5}),
    (CLASSIFIER, 100_000, {in_python(SCIKIT_LEARN, one_against_one): 5}),
    (ORDINAL, 4000, {in_r("nonbinROC", "ordinal"): 5}),
    (CONTINUOUS, 2000, {in_r("nonbinROC", "continuous"): 5}),
    (CONTINUOUS, 1_000_000, {in_python(f"scipy {scipy.__version__}", rescaled_tau): 0}),
    (FUZZY, 200_000, {in_python(SCIKIT_LEARN, entered_twice): 5}),
]
