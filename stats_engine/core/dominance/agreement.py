"""Each subject's share in Kendall's S, in O(N log K) for N subjects with K ranks.

Two ranks are ordered by the first digit in which they differ, so one sweep for each digit counts
every pair once. Such a sweep reads one counter for a subject, where a Fenwick tree follows a chain
of them through memory, and so it stays fast when the counters outgrow the cache.
"""

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.kernels import Counts, Positions, kernel

DIGIT_BITS = 4
BASE = 1 << DIGIT_BITS
SIGNS = np.sign(np.arange(BASE) - np.arange(BASE)[:, None]).astype(np.int32)


def net_agreement(stage_sizes: NDArray[np.intp], ranks: NDArray[np.intp]) -> Counts:
    """For each subject, the others whom stage and rank order alike, less those ordered apart.

    Subjects come by rising stage, and `ranks` are small whole numbers from 0.
    """
    ends, ranks32 = stage_sizes.cumsum().astype(np.uint64), ranks.astype(np.uint32)
    net, highest = np.zeros(ranks.size, np.int32), int(ranks32.max())
    for shift in range(0, highest.bit_length(), DIGIT_BITS):
        balances = np.zeros((highest >> shift) + BASE, np.int32)
        sweep(ends, ranks32 >> np.uint32(shift), SIGNS, balances, net)
    return net


@kernel
def sweep(
    ends: NDArray[np.uint64], leads: Positions, signs: Counts, balances: Counts, net: Counts
) -> None:
    """Add to `net` the pairs whose `leads` differ in their last digit alone.

    A lead's balance is the entered subjects below it, less those above it. Read before and after
    a subject's own stage, less its final value, it counts earlier stages for, and later against.
    """
    base, start = np.uint32(signs.shape[0]), np.uint64(0)
    for end in ends:
        for i in range(start, end):
            net[i] += balances[leads[i]]
        for i in range(start, end):
            digit = leads[i] & np.uint32(base - 1)
            for other in range(np.uint64(base)):
                balances[np.uint64(leads[i] - digit + other)] += signs[digit, other]
        for i in range(start, end):
            net[i] += balances[leads[i]]
        start = end
    for i in range(leads.size):
        net[i] -= balances[leads[i]]
