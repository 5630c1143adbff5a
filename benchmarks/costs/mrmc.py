"""`mrmc`, with the rows shared among five readers for each marker of the table."""

from typing import Any

import numpy as np
import pandas as pd

from benchmarks.costs.layouts import Analysis, Layout

N_READERS = 5


def readings(*, clustered: bool = False) -> Layout:
    def layout(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
        shape = n_markers, N_READERS, len(frame) // (n_markers * N_READERS)
        modality, reader, case = np.indices(shape).reshape(3, -1)
        sick = frame["sick"].to_numpy()
        rating = np.empty(case.size)
        for side in (sick, ~sick):  # each reading takes the next score of its class
            rating[side[case]] = np.resize(frame["m0"][side], np.count_nonzero(side[case]))
        roles = {"modality": modality, "reader": reader, "case": case}
        roles |= {"cluster": case // 2} if clustered else {}
        keys = {"reference": "sick", "markers": ["rating"], "columns": {r: r for r in roles}}
        return pd.DataFrame({"sick": sick[case], "rating": rating, **roles}), keys

    return layout


ANALYSES = [
    *(Analysis("mrmc", readings(), {"covariance": c}) for c in ("jackknife", "delong", "unbiased")),
    Analysis("mrmc", readings(), {"measure": "sensitivity", "cutoff": 9}),
    Analysis("mrmc", readings(), {"measure": "binormal_auc"}),
    Analysis("mrmc", readings(clustered=True), {}),
    Analysis("mrmc", readings(clustered=True), {"measure": "binormal_auc"}),
]
