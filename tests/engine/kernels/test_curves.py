from fractions import Fraction

import numpy as np
from hypothesis import assume, example, given
from hypothesis import strategies as st
from pytest import approx

from stats_engine.core import crossing, curves, points
from stats_engine.core.ranking import rank
from stats_engine.spec import Marker
from tests.engine import twins
from tests.engine.strategies import samples, shares


def test_area_matches_hanley_and_mcneil_1982():  # CT ratings from 1 to 5
    abnormal, normal = (
        np.repeat(np.arange(5.0), n) for n in ([3, 2, 2, 11, 33], [33, 6, 6, 11, 2])
    )
    assert curves.area(rank(abnormal, normal).curve) == approx(0.893, abs=5e-4)


@given(samples)
def test_area_is_the_share_of_pairs_won(sample):
    assert curves.area(rank(*sample).curve) == approx(twins.auc(*sample), abs=1e-12)


@given(samples, shares, shares)
def test_area_over_specificity_and_area_over_sensitivity_are_integrals(sample, low, high):
    assume(low < high)
    curve, line, limits = rank(*sample).curve, twins.points(*sample), (float(low), float(high))
    expected = twins.area_between(line, 1 - high, 1 - low)
    assert curves.area_over_specificity(curve, *limits) == approx(expected, abs=1e-12)
    expected = twins.area_between(twins.mirrored(line), 1 - high, 1 - low)
    assert curves.area_over_sensitivity(curve, *limits) == approx(expected, abs=1e-12)


@given(samples, shares)
@example((np.array([8.5, 0.5]), np.arange(10.0)), Fraction(9, 10))  # a step at 1 - 0.9
def test_sensitivity_at_and_specificity_at_take_the_best_end_of_a_step(sample, share):
    curve, line = rank(*sample).curve, twins.points(*sample)
    expected = twins.height(line, 1 - share)
    assert curves.sensitivity_at(curve, float(share)) == approx(expected, abs=1e-12)
    assert curves.sensitivities_at(curve, np.array([float(share)])) == approx([expected], abs=1e-12)
    expected = twins.height(twins.mirrored(line), 1 - share)
    assert curves.specificity_at(curve, float(share)) == approx(expected, abs=1e-12)


@given(samples, st.floats(0.001, 0.999))
def test_average_precision_sums_over_steps_in_recall(sample, prevalence):
    expected = twins.average_precision(twins.points(*sample), prevalence)
    assert curves.average_precision(rank(*sample).curve, prevalence) == approx(expected)


@given(samples, samples, st.floats(0.05, 0.95))
def test_gap_between_gives_venkatramans_unpaired_distance(first, second, weight):
    _, integral = curves.gap_between(rank(*first).curve, rank(*second).curve, weight)
    expected = twins.unpaired_venkatraman(twins.points(*first), twins.points(*second), weight)
    assert 2 * weight * integral == approx(expected, abs=1e-12)


@given(samples, st.integers(10, 30))
def test_thin_keeps_the_points_around_even_steps(sample, max_points):
    line, n_steps = twins.points(*sample), max_points // 2 - 1
    expected = set(range(len(line)))
    if len(line) > max_points:
        firsts = {
            next(k for k, (f, t) in enumerate(line) if f + t >= Fraction(2 * j, n_steps))
            for j in range(1, n_steps + 1)
        }
        expected = {0, len(line) - 1} | firsts | {k - 1 for k in firsts}
    assert curves.thin(rank(*sample).curve, max_points).tolist() == sorted(expected)
    assert len(expected) <= max_points


@given(samples, st.sampled_from(["higher", "lower"]))
def test_midpoints_as_cutoffs_give_the_reported_operating_points(sample, direction):
    sign = 1 if direction == "higher" else -1
    curve = points.curve_points(rank(*sample), Marker(column="x", direction=direction), 2000)
    inner = zip(curve.cutoffs[1:-1], curve.sensitivity[1:], curve.specificity[1:], strict=False)
    assert len(curve.cutoffs) == len(twins.points(*sample))
    for cutoff, sensitivity, specificity in inner:
        assert np.mean(sample[0] > sign * cutoff) == approx(sensitivity)
        assert np.mean(sample[1] <= sign * cutoff) == approx(specificity)


def test_a_cutoff_is_printed_with_the_digits_that_keep_its_table():
    assert points.cutoff_text(0.1 + 0.105, np.array([0.19, 0.22])) == "0.205"
    assert points.cutoff_text(1e12 + 0.5, 1e12 + np.arange(3.0)) == "1000000000000.5"


def clearest_split(markers, paired):
    lines = [twins.points(*marker) for marker in markers]
    placed = [twins.placements(*marker) for marker in markers]

    def variance(first, second):
        sides = [first - second] if paired else [first, second]
        return sum(side.var(ddof=1) / side.size for side in sides)

    best = (2, 0, 0)
    for c in (Fraction(tenths, 10) for tenths in range(1, 10)):
        parts = []
        for ends, of_v, of_w in (
            ((0, c), np.maximum, np.minimum),
            ((c, 1), np.minimum, np.maximum),
        ):
            lead = twins.area_between(lines[0], *ends) - twins.area_between(lines[1], *ends)
            v = [of_v(each, float(1 - c)) for each, _ in placed]
            w = [of_w(w, twins.height(line, c)) for (_, w), line in zip(placed, lines, strict=True)]
            parts.append((lead, abs(lead) / np.sqrt(variance(*v) + variance(*w))))
        (left, left_z), (right, right_z) = parts
        if left * right < 0 and min(abs(left), abs(right)) >= 0.002:
            best = max(best, (min(left_z, right_z), float(1 - c), left))
    return best[1:]


def test_profile_and_crossing_follow_the_rule_on_clipped_placements():
    random, n_crossing = np.random.default_rng(3), 0
    for trial in range(30):
        markers = [
            (random.normal(mean, sd, 50).round(1), random.normal(0, 1, 60).round(1))
            for mean, sd in ((0.8, 0.6), (2, 3))
        ]
        rankings = [rank(*marker) for marker in markers]
        profiles = [crossing.profile(each) for each in rankings]
        found = crossing.crossing(*profiles, trial % 2 == 0)
        assert found == approx(clearest_split(markers, paired=trial % 2 == 0))
        n_crossing += found[1] != 0
    assert 5 < n_crossing < 30  # both outcomes were tried
