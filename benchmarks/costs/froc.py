"""`froc`, with the rows as the marks of five readers for each marker of the table, or of one."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs.layouts import Analysis, Layout


def marks(n_readers: int, marks_per_case: float) -> Layout:
    def layout(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        rows, n_cells = np.arange(len(frame)), n_markers * n_readers
        case = rows % max(int(len(frame) / n_cells / marks_per_case), 7)
        cell = rows * n_cells // len(frame)
        roles = {
            "modality": cell // n_readers,
            "reader": cell % n_readers,
            "case": case,
            "lesion": np.where(frame["sick"] & (case % 2 == 0), 1 + rows % 3, np.nan),
        }
        keys = {"markers": ["rating"], "columns": {role: role for role in roles}}
        return pd.DataFrame({"rating": frame["m0"].to_numpy(), **roles}), keys

    return layout


ANALYSES = [
    Analysis("froc", marks(5, 2), {}),
    Analysis("froc", marks(5, 0.2), {"measure": "wafroc1"}),
    Analysis("froc", marks(1, 8), {"replicates": 20_000}),
]
