"""The definitions behind cutoffs, splines and logistic fits, written plainly, however slow."""

import math
from fractions import Fraction
from itertools import pairwise

import numpy as np
from scipy import special


def midpoint(positive, negative):
    middle = float(Fraction(positive / 2) + Fraction(negative / 2))
    return middle if negative < middle < positive else negative


def candidates(cases, controls):
    """Each cutoff with its exact sensitivity and specificity, the most sensitive first."""
    cutoffs = [midpoint(high, low) for low, high in pairwise(sorted({*cases, *controls}))]
    return [(c, share_above(cases, c), 1 - share_above(controls, c)) for c in cutoffs]


def share_above(scores, cutoff):
    return Fraction(sum(int(x > cutoff) for x in scores), len(scores)) if len(scores) else math.nan


def loss(criterion, se, sp, target, miss_weight):
    return {
        "youden": 1 - se - sp,
        "closest_topleft": math.sqrt((1 - se) ** 2 + (1 - sp) ** 2),
        "cost": miss_weight * (1 - se) + (1 - miss_weight) * (1 - sp),
        "min_sensitivity": -sp if se >= target else math.inf,
        "min_specificity": -se if sp >= target else math.inf,
        "equal": abs(se - sp),
    }[criterion]


def optima(cases, controls, criterion, target=0, miss_weight=0):
    losses = {
        point: loss(criterion, *point[1:], target, miss_weight)
        for point in candidates(cases, controls)
    }
    least = min(losses.values(), default=math.inf)
    tied = [point for point, value in losses.items() if value == least < math.inf]
    return [
        point
        for point in tied
        if not any(
            other != point and other[1] >= point[1] and other[2] >= point[2] for other in tied
        )
    ]


def replicate(cases, controls, drawn_cases, drawn_controls, graded, *goal):
    """The cutoff, its optimism, and its accuracy out of bag. The drawn subjects are indices."""
    own = cases[drawn_cases], controls[drawn_controls]
    best = optima(*own, *goal)
    if not best:
        return [math.nan] * 5
    reported, se, sp = best[0]
    cutoff = reported
    if graded:  # the rule is "at least the last grade called positive"
        reported = min(x for x in np.concatenate(own) if x > cutoff)
        cutoff = math.nextafter(reported, -math.inf)
    return [
        reported,
        se - share_above(cases, cutoff),
        sp - (1 - share_above(controls, cutoff)),
        share_above(np.delete(cases, drawn_cases), cutoff),
        1 - share_above(np.delete(controls, drawn_controls), cutoff),
    ]


def natural_spline(values, knots):
    """Differences of truncated cubes, as textbooks write them."""
    x, knots = ((each - knots[0]) / (knots[-1] - knots[0]) for each in (values, knots))
    d = [
        (np.maximum(x - knot, 0) ** 3 - np.maximum(x - knots[-1], 0) ** 3) / (knots[-1] - knot)
        for knot in knots[:-1]
    ]
    return np.array([np.ones_like(x), x, *(each - d[-1] for each in d[:-1])])


def likelihood(coefficients, design, cases, controls):
    log_odds, n = coefficients @ design, cases + controls
    p = special.expit(log_odds)
    height = cases @ special.log_expit(log_odds) + controls @ special.log_expit(-log_odds)
    return height, design @ (cases - n * p), (design * n * p * (1 - p)) @ design.T
