"""A made-up study in which high values, and age, sent patients to biopsy."""

import numpy as np
import pandas as pd
from scipy import special

from stats_engine.example import noise

N_PATIENTS = 600


def example_table() -> pd.DataFrame:
    """`rapid` is a yes/no reading of `assay`, and `chance` the probability of a biopsy."""
    age = np.round(60 + 9 * noise(3, N_PATIENTS))
    sick = special.ndtr(noise(5, N_PATIENTS)) < special.expit((age - 60) / 15 - 0.8)
    assay = np.round(5 + 1.3 * sick + noise(2, N_PATIENTS), 2)
    chance = np.round(special.expit(0.9 * (assay - 5) + (age - 60) / 30), 3)
    verified = special.ndtr(noise(7, N_PATIENTS)) < chance
    return pd.DataFrame(
        {
            "outcome": pd.Series(np.where(sick, "sick", "well")).where(verified),
            "assay": assay,
            "rapid": (assay > 5.6).astype(int),
            "age": age.astype(int),
            "site": np.where(np.arange(N_PATIENTS) % 5 < 2, "north", "south"),
            "chance": chance,
        }
    )
