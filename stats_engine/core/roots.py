"""Where a function of one number is zero."""

from collections.abc import Callable


def root(function: Callable[[float], float], low: float, high: float) -> float:
    """By Brent's method. The function must differ in sign at `low` and at `high`."""
    from scipy.optimize import brentq  # slow to import, and many analyses do without it

    return float(brentq(function, low, high, xtol=1e-14, maxiter=500))
