"""`combine`, with further markers of noise."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs.layouts import Analysis, Layout


def with_noise(n_more: int) -> Layout:
    def arrange(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        noise = np.random.default_rng(2).standard_normal((len(frame), n_more))
        more = pd.DataFrame(noise, frame.index).add_prefix("z")
        markers = [*(f"m{i}" for i in range(n_markers)), *more]
        return frame.join(more), {"reference": "sick", "markers": markers}

    return arrange


ANALYSES = [
    Analysis("combine", with_noise(2), {}),
    Analysis("combine", with_noise(30), {"repeats": 2}),
    Analysis("combine", with_noise(2), {"validation": "bootstrap", "replicates": 200}),
    Analysis("combine", with_noise(10), {"model": "su_liu", "repeats": 5}),
    Analysis("combine", with_noise(2), {"model": "min_max", "repeats": 1}),
    Analysis("combine", with_noise(100), {"model": "top_features", "repeats": 2}),
]
