"""Gallas's (2006) unbiased covariance of AUCs, for cells that share any of their cases.

Sums over pairs are doubled, so that ties leave them whole, and are kept exact: the covariance is
a small difference between large ones.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from stats_engine.core.driver import Run
from stats_engine.core.kernels import Floats, kernel
from stats_engine.core.ranking import Ranking
from stats_engine.data.readings import Cell
from stats_engine.data.readings_roles import Codes

MAX_CASES = 1_000_000  # with more, the sums could pass 64 bits


class Standing(NamedTuple):
    """A cell's cases and controls, each by rising score."""

    cases: Codes
    controls: Codes
    below: Codes
    """For each case, the controls that it outranks."""
    not_above: Codes
    """The same, with those that it ties."""
    defeats: Codes
    """For each control, twice the cases that outrank it, and once those that tie it."""

    @classmethod
    def of(cls, cell: Cell, ranking: Ranking) -> Self:
        (case_order, control_order), (tp, fp) = ranking.orders, ranking.curve
        return cls(
            cell.cases.cases[case_order],
            cell.controls.cases[control_order],
            (ranking.n_controls - fp[1:]).repeat(np.diff(tp))[::-1].astype(np.intp),
            (ranking.n_controls - fp[:-1]).repeat(np.diff(tp))[::-1].astype(np.intp),
            (tp[:-1] + tp[1:]).repeat(np.diff(fp))[::-1].astype(np.intp),
        )


def unbiased_covariance(
    cells: Sequence[Cell], rankings: Sequence[Ranking], n_cases: int, run: Run
) -> Floats:
    standings = list(map(Standing.of, cells, rankings))
    covariance, places = np.empty((len(cells), len(cells))), np.full(n_cases, -1)
    for b, second in enumerate(run.track(standings)):
        places[second.cases] = np.arange(second.cases.size)
        places[second.controls] = np.arange(second.controls.size)
        for a, first in enumerate(standings[: b + 1]):
            covariance[a, b] = covariance[b, a] = _covariance(first, second, places)
        places[second.cases] = places[second.controls] = -1
    return covariance


def _covariance(a: Standing, b: Standing, places_in_b: Codes) -> float:
    """The product of the AUCs, less its mean over pairs of pairs that have nobody in common."""
    m, n, overlap = shared_sums(a, b, places_in_b[a.cases], places_in_b[a.controls])
    case_pairs, control_pairs = a.cases.size * b.cases.size, a.controls.size * b.controls.size
    everything, apart = case_pairs * control_pairs, (case_pairs - m) * (control_pairs - n)
    product = int(a.defeats.sum()) * int(b.defeats.sum())
    return (product * apart - (product - overlap) * everything) / (4 * everything * apart)


@kernel
def shared_sums(a: Standing, b: Standing, cases: Codes, controls: Codes) -> tuple[int, int, int]:
    """The cases and controls in both, and the sum of ψ·ψ over pairs of pairs that share any.

    `cases` and `controls` are the places in `b` of those of `a`, or -1. The pairs that share both
    are counted as each case of `a` passes the controls, which a Fenwick tree holds by those places.
    """
    n_cases = n_controls = overlap = 0
    for k in range(controls.size):
        if controls[k] >= 0:
            n_controls += 1
            overlap += a.defeats[k] * b.defeats[controls[k]]
    for k in range(cases.size):
        if cases[k] >= 0:
            n_cases += 1
            overlap += (a.below[k] + a.not_above[k]) * (b.below[cases[k]] + b.not_above[cases[k]])
    for reach in (a.below, a.not_above):
        tree, n_passed = np.zeros(b.controls.size + 1, np.int64), 0
        for k in range(cases.size):
            while n_passed < reach[k]:
                node = controls[n_passed] + 1
                while 0 < node < tree.size:
                    tree[node] += 1
                    node += node & -node
                n_passed += 1
            if cases[k] >= 0:
                for node in (b.below[cases[k]], b.not_above[cases[k]]):
                    while node > 0:
                        overlap -= tree[node]
                        node &= node - 1
    return n_cases, n_controls, overlap
