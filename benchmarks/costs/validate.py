"""`validate`, with the markers turned into risks."""

from typing import Any

import pandas as pd
from scipy import special

from benchmarks.costs.layouts import Analysis


def as_risks(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    risks = {f"m{i}": special.expit(frame[f"m{i}"] - 9.8) for i in range(n_markers)}
    return frame.assign(**risks), {"reference": "sick", "markers": [*risks]}


ANALYSES = [Analysis("validate", as_risks, {})]
