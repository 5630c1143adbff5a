"""`time_dependent`, with the sick as the events."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs.layouts import Analysis


def followed(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    """For up to 100 weeks."""
    weeks = np.random.default_rng(2).integers(1, 101, len(frame))
    reference = {"kind": "survival", "column": "sick", "time": "weeks"}
    markers = [f"m{i}" for i in range(n_markers)]
    return frame.assign(weeks=weeks), {"reference": reference, "markers": markers}


ANALYSES = [
    Analysis("time_dependent", followed, {"times": [50]}),
    Analysis("time_dependent", followed, {"times": list(range(8, 88, 8))}),
    Analysis("time_dependent", followed, {"times": [80], "estimator": "km", "replicates": 100}),
    Analysis("time_dependent", followed, {"times": [9, 30], "estimator": "nne", "replicates": 100}),
]
