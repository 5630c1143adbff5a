"""One Box-Cox power for both classes (Zou and Hall 2000)."""

import math

import numpy as np

from stats_engine.core.curves import Curve
from stats_engine.core.kernels import Counts, Floats, kernel

MOST_POWER = 5.0
SERIES_BELOW = 1e-3


def best_power(logs: Floats, curve: Curve) -> float | None:
    """`logs` are those of the blocks' values. None if a class has no variation.

    The profile likelihood is concave (Kouider and Chen 1995), so its slope has at most one root.
    """
    from scipy.optimize import brentq  # slow to import

    classes = [present(logs, called) for called in curve]
    if any(each[0] == each[-1] for each, _ in classes):
        return None

    def slope(power: float) -> float:
        return likelihood_slope(*classes[0], power) + likelihood_slope(*classes[1], power)

    limit = math.copysign(MOST_POWER, slope(0.0))
    if slope(limit) * limit >= 0:
        return limit
    return float(brentq(slope, 0.0, limit, xtol=1e-9))


def transformed(logs: Floats, power: float) -> Floats:
    with np.errstate(over="ignore"):  # the caller refuses what is not finite
        return np.expm1(power * logs) / power if power else logs


@kernel
def present(values: Floats, called: Counts) -> tuple[Floats, Floats]:
    """The values of the blocks that one class has, and how many of it have each."""
    kept, counts, n_kept = np.empty(values.size), np.empty(values.size), 0
    for k in range(values.size):
        kept[n_kept], counts[n_kept] = values[k], called[k + 1] - called[k]
        n_kept += called[k + 1] > called[k]
    return kept[:n_kept], counts[:n_kept]


@kernel
def likelihood_slope(logs: Floats, counts: Floats, power: float) -> float:
    """Of one class's −(n/2)·ln(variance) + power·Σ logs. `logs` are in order."""
    # Measured from the end whose power is greatest, nothing can overflow.
    origin = max(logs[0], logs[-1]) if power > 0 else min(logs[0], logs[-1])
    n = sum_logs = total = sum_slopes = squares = products = 0.0
    for k in range(logs.size):
        log, count = logs[k] - origin, counts[k]
        x = power * log
        if x > -SERIES_BELOW:
            value = log * (1 + x * (1 / 2 + x * (1 / 6 + x / 24)))
            slope = log * log * (1 / 2 + x * (1 / 3 + x * (1 / 8 + x / 30)))
        else:
            grown = math.exp(x)
            value = (grown - 1) / power
            slope = (log * grown - value) / power
        n += count
        sum_logs += count * log
        total += count * value
        sum_slopes += count * slope
        squares += count * value * value
        products += count * value * slope
    mean = total / n
    return sum_logs - n * (products - mean * sum_slopes) / (squares - n * mean * mean)
