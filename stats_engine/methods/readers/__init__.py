"""Studies in which several readers rate the same cases, and the made-up one of their examples."""

import numpy as np
import pandas as pd

from stats_engine.example import REFERENCE, noise

READERS = {"Adler": 1.3, "Baker": 1.9, "Costa": 0.9, "Dubois": 1.6, "Eze": 1.2}
GAINS_WITH_AID = (0.9, 0.1, 1.3, 0.4, 0.7)
N_CASES = 60
READINGS = {
    "reference": REFERENCE,
    "markers": ["rating"],
    "columns": {"reader": "reader", "case": "case", "modality": "modality"},
}


def readings_table() -> pd.DataFrame:
    """Five readers rate 60 cases from 1 to 7, with an aid and without. A patient has two cases."""
    shape = 2, len(READERS), N_CASES
    modality, reader, case = np.indices(shape).reshape(3, -1)
    sick = case % 5 < 2
    skill = np.take([*READERS.values()], reader) + (modality == 0) * np.take(GAINS_WITH_AID, reader)
    looks = 0.6 * noise(2, N_CASES)[case] + 0.3 * noise(3, 2 * N_CASES)[modality * N_CASES + case]
    impression = skill * (sick - 0.4) + looks + 0.8 * noise(5, case.size)
    return pd.DataFrame(
        {
            "reader": np.take([*READERS], reader),
            "modality": np.take(["aided", "unaided"], modality),
            "case": case + 1,
            "patient": case // 2 + 1,
            "outcome": np.where(sick, "sick", "well"),
            "rating": np.clip(np.round(4 + 1.5 * impression), 1, 7).astype(int),
        }
    )


TOPIC = "Readers and images"
