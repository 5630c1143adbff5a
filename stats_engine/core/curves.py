"""The geometry of an empirical ROC curve. Points are joined by straight lines."""

from typing import NamedTuple

import numpy as np

from stats_engine.core.kernels import Counts, Floats, Positions, kernel

ROUNDING = 1e-12  # 1 - 0.9 is not 0.1 in floats


class Curve(NamedTuple):
    """Cases and controls called positive at each point, from none to all. Points may repeat."""

    tp: Counts
    fp: Counts


@kernel
def area(curve: Curve) -> float:
    """The AUC: the share of case-control pairs in the right order, a tie counting half."""
    last = curve.tp.size - 1
    return _twice_area(curve.fp, curve.tp, 0, last) / float(2.0 * curve.tp[last] * curve.fp[last])


@kernel
def area_over_specificity(curve: Curve, low: float, high: float) -> float:
    return _area_between(curve.fp, curve.tp, 1 - high, 1 - low)


@kernel
def area_over_sensitivity(curve: Curve, low: float, high: float) -> float:
    return high - low - _area_between(curve.tp, curve.fp, low, high)


@kernel
def sensitivity_at(curve: Curve, specificity: float) -> float:
    """The curve's height; on a vertical step, its top."""
    tp, fp = curve
    x, slack = (1 - specificity) * fp[-1], ROUNDING * fp[-1]
    k = last_at_most(fp, x + slack)
    return float((tp[k] if fp[k] >= x - slack else _interpolate(fp, tp, k, x)) / tp[-1])


@kernel
def specificity_at(curve: Curve, sensitivity: float) -> float:
    """On a horizontal step, the highest specificity."""
    tp, fp = curve
    x, slack = sensitivity * tp[-1], ROUNDING * tp[-1]
    k = last_at_most(tp, x - slack) + 1
    return float(1 - (fp[k] if tp[k] <= x + slack else _interpolate(tp, fp, k - 1, x)) / fp[-1])


@kernel
def average_precision(curve: Curve, prevalence: float) -> float:
    """The area under the precision-recall steps, were the prevalence as given."""
    tp, fp = curve
    per_control = (1 - prevalence) / prevalence * tp[-1] / fp[-1]
    total = 0.0
    for k in range(1, tp.size):
        # Before the first case the term is 0 whatever its denominator: keep that positive.
        total += (tp[k] - tp[k - 1]) * tp[k] / max(tp[k] + per_control * fp[k], 1.0)
    return float(total / tp[-1])


@kernel
def gap_between(first: Curve, second: Curve, weight: float) -> tuple[float, float]:
    """The largest and the integrated difference in sensitivity t between two curves.

    Both are indexed by u = weight·t + (1 − weight)·f, which rises from 0 to 1 along each.
    The integral is the trapezoid sum over the points of both.
    """
    (tp1, fp1), (tp2, fp2) = first, second
    per_case1, per_control1 = weight / tp1[-1], (1 - weight) / fp1[-1]
    per_case2, per_control2 = weight / tp2[-1], (1 - weight) / fp2[-1]
    i = j = 1
    largest = integral = last_u = last_gap = 0.0
    while i < tp1.size and j < tp2.size:
        u1 = tp1[i] * per_case1 + fp1[i] * per_control1
        u2 = tp2[j] * per_case2 + fp2[j] * per_control2
        u = min(u1, u2)
        t1 = _back_along(tp1[i], tp1[i - 1], fp1[i] - fp1[i - 1], per_case1, per_control1, u1 - u)
        t2 = _back_along(tp2[j], tp2[j - 1], fp2[j] - fp2[j - 1], per_case2, per_control2, u2 - u)
        gap = abs(t1 - t2)
        largest = max(largest, gap)
        integral += (u - last_u) * (gap + last_gap)
        last_u, last_gap = u, gap
        i += u1 <= u2
        j += u2 <= u1
    return largest / weight, integral / (2 * weight)


@kernel
def thin(curve: Curve, max_points: int) -> Positions:
    """The points to report: both ends, and the two around each of some even steps in f + t."""
    tp, fp = curve
    n_steps = max_points // 2 - 1
    kept = np.zeros(min(tp.size, max_points), np.uint32)
    n_kept = step = 1
    for k in range(1, tp.size):
        reach = (tp[k] / tp[-1] + fp[k] / fp[-1] + ROUNDING) * n_steps / 2
        if reach >= step or tp.size <= max_points:
            for point in range(max(k - 1, kept[n_kept - 1] + 1), k + 1):
                kept[n_kept] = point
                n_kept += 1
            step = int(reach) + 1
    return kept[:n_kept]


@kernel
def sensitivities_at(curve: Curve, specificities: Floats) -> Floats:
    heights = np.empty(specificities.size)
    for i in range(specificities.size):
        heights[i] = sensitivity_at(curve, specificities[i])
    return heights


@kernel
def class_values(values: Floats, called: Counts) -> tuple[Floats, Floats]:
    """The values of the blocks that one class has, and how many of it have each."""
    kept, counts, n_kept = np.empty(values.size), np.empty(values.size), 0
    for k in range(values.size):
        kept[n_kept], counts[n_kept] = values[k], called[k + 1] - called[k]
        n_kept += called[k + 1] > called[k]
    return kept[:n_kept], counts[:n_kept]


@kernel
def _back_along(
    tp: int, tp_before: int, fp_step: int, per_case: float, per_control: float, distance: float
) -> float:
    """The weighted sensitivity at `distance` in u before the end of a segment."""
    rise = (tp - tp_before) * per_case
    return tp * per_case - distance * rise / max(rise + fp_step * per_control, 1e-300)


@kernel
def last_at_most(rising: Counts, limit: float) -> int:
    """-1 if there is none."""
    below, above = -1, rising.size
    while above - below > 1:
        middle = (below + above) // 2
        below, above = (middle, above) if rising[middle] <= limit else (below, middle)
    return below


@kernel
def _interpolate(x: Counts, y: Counts, k: int, at: float) -> float:
    return float(y[k] + (y[k + 1] - y[k]) * (at - x[k]) / (x[k + 1] - x[k]))


@kernel
def _twice_area(x: Counts, y: Counts, start: int, stop: int) -> int:
    x, y = x[start : stop + 1], y[start : stop + 1]  # counting from 0 lets the loop vectorise
    total = 0
    for k in range(x.size - 1):
        total += (x[k + 1] - x[k]) * (y[k] + y[k + 1])
    return total


@kernel
def _twice_area_past(x: Counts, y: Counts, k: int, to: float) -> float:
    return float((to - x[k]) * (y[k] + _interpolate(x, y, k, to))) if to > x[k] else 0.0


@kernel
def _area_between(x: Counts, y: Counts, low: float, high: float) -> float:
    """The area under y between two shares of x, with both axes scaled to 1."""
    start, stop = low * x[-1], high * x[-1]
    i, j = last_at_most(x, start), last_at_most(x, stop)
    ends = _twice_area_past(x, y, j, stop) - _twice_area_past(x, y, i, start)
    return float((_twice_area(x, y, i, j) + ends) / (2.0 * x[-1] * y[-1]))
