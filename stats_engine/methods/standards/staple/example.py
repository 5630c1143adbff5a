"""Made-up calls by five pathologists, of whom the last saw only two slides in three."""

import numpy as np
import pandas as pd
from scipy import special

from stats_engine.example import noise

N_SLIDES = 300
RATERS = {  # the prime of their noise, their sensitivity and their specificity
    "ames": (3, 0.92, 0.85),
    "baker": (5, 0.8, 0.92),
    "chen": (7, 0.7, 0.94),
    "diaz": (11, 0.88, 0.75),
    "evans": (13, 0.78, 0.86),
}


def example_table() -> pd.DataFrame:
    slide = np.arange(1, N_SLIDES + 1)
    sick = noise(2, N_SLIDES) < special.ndtri(0.35)
    calls = {
        name: special.ndtr(noise(prime, N_SLIDES)) < np.where(sick, sensitivity, 1 - specificity)
        for name, (prime, sensitivity, specificity) in RATERS.items()
    }
    frame = pd.DataFrame({"slide": slide} | calls).astype(int)
    return frame.assign(evans=frame["evans"].where(slide % 3 > 0))
