"""A bootstrap sample as a count for each pattern, so that no row is ever copied or sorted."""

import numpy as np

from stats_engine.core.draws import N_WORDS, Key, word
from stats_engine.core.kernels import Counts, kernel
from stats_engine.core.strata import Stratum, count_draws
from stats_engine.effort import DRAWS_PER_BINOMIAL


def stratum_of(sizes: Counts) -> Stratum:
    """Subjects laid out for `draw_counts`, from how many of them have each pattern."""
    n_subjects, patterns = int(sizes.sum()), np.arange(sizes.size, dtype=np.uint32)
    observed = sizes.cumsum(dtype=np.int32).reshape(1, -1)
    if sizes.size * DRAWS_PER_BINOMIAL > n_subjects:
        sizes, patterns = np.ones(n_subjects, np.int32), patterns.repeat(sizes)
    return Stratum(n_subjects, sizes, patterns.reshape(1, -1), observed)


@kernel
def draw_counts(key: Key, first: int, counts: Counts, stratum: Stratum) -> None:
    """Fill row r of `counts` with how often replicate `first + r` drew each pattern."""
    words = np.empty(N_WORDS, np.uint64)
    for r in range(len(counts)):
        count_draws(word(key, first + r), stratum, counts[r : r + 1], words)
