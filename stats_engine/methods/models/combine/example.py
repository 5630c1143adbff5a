"""A made-up study of four markers, one of them useless, at three centres."""

import numpy as np
import pandas as pd

from stats_engine.example import noise

N_PATIENTS = 200


def example_table() -> pd.DataFrame:
    """`reserve` falls with disease, and `filler` has nothing to do with it."""
    row = np.arange(N_PATIENTS)
    sick, shared = row % 5 < 2, noise(2, N_PATIENTS)
    reserve = np.round(70 - 8 * (0.7 * sick + 0.4 * shared + 0.9 * noise(5, N_PATIENTS)))
    return pd.DataFrame(
        {
            "outcome": np.where(sick, "sick", "well"),
            "assay": np.round(5 + sick + shared, 2),
            "enzyme": np.round(40 + 9 * (0.8 * sick + noise(3, N_PATIENTS)), 1),
            "reserve": np.where(row % 50 == 7, np.nan, reserve),
            "filler": np.round(10 + noise(7, N_PATIENTS), 2),
            "age": np.round(58 + 5 * sick + 9 * noise(11, N_PATIENTS)).astype(int),
            "centre": np.take(["east", "north", "south"], row % 3),
        }
    )
