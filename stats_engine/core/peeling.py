"""The best nested family of two-sided rules, found exactly in O(G log G) for G distinct values.

A nested family is an order in which values turn positive, each peeled off the low or the high end
of those that remain. A split says which values go from which end, and so makes two chains. Each
chain pools into stretches of falling case share, the sides of its convex hull, and the best order
takes the stretches of both by falling share (Sidney 1975).

So all splits must be tried. Moving the split by one value changes a constant number of stretches
on average, and what a stretch wins against the other chain is one binary search.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.curves import Curve
from stats_engine.core.kernels import Positions, kernel
from stats_engine.core.steps import mirrored

NANOSECONDS_PER_VALUE = 30

Chain = NDArray[np.int64]
"""A row for each point of a curve, which describes the chain that ends there."""
CASES, CONTROLS = 0, 1  # so far
PARENT = 2  # the point at which its last stretch starts
DEPTH = 3  # its number of stretches
TWICE_WON = 4  # twice the case-control pairs within it that are in the right order
N_COLUMNS = 5

Hull = NDArray[np.int64]
"""The CASES and CONTROLS at each end of a chain's stretches."""


class Chains(NamedTuple):
    low: Chain
    high: Chain
    corners: Positions
    """The point of the marker's curve that each row of `high` stands for."""


@kernel
def nested_area(curve: Curve) -> float:
    """The largest AUC of any peeling order, a tie counting half. Blocks may be empty."""
    low, high, _ = _chains(curve)
    return _best_split(low, high)[1] / float(2.0 * curve.tp[-1] * curve.fp[-1])


@kernel
def peeling_steps(curve: Curve) -> Positions:
    """The step at which each block turns positive in the best order. No block may be empty.

    Among equals, the low chain is as short as it can be, and its stretches go first.
    """
    low, high, corners = _chains(curve)
    last = corners.size - 1
    i = _best_split(low, high)[0]
    j = last - i
    steps = np.empty(curve.tp.size - 1, np.uint32)
    step = steps.size
    while step:  # from the last step back to the first
        low_cases, low_controls = _last_stretch(low, i)
        high_cases, high_controls = _last_stretch(high, j)
        if j == 0 or low_cases * high_controls < high_cases * low_controls:
            start, stop, outwards = int(corners[last - i]), int(corners[last - low[i, PARENT]]), 1
            i = low[i, PARENT]
        else:
            start, stop, outwards = corners[j] - 1, corners[high[j, PARENT]] - 1, -1
            j = high[j, PARENT]
        for block in range(np.int64(start), np.int64(stop), outwards):
            step -= 1
            steps[block] = step
    return steps


@kernel
def reordered(curve: Curve, steps: Positions) -> Curve:
    """The curve when each block turns positive at its step. Blocks may share one."""
    tp, fp = np.zeros(curve.tp.size, np.int32), np.zeros(curve.tp.size, np.int32)
    for k in range(steps.size):
        tp[steps[k] + np.uint32(1)] += curve.tp[k + 1] - curve.tp[k]
        fp[steps[k] + np.uint32(1)] += curve.fp[k + 1] - curve.fp[k]
    for k in range(steps.size):
        tp[k + 1] += tp[k]
        fp[k + 1] += fp[k]
    return Curve(tp, fp)


@kernel
def _chains(curve: Curve) -> Chains:
    """Over the curve's corners alone, since nothing is gained by parting a run of one class."""
    tp, fp = curve
    corners = np.zeros(tp.size, np.uint32)
    kept = Curve(np.zeros(tp.size, np.int32), np.zeros(tp.size, np.int32))
    last, previous = np.uint32(0), 0
    for k in range(1, tp.size):
        classes = (tp[k] > tp[k - 1]) + 2 * (fp[k] > fp[k - 1])
        last = np.uint32(last + ((classes == 3) | (classes != 0) & (classes != previous)))
        previous = classes if classes else previous
        corners[last], kept.tp[last], kept.fp[last] = k, tp[k], fp[k]
    kept = Curve(kept.tp[: last + 1], kept.fp[: last + 1])
    return Chains(_pool(mirrored(kept)), _pool(kept), corners[: last + 1])


@kernel
def _pool(curve: Curve) -> Chain:
    tp, fp = curve
    chain = np.zeros((tp.size, N_COLUMNS), np.int64)
    for k in range(1, tp.size):
        start = k - 1
        while start:
            cases, controls = _last_stretch(chain, start)
            if (tp[k] - tp[start]) * controls < cases * (fp[k] - fp[start]):
                break
            start = chain[start, PARENT]
        chain[k, CASES], chain[k, CONTROLS] = tp[k], fp[k]
        chain[k, PARENT], chain[k, DEPTH] = start, chain[start, DEPTH] + 1
        chain[k, TWICE_WON] = chain[k - 1, TWICE_WON] + (fp[k] - fp[k - 1]) * (tp[k] + tp[k - 1])
    return chain


@kernel
def _last_stretch(chain: Chain, point: int) -> tuple[int, int]:
    end = np.uint64(point)
    start = np.uint64(chain[end, PARENT])
    return chain[end, CASES] - chain[start, CASES], chain[end, CONTROLS] - chain[start, CONTROLS]


@kernel
def _best_split(low: Chain, high: Chain) -> tuple[int, int]:
    """The low chain's length, and twice the pairs that the best order then wins."""
    last = len(low) - 1
    low_hull, high_hull = np.zeros((last + 1, 2), np.int64), np.zeros((last + 1, 2), np.int64)
    i = j = across = best_split = most_won = 0
    for split in range(last):
        # The first best split has a case on its low side and a control on its high side.
        after_case = split == 0 or low[split, CASES] > low[split - 1, CASES]
        if after_case and low[split + 1, CONTROLS] > low[split, CONTROLS]:
            across += _move_end(high, high_hull, j, last - split, low_hull, low[i, DEPTH])
            j = last - split
            across += _move_end(low, low_hull, i, split, high_hull, high[j, DEPTH])
            i = split
            twice_won = low[i, TWICE_WON] + high[j, TWICE_WON] + 2 * across
            if twice_won > most_won:
                best_split, most_won = split, twice_won
    return best_split, most_won


@kernel
def _move_end(chain: Chain, hull: Hull, old: int, new: int, other: Hull, other_depth: int) -> int:
    """Let the chain end at `new`. Returns the change in the pairs won across the two chains."""
    change = 0
    while old != new:
        cases, controls = _last_stretch(chain, max(old, new))
        won = _won_across(cases, controls, other, other_depth)
        if old > new:
            change -= won
            old = chain[old, PARENT]
        else:
            change += won
            depth = chain[new, DEPTH]
            hull[depth, CASES], hull[depth, CONTROLS] = chain[new, CASES], chain[new, CONTROLS]
            new = chain[new, PARENT]
    return change


@kernel
def _won_across(cases: int, controls: int, hull: Hull, depth: int) -> int:
    """The pairs won between a stretch and a chain, when it goes after all richer stretches."""
    one = np.uint64(1)
    place, span = np.uint64(0), np.uint64(depth + 1)
    while span > one:
        half = span >> one
        end = place + half
        its_cases = hull[end, CASES] - hull[end - one, CASES]
        its_controls = hull[end, CONTROLS] - hull[end - one, CONTROLS]
        place += half * np.uint64(its_cases * controls > cases * its_controls)
        span -= half
    later_controls = hull[depth, CONTROLS] - hull[place, CONTROLS]
    return int(controls * hull[place, CASES] + cases * later_controls)
