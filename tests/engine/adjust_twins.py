"""`adjust` from its definitions. A class is a matrix: the intercept, the terms and the marker."""

import numpy as np
from scipy import optimize, special

GLM_RATES = np.arange(1, 11) / 11


def least_squares(values):
    coefficients = np.linalg.lstsq(values[:, :-1], values[:, -1], rcond=None)[0]
    squares = (residuals(values, coefficients) ** 2).sum()
    return coefficients, np.sqrt(squares / (len(values) - coefficients.size))


def residuals(values, coefficients):
    return np.array([row[-1] - sum(row[:-1] * coefficients) for row in values])


def placements(cases, controls):
    return (controls > cases[:, None]).mean(axis=1), (controls >= cases[:, None]).mean(axis=1)


def detected(low, high, rate):
    return np.array(
        [
            a <= rate + 1e-12 if a == b else np.clip((rate - a) / (b - a), 0, 1)
            for a, b in zip(low, high, strict=True)
        ],
        float,
    )


def roc_glm(terms, low, high):
    """The terms' coefficients, and then the slope."""
    design = np.vstack([np.c_[terms, np.full(len(terms), special.ndtri(f))] for f in GLM_RATES])
    shares = np.concatenate([detected(low, high, f) for f in GLM_RATES])

    def loss(coefficients):
        x = design @ coefficients
        return -np.mean(shares * special.log_ndtr(x) + (1 - shares) * special.log_ndtr(-x))

    return optimize.minimize(loss, np.zeros(design.shape[1]), jac="3-point", tol=1e-9).x
