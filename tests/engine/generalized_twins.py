"""The definitions behind the generalized curves, written plainly, however slow."""

from fractions import Fraction
from functools import cache
from itertools import pairwise, product

import numpy as np

from tests.engine import twins


def both(column):
    return {"column": column, "direction": "both"}


def tallies(cases, controls):
    """(value, cases, controls) for each distinct value, from the lowest."""
    cases, controls = list(cases), list(controls)
    return [(v, cases.count(v), controls.count(v)) for v in sorted({*cases, *controls})]


def area_in_order(peeled):
    """The AUC when these tallies turn positive one after another."""
    m, n = (sum(each[side] for each in peeled) for side in (1, 2))
    won, left = Fraction(0), n
    for _, cases, controls in peeled:
        won += cases * (left - Fraction(controls, 2))
        left -= controls
    return won / (m * n)


def nested_by_enumeration(cases, controls):
    values, areas = tallies(cases, controls), []
    for ends in product([0, -1], repeat=len(values) - 1):
        left = list(values)
        areas.append(area_in_order([left.pop(end) for end in (*ends, 0)]))
    return float(max(areas))


def nested_by_recursion(cases, controls):
    """Over all ranges of values that can remain, in O(G²)."""
    values = tallies(cases, controls)
    below = np.cumsum([0] + [each[2] for each in values]).tolist()

    @cache
    def won(start, stop):
        if start == stop:
            return 0
        return max(
            values[end][1] * (below[stop] - below[start] - values[end][2] / 2) + won(*rest)
            for end, rest in ((start, (start + 1, stop)), (stop - 1, (start, stop - 1)))
        )

    return won(0, len(values)) / (len(cases) * len(controls))


def peeling_order(cases, controls):
    """The values in the best order: the first best split, with the low chain first on ties."""

    def share(stretch):
        return Fraction(sum(each[1] for each in stretch), sum(sum(each[1:]) for each in stretch))

    def pooled(chain):
        stretches = []
        for each in chain:
            stretches.append([each])
            while stretches[1:] and share(stretches[-1]) >= share(stretches[-2]):
                stretches[-2:] = [stretches[-2] + stretches[-1]]
        return stretches

    values, orders = tallies(cases, controls), []
    for split in range(len(values) + 1):
        stretches = pooled(values[:split]) + pooled(values[split:][::-1])
        stretches.sort(key=lambda stretch: -share(stretch))
        orders.append([each for stretch in stretches for each in stretch])
    return [each[0] for each in max(orders, key=area_in_order)]


def peeled_scores(order, values):
    """Higher for what is peeled sooner. A new value goes with the nearest, or the lower of two."""
    return [-order.index(min(order, key=lambda v: (abs(v - x), v))) for x in values]


def shuffled(key, n):
    order = []
    for i in range(n):
        order.append(i)
        place = int(twins.uniform(key, i) * (i + 1))
        order[i], order[place] = order[place], order[i]
    return order


def held_out_placements(key, cases, controls, n_folds):
    sides = cases, controls
    dealt = [shuffled(twins.word(key, i), len(side)) for i, side in enumerate(sides)]
    placed = [np.empty(len(side)) for side in sides]
    for k in range(n_folds):
        held = [each[k * len(each) // n_folds : (k + 1) * len(each) // n_folds] for each in dealt]
        order = peeling_order(*map(np.delete, sides, held))
        scores = [peeled_scores(order, side[rows]) for side, rows in zip(sides, held, strict=True)]
        placed[0][held[0]], placed[1][held[1]] = twins.placements(*scores)
    return np.concatenate(placed)


def cases_below(cases, controls, share_ties):
    """For each control, from the lowest."""
    return [
        sum(x < value for x in cases) + share_ties * tied * (r + 0.5) / n_controls
        for value, tied, n_controls in tallies(cases, controls)
        for r in range(n_controls)
    ]


def cases_above(cases, controls, share_ties):
    """For each control, from the highest."""
    return cases_below(-np.array(cases), -np.array(controls), share_ties)


def unnested_sums(cases, controls, share_ties):
    """For k false positives, the cases found when 0, 1, ..., k of them are low."""
    below, above = (f(cases, controls, share_ties) for f in (cases_below, cases_above))
    return [[below[a] + above[k - a] for a in range(k + 1)] for k in range(len(controls))]


def every_rule(cases, controls):
    """(cases found, false positives, lowest negative value, highest negative value)."""
    return [
        (*(sum(not low <= x <= high for x in side) for side in (cases, controls)), low, high)
        for low, high in product(sorted(set(controls)), repeat=2)
        if low <= high
    ]


def youden_rule(cases, controls):
    def merit(rule):
        found, false, low, _ = rule
        return found * len(controls) - false * len(cases), -false, -low

    return max(every_rule(cases, controls), key=merit)


def curve_distance(curves, n_cases, norm):
    """`curves` are the heights of steps of equal width."""
    edges = sorted({Fraction(k, len(each)) for each in curves for k in range(len(each) + 1)})
    widths = np.array([float(right - left) for left, right in pairwise(edges)])
    heights = np.array([[each[int(t * len(each))] for t in edges[:-1]] for each in curves])
    gaps = np.sqrt(n_cases)[:, None] * np.abs(heights - heights.mean(axis=0))
    return {"l2": gaps**2 @ widths, "l1": gaps @ widths, "sup": gaps.max(axis=1)}[norm].sum()


def values_of(scores, called):
    """One class's values, from its side of a curve."""
    return np.repeat(scores, np.diff(called))
