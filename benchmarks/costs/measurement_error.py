"""`measurement_error`, with three replicates of subjects whose labels are text, and with none."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs.layouts import Analysis


def single(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    return frame, {"reference": "sick", "markers": [f"m{i}" for i in range(n_markers)]}


def replicated(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    subject, random = np.arange(len(frame)) // 3, np.random.default_rng(2)
    rows, keys = single(frame.iloc[subject], n_markers)
    measured = {name: random.normal(rows[name], 0.5) for name in keys["markers"]}
    labelled = rows.assign(**measured, patient=[f"P{number}" for number in subject])
    return labelled, keys | {"columns": {"subject": "patient"}}


ANALYSES = [
    Analysis("measurement_error", replicated, {}),
    Analysis("measurement_error", single, {"reliability": 0.8}),
]
