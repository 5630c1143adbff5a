"""A made-up cohort in which to validate risks."""

import numpy as np
import pandas as pd
from scipy import special

from stats_engine.example import noise

N_ROWS = 500


def risks_table() -> pd.DataFrame:
    """`risk` is about right, and `overfitted` is noisier and too sure of itself."""
    log_odds = 1.3 * noise(2, N_ROWS) - 1.2
    sick = special.ndtr(noise(3, N_ROWS)) < special.expit(log_odds)
    return pd.DataFrame(
        {
            "outcome": np.where(sick, "sick", "well"),
            "risk": special.expit(log_odds).round(4),
            "overfitted": special.expit(1.5 * log_odds + noise(5, N_ROWS) + 1).round(5),
            "site": np.where(np.arange(N_ROWS) % 5 < 2, "north", "south"),
        }
    )
