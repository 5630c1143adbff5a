"""Methods whose truth comes in degrees."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs.layouts import Analysis, Layout


def graded(kind: str, n_levels: int | None = None) -> Layout:
    def layout(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        share = (frame["sick"] + np.random.default_rng(2).random(len(frame))) / 2
        truth = np.arange(len(frame)) % n_levels if n_levels else share
        reference = {"column": "truth", "kind": kind, "levels": n_levels and list(range(n_levels))}
        markers = [f"m{i}" for i in range(n_markers)]
        return frame.assign(truth=truth), {"reference": reference, "markers": markers}

    return layout


def classified(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    arranged, keys = graded("ordinal", 5)(frame, n_markers)
    return arranged, keys | {"markers": [{"column": "m0", "name": f"p{k}"} for k in range(5)]}


ANALYSES = [
    *(
        Analysis(method, graded("ordinal", n_levels), {})
        for method in ("multiclass", "concordance")
        for n_levels in (3, 10)
    ),
    Analysis("multiclass", classified, {"scores": "per_class"}),
    Analysis("concordance", graded("continuous"), {}),
    Analysis("fuzzy", graded("fuzzy"), {}),
]
