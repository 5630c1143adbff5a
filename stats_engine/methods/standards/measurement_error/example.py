"""A made-up assay, run two or three times on each patient."""

import numpy as np
import pandas as pd

from stats_engine.example import noise

N_PATIENTS, N_RUNS = 100, 3


def example_table() -> pd.DataFrame:
    """`screen` is a cheaper test that was run only once."""
    patient, run = np.divmod(np.arange(N_PATIENTS * N_RUNS), N_RUNS)
    sick = patient % 5 < 2
    true = noise(2, N_PATIENTS)[patient] + 1.2 * sick
    assay, screen = (true + 0.9 * noise(prime, patient.size) for prime in (3, 7))
    frame = pd.DataFrame(
        {
            "patient": patient + 1,
            "outcome": np.where(sick, "sick", "well"),
            "assay": np.round(20 + 4 * assay, 2),
            "screen": np.where(run == 0, np.round(50 + 10 * screen, 1), np.nan),
        }
    )
    return frame.iloc[np.flatnonzero((run < 2) | (patient % 4 == 0))].reset_index(drop=True)
