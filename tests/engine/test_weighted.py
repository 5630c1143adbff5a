"""The weighted curve, against its double sum and against the plain curve."""

import numpy as np
import pytest

from stats_engine.core.blocks import tie_blocks
from stats_engine.core.points import curve_points
from stats_engine.core.ranking import rank
from stats_engine.core.weighted import weighted_curve
from stats_engine.spec import Marker
from tests.engine.graded import psi


def test_area_and_placements_equal_the_double_sum_with_negative_weights_too():
    random = np.random.default_rng(1)
    scores, (a, b) = random.integers(20, size=80) / 2, random.normal(0.5, 0.6, (2, 80))
    curve, wins = weighted_curve(tie_blocks(scores), a, b), psi(scores, scores)
    assert curve.auc == pytest.approx(a @ wins @ b / (a.sum() * b.sum()))
    assert curve.placements().cases == pytest.approx(wins @ b / b.sum())
    assert curve.placements().controls == pytest.approx(a @ wins / a.sum())
    points = curve.points(Marker(column="x"), 12)
    assert points.thinned
    for k, cutoff in enumerate(points.cutoffs[1:-1], 1):
        assert points.sensitivity[k] == pytest.approx(a[scores > cutoff].sum() / a.sum())
        assert points.specificity[k] == pytest.approx(b[scores < cutoff].sum() / b.sum())


@pytest.mark.parametrize("max_points", [10, 21, 2000])
@pytest.mark.parametrize("given", [{}, {"direction": "lower"}, {"limits": (1.0, None)}])
def test_weights_of_0_and_1_give_the_plain_curve(max_points, given):
    random, marker = np.random.default_rng(2), Marker(column="x", **given)
    scores, sick = random.integers(60, size=300) * 1.0, random.random(300) < 0.4
    curve = weighted_curve(tie_blocks(scores), sick * 1.0, 1.0 - sick)
    plain = curve_points(rank(scores[sick], scores[~sick]), marker, max_points)
    assert curve.points(marker, max_points) == plain


def test_a_thinned_curve_ends_at_everybody_though_the_lowest_weigh_next_to_nothing():
    weights = np.where(np.arange(100) < 30, 1e-11, 0.5)
    curve = weighted_curve(tie_blocks(np.arange(100.0)), weights, weights)
    points = curve.points(Marker(column="x"), 10)
    assert (points.sensitivity[-1], points.specificity[-1]) == (1, 0)
