"""`adjust`, with continuous covariates or a centre."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs.layouts import Analysis, Layout


def with_covariates(n_covariates: int, *, centres: bool = False) -> Layout:
    def arrange(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        random, markers = np.random.default_rng(2), [f"m{i}" for i in range(n_markers)]
        shape = n_covariates, len(frame)
        values = random.integers(5, size=shape) if centres else random.standard_normal(shape)
        covariates = {f"z{i}": each for i, each in enumerate(values)}
        keys = {"reference": "sick", "markers": markers, "columns": {"covariates": [*covariates]}}
        return frame.assign(**covariates), keys

    return arrange


FEW = {"replicates": 200}
ANALYSES = [
    Analysis("adjust", with_covariates(1), FEW),
    Analysis("adjust", with_covariates(20), FEW | {"placement": "normal"}),
    Analysis("adjust", with_covariates(2), {"roc_glm": True, "replicates": 99}),
    Analysis("adjust", with_covariates(1, centres=True), FEW | {"control_model": "stratified"}),
]
