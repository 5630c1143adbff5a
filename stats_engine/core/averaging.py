"""The mean of replicates that are too large to keep, such as whole curves."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from stats_engine.core.draws import Key
from stats_engine.core.driver import Resampling, Run
from stats_engine.core.kernels import Floats

VALUES_AT_ONCE = 2**22


def mean_replicate(resampling: Resampling, replicates: int, run: Run, stream: int = 0) -> Floats:
    """The mean row of `run.replicate`, in memory that does not grow with the replicates."""

    def later(skipped: int, key: Key, first: int, out: Floats, *arguments: Any) -> None:
        resampling.kernel(key, skipped + first, out, *arguments)

    # Rounds depend on the data alone, so that threads cannot change the order of the sum.
    per_round = max(VALUES_AT_ONCE // resampling.n_values, 2)
    total = np.zeros(resampling.n_values)
    for skipped in run.track(range(0, replicates, per_round)):
        this_round = replace(resampling, kernel=partial(later, skipped))
        total += run.replicate(this_round, min(per_round, replicates - skipped), stream).sum(axis=0)
    return total / replicates
