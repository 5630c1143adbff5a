"""A made-up review."""

import numpy as np
import pandas as pd
from scipy import special

from stats_engine.example import noise

AUTHORS = "Abara Berg Costa Dang Evans Farouk Gupta Horvat Ito Jensen Kim Lopez".split()  # noqa: SIM905


def studies_table() -> pd.DataFrame:
    """Twelve studies of one test, which differ in how readily they call it positive."""
    n = len(AUTHORS)
    leniency = 0.6 * noise(2, n)
    cases, controls = np.rint([[50], [140]] * np.exp(0.5 * np.array([noise(3, n), noise(5, n)])))
    tp = np.rint(cases * special.expit(1.7 + leniency + 0.6 * noise(7, n)))
    tn = np.rint(controls * special.expit(2 - leniency + 0.5 * noise(11, n)))
    counts = pd.DataFrame({"tp": tp, "fp": controls - tn, "fn": cases - tp, "tn": tn}).astype(int)
    counts.insert(0, "study", [f"{author} {2011 + i}" for i, author in enumerate(AUTHORS)])
    return counts
