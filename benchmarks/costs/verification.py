"""`verification`, with about half of the reference blanked."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs.layouts import Analysis, Layout


def partly_verified(n_covariates: int, *, rounded: bool = False) -> Layout:
    def arrange(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        random, markers = np.random.default_rng(2), [f"m{i}" for i in range(n_markers)]
        covariates = {f"z{i}": random.standard_normal(len(frame)) for i in range(n_covariates)}
        verified = random.random(len(frame)) < 0.2 + 0.6 * frame["risk"]
        coarse = {name: frame[name].round().clip(8, 10) for name in markers if rounded}
        arranged = frame.assign(sick=frame["sick"].astype(float).where(verified))
        keys = {"reference": "sick", "markers": markers, "columns": {"covariates": [*covariates]}}
        return arranged.assign(**covariates, **coarse), keys

    return arrange


ANALYSES = [
    Analysis("verification", partly_verified(0), {}),
    Analysis("verification", partly_verified(2), {"ci": "none"}),
    Analysis("verification", partly_verified(2), {"estimator": "ipw", "replicates": 500}),
    Analysis("verification", partly_verified(20), {"replicates": 200}),
    Analysis("verification", partly_verified(0, rounded=True), {"estimator": "begg_greenes"}),
]
