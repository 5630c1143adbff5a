"""`treatment_effect`, with the sick as the treated."""

from typing import Any

import pandas as pd

from benchmarks.costs.layouts import Analysis, Layout

MOST_ADJUSTED = 10_000  # rows; the regression visits all pairs


def arms(**columns: list[str]) -> Layout:
    def arrange(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        markers = [f"m{i}" for i in range(n_markers)]
        rows = frame.head(MOST_ADJUSTED) if "covariates" in columns else frame
        return rows, {"reference": "sick", "markers": markers, "columns": columns}

    return arrange


ANALYSES = [
    Analysis("treatment_effect", arms(), {}),
    Analysis("treatment_effect", arms(), {"test": "permutation"}),
    Analysis("treatment_effect", arms(strata=["p"]), {}),
    Analysis("treatment_effect", arms(covariates=["p"]), {}),
]
