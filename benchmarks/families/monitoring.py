"""`drift` beside the same job in plain pandas, numpy and scikit-learn."""

from typing import Any

import numpy as np
import pandas as pd
import sklearn
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.peers import Peer, Timing
from benchmarks.race import EXACT, ONE, Race, Work, spec
from benchmarks.timing import least_time, study

BASELINE_UNTIL, CUTOFF, LIMIT = "2023-12", 0.3, 3
MONTHS = pd.period_range("2023-08", periods=29, freq="M").astype(str)


def monthly(n_rows: int) -> pd.DataFrame:
    """Five months of baseline and 24 more, at 100 sites, in random row order."""
    frame, random = study(n_rows), np.random.default_rng(2)
    return frame.assign(
        a=1 / (1 + np.exp(1.35 - frame["a"])),
        month=MONTHS[random.integers(len(MONTHS), size=n_rows)],
        site=random.integers(100, size=n_rows),
    )


def _auc_and_variance(rows: pd.DataFrame) -> tuple[float, float]:
    sick, scores = rows["sick"].to_numpy() == 1, rows["a"].to_numpy()
    ranks, variance = stats.rankdata(scores), 0.0
    for side in (sick, ~sick):
        placements = (ranks[side] - stats.rankdata(scores[side])) / np.count_nonzero(~side)
        variance += placements.var(ddof=1) / placements.size
    return roc_auc_score(sick, scores), variance


def _other_measures(rows: pd.DataFrame) -> list[float]:
    sick, risks = rows["sick"].to_numpy() == 1, rows["a"].to_numpy()
    calls, log_odds = risks > CUTOFF, np.log(risks / (1 - risks))
    slope = LogisticRegression(C=np.inf).fit(log_odds[:, None], sick).coef_.item()
    shares = calls[sick], ~calls[~sick], sick[calls], calls
    return [*(each.mean() for each in shares), sick.sum() / risks.sum(), slope]


def _cohort(frame: pd.DataFrame, every_measure: bool) -> dict[str, Any]:
    """Each month's AUC, its z against the baseline, and the test for a shift of its scores."""
    in_baseline = frame["month"] <= BASELINE_UNTIL
    baseline = frame[in_baseline]
    months = [rows for _, rows in frame[~in_baseline].groupby("month")]
    aucs, variances = np.array([_auc_and_variance(rows) for rows in (baseline, *months)]).T
    edges = np.quantile(baseline["a"], np.linspace(0, 1, 200))
    return {
        "aucs": aucs,
        "alerts": (aucs[0] - aucs[1:]) / np.sqrt(variances[0] + variances[1:]) > LIMIT,
        "shifts": [edges.searchsorted(rows["a"]).mean() for rows in months],
        "others": [_other_measures(rows) for rows in (baseline, *months) if every_measure],
    }


def plain(*, every_measure: bool = False, by_site: bool = False) -> Peer:
    def work(frame: pd.DataFrame) -> float:
        sites = [rows for _, rows in frame.groupby("site")] if by_site else []
        everybody, *_ = [_cohort(rows, every_measure) for rows in (frame, *sites)]
        return float(everybody["aucs"][-1])

    def timed(frame: pd.DataFrame, replicates: int) -> Timing:
        return Timing(f"scikit-learn {sklearn.__version__}", *least_time(lambda: work(frame)))

    return timed


def last_auc(result: Any) -> float:
    return float(result["periods"][-1]["auc"]["estimate"])


def drift(title: str, columns: dict[str, str], **options: Any) -> Work:
    given = spec("drift", ONE, {"baseline_until": BASELINE_UNTIL} | options)
    return Work(title, given | {"columns": {"period": "month"} | columns}, last_auc, EXACT, monthly)


AUC = drift("Drift of the AUC, 24 months", {})
EVERY_MEASURE = drift("With a cutoff and calibration", {}, cutoff=CUTOFF, risks=True)
BY_SITE = drift("In 100 groups", {"group": "site"})

RACES: list[Race] = [
    (AUC, 10_000, {plain(): 5}),
    (AUC, 100_000, {plain(): 5}),
    (AUC, 1_000_000, {plain(): 5}),
    (EVERY_MEASURE, 1_000_000, {plain(every_measure=True): 5}),
    (BY_SITE, 1_000_000, {plain(by_site=True): 5}),
]
