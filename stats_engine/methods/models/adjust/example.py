"""A made-up study whose cases are older than its controls, with markers that rise with age."""

import numpy as np
import pandas as pd
from scipy import special

from stats_engine.example import noise

N_PATIENTS = 300


def example_table() -> pd.DataFrame:
    """`assay` also reads higher at one site, and works better in the young."""
    age = np.round(60 + 9 * noise(3, N_PATIENTS))
    south = np.arange(N_PATIENTS) % 5 < 2
    sick = special.ndtr(noise(5, N_PATIENTS)) < special.expit((age - 60) / 9 + south - 0.9)
    usual = 0.08 * (age - 60) + 0.8 * south
    return pd.DataFrame(
        {
            "outcome": np.where(sick, "sick", "well"),
            "assay": np.round(6 + usual + sick * (1.2 - (age - 60) / 25) + noise(2, N_PATIENTS), 2),
            "rival": np.round(20 + 3 * (usual + 0.4 * sick + noise(7, N_PATIENTS)), 1),
            "age": age.astype(int),
            "site": np.where(south, "south", "north"),
        }
    )
