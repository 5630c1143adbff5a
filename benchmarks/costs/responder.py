"""`responder`, with the sick as the improved."""

from typing import Any

import pandas as pd

from benchmarks.costs.layouts import Analysis


def anchored(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    return frame, {"reference": "sick", "markers": ["m0"], "columns": {"group": "g"}}


ANALYSES = [Analysis("responder", anchored, {"criterion": "youden"})]
