"""`roc` and `compare` beside pROC, fbroc, scipy and scikit-learn."""

from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.metrics import roc_auc_score

from benchmarks.peers import RTasks, Timing
from benchmarks.race import EXACT, MONTE_CARLO, ONE, TWO, Race, Work, spec
from benchmarks.timing import least_time, study

in_r = RTasks(__file__)
PLAIN = f"numpy {version('numpy')} and scipy {version('scipy')}"


def scikit_learn_auc(frame: pd.DataFrame, replicates: int) -> Timing:
    sick, marker = frame["sick"].to_numpy(), frame["a"].to_numpy()
    timed = least_time(lambda: roc_auc_score(sick, marker))
    return Timing(f"scikit-learn {version('scikit-learn')}", *timed)


def scipy_bootstrap(frame: pd.DataFrame, replicates: int) -> Timing:
    cases, controls = (frame["a"].to_numpy()[frame["sick"] == label] for label in (1, 0))

    def auc(x: Any, y: Any, axis: int) -> Any:
        ranks = stats.rankdata(np.concatenate([x, y], axis=axis), axis=axis)
        return (ranks[..., : cases.size].mean(axis=axis) - (cases.size + 1) / 2) / controls.size

    def width() -> float:
        low, high = stats.bootstrap(
            (cases, controls), auc, n_resamples=replicates, batch=100, method="percentile", rng=1
        ).confidence_interval
        return float(high - low)

    return Timing(f"scipy {version('scipy')}", *least_time(width))


def visits(n_rows: int) -> pd.DataFrame:
    """Four rows to a patient, on average."""
    patients = np.random.default_rng(2).integers(n_rows // 4, size=n_rows)
    return study(n_rows).assign(patient=patients)


def plain_obuchowski(frame: pd.DataFrame, replicates: int) -> Timing:
    sick = frame["sick"].to_numpy() == 1
    m, n = np.count_nonzero(sick), np.count_nonzero(~sick)

    def placements(marker: Any) -> tuple[Any, Any]:
        ranks = stats.rankdata(marker)
        v = (ranks[sick] - stats.rankdata(marker[sick])) / n
        return v, 1 - (ranks[~sick] - stats.rankdata(marker[~sick])) / m

    def z() -> float:
        patients, labels = pd.factorize(frame["patient"])
        (va, wa), (vb, wb) = (placements(frame[column].to_numpy()) for column in TWO)
        difference, i = va.mean() - vb.mean(), labels.size
        x = np.bincount(patients[sick], va - vb - difference, i) / m
        y = np.bincount(patients[~sick], wa - wb - difference, i) / n
        i1, i0 = (np.count_nonzero(np.bincount(patients[side])) for side in (sick, ~sick))
        variance = i1 / (i1 - 1) * x @ x + i0 / (i0 - 1) * y @ y + 2 * i / (i - 1) * x @ y
        return float(difference / np.sqrt(variance))

    return Timing(PLAIN, *least_time(z))


def plain_cluster_bootstrap(frame: pd.DataFrame, replicates: int) -> Timing:
    """It too sorts once, and weights the rows in each replicate. The marker has no ties."""

    def width() -> float:
        ranked, random, areas = frame.sort_values("a"), np.random.default_rng(1), []
        sick, (patients, labels) = ranked["sick"].to_numpy(), pd.factorize(ranked["patient"])
        for _ in range(replicates):
            drawn = random.integers(labels.size, size=labels.size)
            weights = np.bincount(drawn, minlength=labels.size)[patients]
            cases = weights * sick
            controls_below = np.cumsum(weights - cases)
            areas.append(cases @ controls_below / (cases.sum() * controls_below[-1]))
        return float(np.ptp(np.quantile(areas, [0.025, 0.975])))

    return Timing(PLAIN, *least_time(width))


def auc(result: Any) -> float:
    return float(result["markers"][0]["auc"]["estimate"])


def interval_width(result: Any) -> float:
    low, high = result["markers"][0]["auc"]["ci"]
    return float(high - low)


def statistic(result: Any) -> float:
    return float(result["pairs"][0]["test"]["statistic"])


def z_score(result: Any) -> float:
    difference = result["pairs"][0]["difference"]
    return float(difference["estimate"] / difference["se"])


AUC = Work("AUC with its interval", spec("roc", ONE, {}), auc, EXACT)
DELONG = Work("DeLong's test", spec("compare", TWO, {}), statistic, EXACT)
BOOTSTRAP = Work(
    "Bootstrap of one AUC", spec("roc", ONE, {"ci": "bootstrap"}), interval_width, MONTE_CARLO
)
PAIRED = Work(
    "Paired bootstrap", spec("compare", TWO, {"test": "bootstrap"}), statistic, MONTE_CARLO
)
PERMUTATION = Work(
    "Paired permutation", spec("compare", TWO, {"test": "permutation"}), z_score, MONTE_CARLO
)
VENKATRAMAN = Work(
    "Venkatraman's test", spec("compare", TWO, {"test": "venkatraman"}), statistic, EXACT
)
BY_PATIENT = {"columns": {"cluster": "patient"}}
OBUCHOWSKI = Work("Obuchowski's test", DELONG.spec | BY_PATIENT, statistic, EXACT, visits)
CLUSTER_BOOTSTRAP = Work(
    "Cluster bootstrap", BOOTSTRAP.spec | BY_PATIENT, interval_width, MONTE_CARLO, visits
)

FBROC, PROC = in_r("fbroc", "bootstrap"), in_r("pROC", "bootstrap")
FBROC_PAIRED, PROC_PAIRED = (
    in_r("fbroc", "paired_bootstrap"),
    in_r("pROC", "paired_bootstrap", 2000),
)

# The work, its rows, and each peer with the ratio that we aim for.
RACES: list[Race] = [
    (BOOTSTRAP, 10_000, {FBROC: 10, PROC: 200, scipy_bootstrap: 10}),
    (PAIRED, 10_000, {FBROC_PAIRED: 8, PROC_PAIRED: 300}),
    (BOOTSTRAP, 200, {FBROC: 2, PROC: 2}),
    (PAIRED, 200, {FBROC_PAIRED: 2, PROC_PAIRED: 2}),
    (PERMUTATION, 10_000, {PROC_PAIRED: 2000}),
    (VENKATRAMAN, 200, {in_r("pROC", "venkatraman"): 300}),
    (VENKATRAMAN, 10_000, {in_r("pROC", "venkatraman", 20): 5000}),
    (AUC, 1_000_000, {scikit_learn_auc: 4, in_r("pROC", "auc"): 2}),
    (DELONG, 1_000_000, {in_r("pROC", "delong"): 8}),
    (DELONG, 200, {in_r("pROC", "delong"): 2}),
    (OBUCHOWSKI, 1_000_000, {plain_obuchowski: 2}),
    (CLUSTER_BOOTSTRAP, 10_000, {plain_cluster_bootstrap: 5}),
]
