"""A small made-up study for methods' examples, and the noise from which to make others."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import special

N_ROWS = 120
REFERENCE = {"column": "outcome", "positive": "sick"}
RESERVE = {"column": "reserve", "direction": "lower"}
GRADE = {"column": "grade", "levels": ["none", "mild", "moderate", "severe"]}
STAGE = {"column": "stage", "kind": "ordinal", "levels": ["benign", "early", "late"]}


def noise(prime: int, n_rows: int = N_ROWS) -> NDArray[np.float64]:
    """Standard normal to all appearances, another for each prime, and the same in every numpy."""
    return np.asarray(special.ndtri(np.arange(1, n_rows + 1) ** 2 * np.sqrt(prime) % 1))


def example_table() -> pd.DataFrame:
    """Two assays whose curves cross, a marker that falls with disease, a grade, two yes/no
    tests, a site and a patient, who has two or three rows at one site. `rival` spreads out in
    disease, so it is also a two-sided marker. `risk` is a prediction that fails in the last two
    of six months."""
    row = np.arange(N_ROWS)
    sick = row % 3 == 0
    severity = noise(2) + 1.2 * sick
    reserve = np.round(70 - 8 * (0.6 * severity + 0.8 * noise(5)))
    month = 1 + row // 20
    log_odds = 1.2 * np.where(month <= 4, severity, 1.2 - severity) - 1.4
    return pd.DataFrame(
        {
            "outcome": np.where(sick, "sick", "well"),
            "assay": np.round(np.exp(severity / 2), 2),
            "rival": np.round(10 + np.where(sick, 2.5 + 3.5 * noise(3), noise(3)), 3),
            "reserve": np.where(row % 25 == 7, np.nan, reserve),
            "grade": np.take(GRADE["levels"], np.digitize(severity + noise(7), [-0.5, 0.7, 1.9])),
            "rapid": (severity + noise(11) > 1).astype(int),
            "strip": (severity + noise(13) > 0.3).astype(int),
            "site": np.where(row % 5 < 2, "north", "south"),
            "patient": row % 5 + 5 * (row // 13),
            "month": [f"2024-{number:02}" for number in month],
            "risk": np.round(special.expit(log_odds), 3),
        }
    )


def graded_table() -> pd.DataFrame:
    """One disease, known as a `stage`, as a measured `size` and as the share of five `votes`;
    three markers of it, and a classifier's probability for each stage."""
    severity = noise(2)
    stages = np.digitize(severity + 0.3 * noise(3), [-0.3, 0.6])
    votes = [severity + 0.7 * noise(prime) > 0.2 for prime in (11, 13, 17, 19, 23)]
    reserve = np.round(70 - 8 * (0.6 * severity + 0.8 * noise(5)))
    seen = severity + 0.6 * noise(29)
    chances = special.softmax([-2 * seen, np.full(N_ROWS, 0.4), 2 * seen - 0.5], axis=0).round(3)
    return pd.DataFrame(
        {
            "stage": np.take(STAGE["levels"], stages),
            "size": np.round(24 * np.exp(severity / 3), 1),
            "votes": np.mean(votes, axis=0),
            "assay": np.round(np.exp((severity + 0.7 * noise(31)) / 2), 2),
            "reserve": np.where(np.arange(N_ROWS) % 25 == 7, np.nan, reserve),
            "grade": np.take(GRADE["levels"], np.digitize(severity + noise(7), [-1, 0, 1])),
            **{f"p_{stage}": each for stage, each in zip(STAGE["levels"], chances, strict=True)},
        }
    )
