"""One Box-Cox power for both classes (Zou and Hall 2000)."""

import math
from functools import cache
from itertools import pairwise

import numpy as np

from stats_engine.core.curves import Curve, class_values
from stats_engine.core.kernels import Floats, kernel

MOST_POWER = 5.0
BRACKETS = 0.0, 0.25, 1.5, MOST_POWER  # the slope is nearly straight in each
SERIES_BELOW = 1e-3


def best_power(logs: Floats, curve: Curve) -> float | None:
    """`logs` are those of the blocks' values. None if a class has no variation.

    The profile likelihood is concave (Kouider and Chen 1995), so its slope has at most one root.
    """
    from scipy.optimize import brentq  # slow to import

    classes = *class_values(logs, curve.tp), *class_values(logs, curve.fp)
    if any(each[0] == each[-1] for each in classes[::2]):
        return None
    slope = cache(lambda power: likelihood_slope(power, *classes))
    way = math.copysign(1, slope(0.0))
    for near, far in pairwise(BRACKETS):
        if way * slope(way * far) <= 0:
            return float(brentq(slope, way * near, way * far, xtol=1e-8))
    return way * MOST_POWER


def transformed(logs: Floats, power: float) -> Floats:
    with np.errstate(over="ignore"):  # the caller refuses what is not finite
        return np.expm1(power * logs) / power if power else logs


@kernel
def likelihood_slope(
    power: float, cases: Floats, case_counts: Floats, controls: Floats, control_counts: Floats
) -> float:
    """From each class's distinct logarithms, in order, and their counts."""
    return _class_slope(cases, case_counts, power) + _class_slope(controls, control_counts, power)


@kernel
def _class_slope(logs: Floats, counts: Floats, power: float) -> float:
    """Of one class's −(n/2)·ln(variance) + power·Σ logs."""
    # Measured from the end whose power is greatest, nothing can overflow.
    origin = max(logs[0], logs[-1]) if power > 0 else min(logs[0], logs[-1])
    inverse = 1 / power
    n = sum_logs = total = sum_slopes = squares = products = 0.0
    for k in range(logs.size):
        log, count = logs[k] - origin, counts[k]
        x = power * log
        if x > -SERIES_BELOW:
            value = log * (1 + x * (1 / 2 + x * (1 / 6 + x / 24)))
            slope = log * log * (1 / 2 + x * (1 / 3 + x * (1 / 8 + x / 30)))
        else:
            grown = math.exp(x)
            value = (grown - 1) * inverse
            slope = (log * grown - value) * inverse
        n += count
        sum_logs += count * log
        total += count * value
        sum_slopes += count * slope
        squares += count * value * value
        products += count * value * slope
    mean = total / n
    return sum_logs - n * (products - mean * sum_slopes) / (squares - n * mean * mean)
