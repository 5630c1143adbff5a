"""A curve as a staircase, with one step for each control."""

import numpy as np

from stats_engine.core.curves import Curve
from stats_engine.core.kernels import Floats, kernel


@kernel
def step_heights(curve: Curve, share_ties: bool) -> Floats:
    """The cases above each control, from the highest control down.

    With `share_ties`, cases tied with controls are spread evenly among them, so that the area
    under the steps is the AUC. Without it they count for nothing.
    """
    tp, fp = curve
    heights = np.empty(fp[-1])
    for k in range(tp.size - 1):
        n_tied = fp[k + 1] - fp[k]
        rise = share_ties * (tp[k + 1] - tp[k]) / max(n_tied, 1)
        for place in range(n_tied):
            heights[np.uint32(fp[k] + place)] = tp[k] + rise * (place + 0.5)
    return heights


@kernel
def mirrored(curve: Curve) -> Curve:
    """The curve of the same marker read from its other end."""
    tp, fp = curve
    last = tp.size - 1
    other = Curve(np.empty(tp.size, np.int32), np.empty(tp.size, np.int32))
    for k in range(tp.size):
        other.tp[k], other.fp[k] = tp[last] - tp[last - k], fp[last] - fp[last - k]
    return other
