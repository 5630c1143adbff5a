"""The one sort. On long lists a radix sort beats `numpy.argsort` two to five times over."""

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats, kernel

Order = NDArray[np.int64]
Packed = NDArray[np.uint64]

SHORT = 500
DIGIT_BITS, N_DIGITS = 11, 3
INDEX_BITS = 64 - DIGIT_BITS * N_DIGITS
MOST_MOVES_PER_VALUE = 16


def sort(values: Floats) -> tuple[Floats, Order]:
    """The values in rising order, and where each came from. There must be no NaN."""
    if values.size > SHORT:
        rising, order = np.empty(values.size), np.empty(values.size, np.int64)
        if radix_sort(values, rising, order):
            return rising, order
    order = values.argsort()
    return values.take(order), order


@kernel
def radix_sort(values: Floats, rising: Floats, order: Order) -> bool:
    """Sort on each value's leading bits, and mend the rest by insertion.

    Gives up, and returns False, where many values differ only in their last bits.
    """
    one, other = rising.view(np.uint64), order.view(np.uint64)  # the outputs double as buffers
    counts = np.zeros((N_DIGITS, 1 << DIGIT_BITS), np.uint32)
    bits, index_mask = values.view(np.int64), np.uint64((1 << INDEX_BITS) - 1)
    for i in range(values.size):
        # Flip the sign bit, and every bit of a negative number: integer order is then float order.
        key = np.uint64(bits[i] ^ (bits[i] >> 63 | np.int64(-(2**63))))
        one[i] = key & ~index_mask | np.uint64(i)
        for place in range(N_DIGITS):
            counts[place, _digit(key, place)] += 1
    for place in range(N_DIGITS):
        _deal(one, other, counts[place], place)
        one, other = other, one
    for i in range(values.size):
        order[i] = one[i] & index_mask  # after an odd number of deals, `one` is `order` itself
        rising[i] = values[np.uint64(order[i])]
    return _insertion_sort(rising, order, MOST_MOVES_PER_VALUE * values.size)


@kernel
def _digit(packed: np.uint64, place: int) -> np.uint64:
    return (packed >> np.uint64(INDEX_BITS + place * DIGIT_BITS)) & np.uint64((1 << DIGIT_BITS) - 1)


@kernel
def _deal(source: Packed, target: Packed, counts: NDArray[np.uint32], place: int) -> None:
    total = 0
    for digit in range(counts.size):
        counts[digit], total = total, total + counts[digit]
    for packed in source:
        slot = _digit(packed, place)
        target[counts[slot]] = packed
        counts[slot] += 1


@kernel
def _insertion_sort(values: Floats, order: Order, most_moves: int) -> bool:
    for i in range(1, values.size):
        value, origin, j = values[i], order[i], i
        while j > 0 and values[j - 1] > value:
            values[j], order[j] = values[j - 1], order[j - 1]
            j -= 1
        if j < i:
            values[j], order[j] = value, origin
            most_moves -= i - j
            if most_moves < 0:
                return False
    return True
