"""The bivariate model with normal logits (Reitsma et al. 2005), by restricted likelihood."""

import numpy as np

from stats_engine.core.kernels import Floats
from stats_engine.methods.trials.meta.fitting import Fit, entries_of, minimum

LEAST_START = 0.3  # for a spread, since 0 is a stationary point whatever the data


class Logits:
    """Each study's observed logits, and their variances. No count may be 0."""

    def __init__(self, counts: Floats) -> None:
        tp, fp, fn, tn = counts.T
        self.values = np.log([tp / fn, tn / fp])
        self.variances = np.array([1 / tp + 1 / fn, 1 / tn + 1 / fp])

    def rough_factor(self, *, correlated: bool) -> Floats:
        """From the spread that sampling does not explain."""
        excess = self.values.var(axis=1, ddof=1) - np.median(self.variances, axis=1)
        return np.append(np.sqrt(np.maximum(excess, LEAST_START**2)), [0.0] * correlated)

    def fit(self, *, correlated: bool) -> Fit:
        start = self.rough_factor(correlated=correlated)
        factor = minimum(lambda factors: self._pooled(factors)[0], start).point
        _, mean, covariance = self._pooled(factor[None])
        return Fit(mean.ravel(), covariance.reshape(2, 2), factor)

    def _pooled(self, factors: Floats) -> tuple[Floats, Floats, Floats]:
        """Minus the restricted log likelihood, the mean and its covariance, at each factor."""
        first, second, shared = entries_of(factors)
        total = (
            first**2 + self.variances[0],
            first * shared,
            second**2 + shared**2 + self.variances[1],
        )
        w11, w12, w22, determinants = _inverse(*total)
        v11, v12, v22, precision = _inverse(*map(_over_studies, (w11, w12, w22)))
        x, y = self.values
        pulls = _over_studies(w11 * x + w12 * y), _over_studies(w12 * x + w22 * y)
        mean = np.array([v11 * pulls[0] + v12 * pulls[1], v12 * pulls[0] + v22 * pulls[1]])
        dx, dy = x - mean[0], y - mean[1]
        terms = np.log(determinants) + w11 * dx**2 + 2 * w12 * dx * dy + w22 * dy**2
        loss = (_over_studies(terms) + np.log(precision)) / 2
        return loss.ravel(), mean, np.array([v11, v12, v12, v22])


def _over_studies(values: Floats) -> Floats:
    return np.asarray(values.sum(axis=1, keepdims=True))


def _inverse(a: Floats, b: Floats, c: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The same entries of the inverse of [[a, b], [b, c]], and that matrix's determinant."""
    determinant = a * c - b * b
    return c / determinant, -b / determinant, a / determinant, determinant
