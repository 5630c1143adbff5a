"""A made-up cohort, followed for a relapse that death can forestall."""

import numpy as np
import pandas as pd
from scipy import special

from stats_engine.example import noise

N_PATIENTS = 240


def example_table() -> pd.DataFrame:
    """`status` tells a relapse from a death, and `event` is 1 for either."""
    severity = noise(2, N_PATIENTS)
    waits = [-special.log_ndtr(noise(prime, N_PATIENTS)) for prime in (3, 5)]
    last_visit = 6 + 90 * special.ndtr(noise(7, N_PATIENTS))
    ends = np.array([60 * waits[0] * np.exp(-1.2 * severity), 200 * waits[1], last_visit])
    status = np.take(["relapse", "death", "censored"], ends.argmin(axis=0))
    return pd.DataFrame(
        {
            "status": status,
            "event": (status != "censored").astype(int),
            "months": np.ceil(10 * ends.min(axis=0)) / 10,
            "assay": np.round(np.exp((severity + 0.4 * noise(11, N_PATIENTS)) / 2), 2),
            "reserve": np.round(70 - 8 * (0.6 * severity + 0.8 * noise(13, N_PATIENTS))),
        }
    )
