"""`mrmc_power`, with a pilot of two modalities."""

from typing import Any

import pandas as pd

from benchmarks.costs.layouts import Analysis
from benchmarks.costs.mrmc import readings


def pilot(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    return readings()(frame, 2)


ANALYSES = [
    Analysis("mrmc_power", pilot, {"effect": 0.05}),
    Analysis("mrmc_power", pilot, {"effect": 0.05, "covariance": "unbiased"}),
]
