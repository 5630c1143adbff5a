"""Cleveland's (1979) lowess of the outcome on the risk.

It has no robustness iterations, which would treat the rarer outcome as outliers.
"""

import numpy as np

from stats_engine.core.kernels import Floats, kernel

STRIDE = 0.01  # of the range: the farthest apart that fits lie, where there are risks between
LEAST_SPREAD = 0.001  # of the range: with a weighted SD below it, a fit has no slope
NO_REACH = 1e-300


def lowess(risks: Floats, subjects: Floats, cases: Floats) -> tuple[Floats, Floats]:
    """Some of the distinct, rising `risks`, and the fit at each. Between them it is a line."""
    knots = _knots(risks)
    reaches = _reaches(risks.repeat(subjects.astype(np.intp)), knots)
    sums = local_sums(risks, subjects, cases, knots, 1 / np.maximum(reaches, NO_REACH))
    offset, square, share, product = sums[1:] / sums[0]
    variance = square - offset**2
    sloped = variance > (LEAST_SPREAD * (risks[-1] - risks[0])) ** 2
    slope = np.divide(product - offset * share, variance, out=np.zeros(knots.size), where=sloped)
    return knots, share - slope * offset


def _knots(risks: Floats) -> Floats:
    stride, places = STRIDE * (risks[-1] - risks[0]), [0]
    while places[-1] < risks.size - 1:
        farthest = int(risks.searchsorted(risks[places[-1]] + stride, side="right")) - 1
        places.append(max(farthest, places[-1] + 1))
    return risks[places]


def _reaches(rising: Floats, knots: Floats) -> Floats:
    """From each knot, the distance within which two thirds of the subjects lie."""
    n_near = 2 * rising.size // 3
    lows, highs = rising[: rising.size - n_near + 1], rising[n_near - 1 :]
    past = (lows + highs).searchsorted(2 * knots)  # the first window that is centred beyond it
    windows = np.clip([past - 1, past], 0, lows.size - 1)
    return np.asarray(np.maximum(knots - lows[windows], highs[windows] - knots).min(axis=0))


@kernel
def local_sums(
    risks: Floats, subjects: Floats, cases: Floats, knots: Floats, per_reach: Floats
) -> Floats:
    """Tricube-weighted sums of 1, d, d², y and dy, where d is a risk less the knot.

    The inner loop is over the knots, so that it vectorises without reordering any sum.
    """
    sums = np.zeros((5, knots.size))
    for i in range(risks.size):
        risk, n, y = risks[i], subjects[i], cases[i]
        for k in range(knots.size):
            d = risk - knots[k]
            u = min(abs(d) * per_reach[k], 1.0)
            near = 1 - u * u * u
            weight = near * near * near
            sums[0, k] += weight * n
            sums[1, k] += weight * n * d
            sums[2, k] += weight * n * d * d
            sums[3, k] += weight * y
            sums[4, k] += weight * y * d
    return sums
