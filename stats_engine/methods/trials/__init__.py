"""Methods for trials and for reviews of several studies, and the examples' made-up trial."""

import numpy as np
import pandas as pd

from stats_engine.example import noise

TOPIC = "Trials and reviews"
N_PATIENTS = 160


def trial_table() -> pd.DataFrame:
    """Pain from 0 to 100, `before` and `after`, and whether the patient felt better."""
    row = np.arange(N_PATIENTS)
    active = row % 2 == 0
    before = np.round(62 + 10 * noise(2, N_PATIENTS)).clip(20, 100)
    relief = 10 + 9 * active + 0.3 * (before - 62) + 13 * noise(3, N_PATIENTS)
    after = np.where(row % 40 == 7, np.nan, np.round(before - relief).clip(0, 100))
    return pd.DataFrame(
        {
            "arm": np.where(active, "active", "placebo"),
            "centre": np.take(["east", "north", "west"], row % 3),
            "before": before,
            "after": after,
            "change": after - before,
            "felt": np.where(relief + 9 * noise(5, N_PATIENTS) > 17, "better", "not better"),
        }
    )
