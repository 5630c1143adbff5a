"""Random draws that depend on a key alone, so that any replicate can be made anywhere.

A stream is a 64-bit key, and its n-th word is SplitMix64's output at that position (Steele,
Lea and Flood 2014). Any word serves as the key of a further stream.
"""

import math

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.kernels import Counts, Positions, kernel

Key = np.uint64
Words = NDArray[np.uint64]

CHUNK = 4096  # subjects whose data fit in the fastest cache
N_WORDS = 512  # the size of a buffer of words


@kernel
def word(key: Key, position: int) -> Key:
    z = key + np.uint64(position + 1) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def uniform(key: Key, position: int) -> float:
    """From 0 up to, but never, 1."""
    return float(np.int64(word(key, position) >> np.uint64(11)) * 2.0**-53)


@kernel
def binomial(u: float, trials: int, p: float) -> int:
    """Turn a uniform number into a binomial one, by inversion outwards from the mode."""
    if p >= 1 or trials == 0:
        return trials
    low = high = int((trials + 1) * p)
    log_ways = math.lgamma(trials + 1.0) - math.lgamma(low + 1.0) - math.lgamma(trials - low + 1.0)
    at_low = at_high = math.exp(log_ways + low * math.log(p) + (trials - low) * math.log1p(-p))
    odds = p / (1 - p)
    mode, u = low, u - at_low
    while u >= 0 and at_low + at_high > 1e-30:
        at_high *= (trials - high) * odds / (high + 1)
        high += 1
        u -= at_high
        if u < 0:
            return high
        at_low *= low / ((trials - low + 1) * odds)
        low -= 1
        u -= at_low
    return low if u < 0 else mode  # the latter: rounding left a sliver of probability over


@kernel
def hypergeometric(u: float, size: int, n_chosen: int, n: int) -> int:
    """How many of `size` subjects are among `n_chosen` out of `n`; inverted as in `binomial`."""
    spare = n - n_chosen - size
    mode = low = high = (size + 1) * (n_chosen + 1) // (n + 2)
    log_ways = _log_choose(n_chosen, mode) + _log_choose(n - n_chosen, size - mode)
    at_low = at_high = math.exp(log_ways - _log_choose(n, size))
    u -= at_low
    while u >= 0 and at_low + at_high > 1e-30:
        at_high *= (n_chosen - high) * (size - high) / ((high + 1) * (spare + high + 1))
        high += 1
        u -= at_high
        if u < 0:
            return high
        at_low *= low * (spare + low) / ((n_chosen - low + 1) * (size - low + 1))
        low -= 1
        u -= at_low
    return low if u < 0 else mode


@kernel
def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1.0) - math.lgamma(k + 1.0) - math.lgamma(n - k + 1.0)


@kernel
def indices(key: Key, start: int, stop: int, below: int, words: Words) -> Positions:
    """A stream's indices from an even `start` to `stop`, or as many of them as `words` holds.

    Each word gives two, by multiply and shift, in a loop that vectorises. With `below` at most
    CHUNK, each index's chance is right to one part in a million.
    """
    size, half, low_half = np.uint64(np.uint32(below)), np.uint64(32), np.uint64(2**32 - 1)
    n_indices = min(2 * words.size, stop - start)
    for i in range((n_indices + 1) // 2):
        bits = word(key, start // 2 + i)
        words[i] = ((bits & low_half) * size >> half) | ((bits >> half) * size & ~low_half)
    return words.view(np.uint32)[:n_indices]


@kernel
def choose(key: Key, n_chosen: int, chosen_before: Counts) -> None:
    """Choose `n_chosen` subjects without replacement, and count those chosen before each place."""
    n = chosen_before.size - 1
    so_far = chosen_before[0] = 0
    for i in range(n):
        so_far += int(uniform(key, i) * (n - i)) < n_chosen - so_far
        chosen_before[i + 1] = so_far


@kernel
def shuffled(key: Key, n: int) -> Positions:
    """0 to n − 1 in random order (Fisher and Yates)."""
    order = np.empty(n, np.uint32)
    for i in range(n):
        place = np.uint32(uniform(key, i) * (i + 1))
        order[i] = order[place]
        order[place] = i
    return order
