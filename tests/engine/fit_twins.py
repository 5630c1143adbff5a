"""The smooth curves by their definitions, however slow, in the parameters that are reported."""

from itertools import groupby

import numpy as np
from scipy import optimize, special, stats


def categories(cases, controls):
    """A row of controls and one of cases, from the highest run down."""
    values = sorted({*cases, *controls}, reverse=True)
    cells = [(list(controls).count(value), list(cases).count(value)) for value in values]
    runs = groupby(
        enumerate(cells), lambda cell: ("both", cell[0]) if all(cell[1]) else cell[1][0] > 0
    )
    return np.array([np.sum([cell for _, cell in run], axis=0) for _, run in runs], float).T.copy()


def proper_point(d_a, c, v):
    """Metz and Pan's (1999) false and true positive fractions at the threshold v."""
    u = d_a * np.hypot(1, c) / 2
    return [
        special.ndtr(-slope * v + shift) + (special.ndtr(-slope * v + u / c) - (c > 0) if c else 0)
        for slope, shift in ((1 - c, -u), (1 + c, u))
    ]


def sensitivity(model, parameters, f):
    """At false positive fractions strictly between 0 and 1."""
    first, second = parameters
    if model == "binormal":
        return special.ndtr(first + second * special.ndtri(f))
    if model == "bigamma":
        return special.gammaincc(first, special.gammainccinv(first, f) / second)
    low, high = np.full(np.shape(f), -1e5), np.full(np.shape(f), 1e5)
    for _ in range(70):  # past its limit, a threshold gives a fraction outside 0 to 1
        middle = (low + high) / 2
        above = proper_point(first, second, middle)[0] > f
        low, high = np.where(above, middle, low), np.where(above, high, middle)
    return proper_point(first, second, low)[1]


def probabilities(model, parameters, f):
    """Of the categories that the rising cuts `f` make."""
    return np.diff([f, sensitivity(model, parameters, f)], prepend=0, append=1)


def log_likelihood(model, parameters, f, counts):
    return special.xlogy(counts, probabilities(model, parameters, f).clip(1e-300)).sum()


def optimised(model, counts, parameters, f):
    """The greatest log-likelihood that a generic optimiser finds from here."""
    bounds = {
        "binormal": [(None, None), (1e-6, None)],
        "proper": [(0, None), (-0.9999, 0.9999)],
        "bigamma": [(0.05, 1000), (1, None)],
    }[model]

    def loss(x):
        return -log_likelihood(model, x[:2], special.softmax([*x[2:], 0]).cumsum()[:-1], counts)

    shares = np.log(np.diff(f, prepend=0, append=1).clip(1e-300))
    start = [*parameters, *(shares[:-1] - shares[-1])]
    bounds += [(None, None)] * len(f)
    return -optimize.minimize(loss, start, bounds=bounds, options={"ftol": 1e-14}).fun


def expected_covariance(model, parameters, f, sizes):
    """The parameters' block of the inverse of the whole expected information."""
    at = np.array([*parameters, *f])

    def cells(x):
        return probabilities(model, x[:2], x[2:])

    slopes = np.array([(cells(at + h) - cells(at - h)) / 2e-6 for h in 1e-6 * np.eye(at.size)])
    information = np.einsum("isk,jsk,sk->ij", slopes, slopes, np.c_[sizes] / cells(at))
    return np.linalg.inv(information)[:2, :2]


def bandwidth(values):
    sd = np.std(values, ddof=1)
    return 0.9 * min(sd, stats.iqr(values) / 1.34 or sd) * len(values) ** -0.2


def share_above(values, cuts):
    """By the kernel estimate."""
    return special.ndtr(np.subtract.outer(values, cuts) / bandwidth(values)).mean(axis=0)


def kernel_auc(cases, controls):
    both = np.hypot(bandwidth(cases), bandwidth(controls))
    return special.ndtr(np.subtract.outer(cases, controls) / both).mean()


def box_cox_likelihood(power, cases, controls):
    return stats.boxcox_llf(power, cases) + stats.boxcox_llf(power, controls)
