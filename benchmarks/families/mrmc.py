"""`mrmc` beside MRMCaov, on 10 readers in 2 modalities."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.peers import RTasks
from benchmarks.race import EXACT, Race, Work, spec

N_MODALITIES, N_READERS = 2, 10
ROLES = {"columns": {"reader": "reader", "case": "case", "modality": "modality"}}

in_r = RTasks(__file__)


def readings(n_rows: int) -> pd.DataFrame:
    """Ratings without ties, and labels that are text: the most work."""
    random, n_cases = np.random.default_rng(1), n_rows // (N_MODALITIES * N_READERS)
    modality, reader, case = np.indices((N_MODALITIES, N_READERS, n_cases)).reshape(3, -1)
    sick = case % 5 < 2
    skill = random.normal(1.4, 0.2, (N_MODALITIES, N_READERS))[modality, reader]
    looks = random.standard_normal((N_MODALITIES + 1, n_cases))
    noise = 0.6 * looks[-1, case] + 0.4 * looks[modality, case] + random.normal(0, 0.7, case.size)
    roles = {"modality": modality, "reader": reader, "case": case}
    labels = {role: [f"{role} {code}" for code in codes] for role, codes in roles.items()}
    return pd.DataFrame({"sick": sick.astype(int), "rating": sick * skill + noise, **labels})


def f_statistic(result: Any) -> float:
    return float(result["global_test"]["statistic"])


def work(covariance: str, title: str, tolerance: float = EXACT) -> Work:
    given = spec("mrmc", ["rating"], {"covariance": covariance}) | ROLES
    return Work(f"Reader study, 1,000 cases, {title}", given, f_statistic, tolerance, readings)


RACES: list[Race] = [
    # MRMCaov's own jackknife takes a minute. Its fastest option is another estimator, but close.
    (work("jackknife", "default", 1e-2), 20_000, {in_r("MRMCaov", "unbiased"): 20}),
    (work("delong", "DeLong"), 20_000, {in_r("MRMCaov", "delong"): 20}),
    (work("unbiased", "unbiased"), 20_000, {in_r("MRMCaov", "unbiased"): 5}),
]
