"""`staple`, on three raters more than the table has markers."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs.layouts import Analysis, Layout


def raters(missing: float) -> Layout:
    def layout(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        random, shape = np.random.default_rng(2), (len(frame), n_markers + 3)
        calls = frame[["sick"]].to_numpy() == (random.random(shape) < 0.85)
        table = pd.DataFrame(np.where(random.random(shape) < missing, np.nan, calls))
        return table.add_prefix("r"), {"markers": [f"r{j}" for j in table]}

    return layout


ANALYSES = [
    Analysis("staple", raters(missing=0), {}),
    Analysis("staple", raters(missing=0.3), {"prevalence": "mean_vote"}),
]
