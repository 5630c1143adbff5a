"""`mrmc_power` beside RJafroc: the cases needed for 4 to 12 readers."""

from typing import Any

import pandas as pd

from benchmarks.peers import RTasks
from benchmarks.race import EXACT, Race, Work

COMPONENTS = {"modality_reader": 2e-4, "error": 8e-4, "cov1": 3.5e-4, "cov2": 3.4e-4}
COMPONENTS |= {"cov3": 2.4e-4, "n_total": 114}


def components(n_rows: int) -> pd.DataFrame:
    """Only the peer reads it."""
    return pd.DataFrame([COMPONENTS])


def all_cases(result: Any) -> float:
    return float(sum(design["n_total"] for design in result["designs"]))


SPEC = {"method": "mrmc_power", "options": {"components": COMPONENTS, "effect": 0.05}}
SIZES = Work("Size of a reader study, 9 designs", SPEC, all_cases, EXACT, components)

RACES: list[Race] = [(SIZES, 0, {RTasks(__file__)("RJafroc", "sizes"): 5})]
