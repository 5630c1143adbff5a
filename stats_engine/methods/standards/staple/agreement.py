"""Whether the raters agree beyond chance, without which the model has no two classes to find."""

import numpy as np
from scipy import special

from stats_engine.core.driver import Run
from stats_engine.core.kernels import Floats
from stats_engine.methods.standards.staple.data import NO_CALL, POSITIVE, Calls
from stats_engine.results import Test

PATTERNS_AT_ONCE = 4096


def agreement_test(calls: Calls, counts: Floats, run: Run) -> Test:
    """Pearson's chi-squares of every two raters' calls, added up.

    If no rater's calls depend on another's, these are independent in large samples.
    """
    both, first, together = np.zeros((3, calls.shape[1], calls.shape[1]))
    for start in run.track(range(0, len(calls), PATTERNS_AT_ONCE)):
        part = slice(start, start + PATTERNS_AT_ONCE)
        made, positive = (calls[part] != NO_CALL) * 1.0, (calls[part] == POSITIVE) * 1.0
        # Sums of whole numbers are exact, whichever way BLAS orders them.
        both += (made.T * counts[part]) @ made
        first += (positive.T * counts[part]) @ made
        together += (positive.T * counts[part]) @ positive
    spread = first * (both - first)
    varied = np.triu(spread * spread.T > 0, 1)
    if not (df := int(varied.sum())):
        return Test(statistic=0, df=0, p_value=1)
    excess = both * together - first * first.T
    statistic = float(((both * excess**2)[varied] / (spread * spread.T)[varied]).sum())
    return Test(statistic=statistic, df=df, p_value=float(special.chdtrc(df, statistic)))
