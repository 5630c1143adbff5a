"""The kernel of the calibration curve, beside its definition."""

import numpy as np
from pytest import approx

from stats_engine.methods.models.validate.smoothing import local_sums


def test_local_sums_are_tricube_weighted_moments():
    random = np.random.default_rng(1)
    risks, knots, per_reach = random.random(50), random.random(13), 1 + 5 * random.random(13)
    subjects = random.integers(1, 5, 50).astype(float)
    cases = np.floor(subjects * random.random(50))
    d = risks[:, None] - knots
    w = (1 - np.minimum(abs(d) * per_reach, 1) ** 3) ** 3
    expected = [
        subjects @ w,
        subjects @ (w * d),
        subjects @ (w * d * d),
        cases @ w,
        cases @ (w * d),
    ]
    assert local_sums(risks, subjects, cases, knots, per_reach) == approx(np.array(expected))
