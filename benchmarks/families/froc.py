"""`froc` beside RJafroc, and a detector's bootstrap beside plain numpy."""

from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.peers import RTasks, Timing
from benchmarks.race import EXACT, MONTE_CARLO, Race, Work
from benchmarks.timing import least_time
from stats_engine.methods.readers.froc.schema import LUNA16_RATES

in_r = RTasks(__file__)


def marks(n_cases: int, n_modalities: int, n_readers: int, n_false: int) -> pd.DataFrame:
    """Every other case has two lesions. Ratings have no ties, and those below 0 leave no mark."""
    random, cases = np.random.default_rng(1), np.arange(n_cases)
    lesions = pd.DataFrame({"case": cases[::2].repeat(2), "lesion": np.tile([1, 2], n_cases // 2)})
    candidates = pd.concat([lesions, pd.DataFrame({"case": cases.repeat(2 * n_false)})])
    looks = 1.3 * candidates["lesion"].notna().to_numpy() + random.normal(0, 0.7, len(candidates))
    parts = [pd.DataFrame({"case": cases[1::2]}), lesions]
    for modality, reader in np.ndindex(n_modalities, n_readers):
        rating = looks + random.normal(0, 0.7, looks.size)
        parts.append(candidates.assign(modality=modality, reader=reader, rating=rating)[rating > 0])
    return pd.concat(parts, ignore_index=True)


def reader_study(n_rows: int) -> pd.DataFrame:
    return marks(n_rows // 20, 2, 5, 1)


def detector(n_rows: int) -> pd.DataFrame:
    return marks(n_rows // 12, 1, 1, 10)


def _score_width(frame: pd.DataFrame, replicates: int) -> float:
    """It too sorts once, and reweights the marks."""
    found = frame.dropna(subset="rating").sort_values("rating", ascending=False)
    cases, is_hit = found["case"].to_numpy(), found["lesion"].notna().to_numpy()
    listed = frame[frame["rating"].isna()].groupby("case")["lesion"].count().to_numpy()
    random, scores = np.random.default_rng(1), []
    for _ in range(replicates):
        counts = np.bincount(random.integers(listed.size, size=listed.size), minlength=listed.size)
        weights = counts[cases]
        tp, fp = (weights * is_hit).cumsum(), (weights * ~is_hit).cumsum()
        points = fp.searchsorted(np.multiply(LUNA16_RATES, listed.size).astype(int), "right") - 1
        scores.append(tp[points].mean() / (counts * listed).sum())
    return float(np.ptp(np.quantile(scores, [0.025, 0.975])))


def in_numpy(frame: pd.DataFrame, replicates: int) -> Timing:
    return Timing(f"numpy {version('numpy')}", *least_time(lambda: _score_width(frame, replicates)))


def f_statistic(result: Any) -> float:
    return float(result["global_test"]["statistic"])


def score_width(result: Any) -> float:
    return float(np.ptp(result["modalities"][0]["mean_sensitivity"]["ci"]))


ROLES = {role: role for role in ("reader", "modality", "case", "lesion")}
SPEC = {"method": "froc", "markers": ["rating"], "columns": ROLES, "seed": 1}
JAFROC = Work("JAFROC, 5 readers in 2 modalities", SPEC, f_statistic, EXACT, reader_study)
LUNA16 = Work("A detector's FROC score, bootstrap", SPEC, score_width, MONTE_CARLO, detector)

RACES: list[Race] = [
    (JAFROC, 4000, {in_r("RJafroc", "wafroc"): 5}),
    (LUNA16, 12_000, {in_numpy: 5}),
    (LUNA16, 120_000, {in_numpy: 5}),
]
