"""A made-up study of nodules on CT: a list of the truth, and then a list of the marks."""

import numpy as np
import pandas as pd

from stats_engine.example import noise

N_CASES, N_PLACES = 80, 3
READERS = {"Ana": (0.2, 0.0), "Ben": (-0.1, -0.3), "Chloe": (0.0, 0.3), "Dev": (-0.3, 0.1)}
"""How well each sees lesions, and how readily each marks other things."""
MODALITIES = {"aided": 1.5, "unaided": 0.9}
LEAST_MARKED = 0.3


def example_table() -> pd.DataFrame:
    """Four readers rate marks from 1 to 10, with and without an aid. A patient has two scans."""
    cases = np.arange(1, N_CASES + 1)
    lesions = pd.DataFrame(
        [
            (case, 1 + k)
            for case in cases[::2]
            for k in range(1 + (case % 3 == 0) + (case % 7 == 0))
        ],
        columns=["case", "lesion"],
    )
    places = pd.DataFrame({"case": cases.repeat(N_PLACES)})
    candidates = pd.concat([lesions, places], ignore_index=True)
    is_lesion = candidates["lesion"].notna().to_numpy()
    cells = [(modality, reader) for modality in MODALITIES for reader in READERS]
    errors = noise(3, len(cells) * len(candidates)).reshape(len(cells), -1)
    marks = []
    for (modality, reader), error in zip(cells, errors, strict=True):
        skill, readiness = READERS[reader]
        usual = np.where(is_lesion, MODALITIES[modality] + skill, readiness - 0.4)
        seen = usual + 0.7 * noise(2, len(candidates)) + 0.7 * error
        ratings = np.minimum(np.ceil(4 * (seen - LEAST_MARKED)), 10)
        read = candidates.assign(modality=modality, reader=reader, rating=ratings)
        marks.append(read[ratings > 0])
    truth = [pd.DataFrame({"case": cases[1::2]}), lesions.assign(weight=4 - lesions["lesion"])]
    table = pd.concat([*truth, *marks], ignore_index=True)
    table["patient"] = (table["case"] + 1) // 2
    return table[["patient", "case", "lesion", "weight", "modality", "reader", "rating"]]
