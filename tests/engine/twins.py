"""The definitions that the kernels must equal, written plainly, however slow."""

from fractions import Fraction
from itertools import pairwise

import numpy as np


def wins(cases, controls):
    return np.array([[(x > y) + (x == y) / 2 for y in controls] for x in cases])


def auc(cases, controls):
    return wins(cases, controls).mean()


def placements(cases, controls):
    table = wins(cases, controls)
    return table.mean(axis=1), table.mean(axis=0)


def points(cases, controls):
    """The exact (f, t) at each distinct score, from calling nobody positive."""
    return [(Fraction(0), Fraction(0))] + [
        (
            Fraction(sum(int(y >= score) for y in controls), len(controls)),
            Fraction(sum(int(x >= score) for x in cases), len(cases)),
        )
        for score in sorted({*cases, *controls}, reverse=True)
    ]


def mirrored(line):
    """The same curve as (1 − t, 1 − f): specificity over the share of cases missed."""
    return [(1 - t, 1 - f) for f, t in reversed(line)]


def height(line, x):
    on_points = [y for at, y in line if at == x]
    between = [
        y0 + (y1 - y0) * (x - x0) / (x1 - x0)
        for (x0, y0), (x1, y1) in pairwise(line)
        if x0 < x < x1
    ]
    return float(max(on_points + between))


def area_between(line, low, high):
    total = 0
    for (x0, y0), (x1, y1) in pairwise(line):
        start, stop = max(x0, low), min(x1, high)
        if start < stop:
            total += (stop - start) * (y0 + (y1 - y0) * ((start + stop) / 2 - x0) / (x1 - x0))
    return float(total)


def average_precision(line, prevalence):
    return sum(
        (t - before) * prevalence * t / (prevalence * t + (1 - prevalence) * f)
        for (_, before), (f, t) in pairwise(line)
    )


def band_distance(line, other, m, n):
    (u1, t1), (u2, t2) = (
        np.array([(np.sqrt(n) * float(f) + np.sqrt(m) * float(t), float(t)) for f, t in each]).T
        for each in (line, other)
    )
    u = np.concatenate([u1, u2])
    return np.sqrt(m) * np.abs(np.interp(u, u1, t1) - np.interp(u, u2, t2)).max()


def unpaired_venkatraman(line, other, k):
    (u1, e1), (u2, e2) = (
        np.array([(k * t + (1 - k) * f, k * (1 - t) + (1 - k) * f) for f, t in each], float).T
        for each in (line, other)
    )
    u = np.sort(np.concatenate([u1, u2]))
    return np.trapezoid(np.abs(np.interp(u, u1, e1) - np.interp(u, u2, e2)), u)


def paired_venkatraman(first, second):
    """Each argument is a marker's (cases, controls)."""

    def cases_among_lowest(cases, controls):
        scores = np.unique([*cases, *controls])
        n_cases = [0, *(np.sum(np.array(cases) <= score) for score in scores)]
        n_controls = [0, *(np.sum(np.array(controls) <= score) for score in scores)]
        ranks = np.arange(1, len(cases) + len(controls))
        return np.interp(ranks, np.add(n_cases, n_controls), n_cases)

    return 2 * np.abs(cases_among_lowest(*first) - cases_among_lowest(*second)).sum()


def word(key, position):
    z = (int(key) + (position + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def uniform(key, position):
    return (word(key, position) >> 11) / 2**53


def indices(key, n_indices, below):
    halves = (word(key, i // 2) >> 32 * (i % 2) & 0xFFFFFFFF for i in range(n_indices))
    return [half * below >> 32 for half in halves]


def coins(key, n):
    return np.array([word(key, i // 64) >> i % 64 & 1 for i in range(n)], bool)


def chosen(key, n_chosen, n):
    """Knuth's selection sampling."""
    picks = []
    for i in range(n):
        picks.append(uniform(key, i) * (n - i) < n_chosen - sum(picks))
    return np.array(picks)


def obuchowski(markers, case_clusters, control_clusters):
    """Obuchowski's (1997) covariance of the AUCs of `markers`, each given as (cases, controls)."""
    labels = sorted({*case_clusters, *control_clusters})
    sums = []
    for cases, controls in markers:
        v, w = (side - auc(cases, controls) for side in placements(cases, controls))
        x = np.array([v[case_clusters == label].sum() for label in labels])
        y = np.array([w[control_clusters == label].sum() for label in labels])
        sums.append((x, y))
    i, i1, i0 = len(labels), len(set(case_clusters)), len(set(control_clusters))
    m, n = len(case_clusters), len(control_clusters)
    return np.array(
        [
            [
                i1 / (i1 - 1) * xa @ xb / m**2
                + i0 / (i0 - 1) * ya @ yb / n**2
                + i / (i - 1) * (xa @ yb + xb @ ya) / (m * n)
                for xb, yb in sums
            ]
            for xa, ya in sums
        ]
    )
