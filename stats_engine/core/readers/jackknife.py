"""The jackknife of readers' figures, without computing any figure twice.

What is left out in turn is a *unit*: a case, or a whole cluster of cases.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stats_engine.core.driver import Run
from stats_engine.core.kernels import Floats, Positions
from stats_engine.core.ranking import Ranking
from stats_engine.data.readings_roles import Codes, Mask


class Jackknifed(NamedTuple):
    """One cell's figure."""

    value: float
    units: Codes
    """Those that it rests on, each once. Leaving out any other changes nothing."""
    changes: Floats
    """The figure without each of them, less the figure."""


def jackknife_covariance(figures: Sequence[Jackknifed], n_units: int, run: Run) -> Floats:
    """Its memory goes with the readings made, however few of the cases each reader had."""
    units = np.concatenate([figure.units for figure in figures])
    changes = np.concatenate([figure.changes for figure in figures])
    bounds = np.cumsum([0, *(figure.units.size for figure in figures)])
    products, by_unit = np.empty((len(figures), len(figures))), np.zeros(n_units)
    for a, figure in enumerate(run.track(figures)):
        by_unit[figure.units] = figure.changes
        terms = by_unit.take(units[: bounds[a + 1]])
        terms *= changes[: bounds[a + 1]]
        products[a, : a + 1] = products[: a + 1, a] = np.add.reduceat(terms, bounds[: a + 1])
        by_unit[figure.units] = 0
    totals = np.add.reduceat(changes, bounds[:-1])
    products -= np.outer(totals, totals) / n_units
    return products * ((n_units - 1) / n_units)


def jackknifed_share(hits: Mask, units: Codes) -> Jackknifed:
    """The share of readings that are hits. They must come from two units or more."""
    present, members = distinct_units(units)
    total, share = np.count_nonzero(hits), float(hits.mean())
    without = (total - np.bincount(members, hits)) / (hits.size - np.bincount(members))
    return Jackknifed(share, present, without - share)


def jackknifed_area(
    ranking: Ranking, case_units: Codes, control_units: Codes, weights: Floats | None = None
) -> Jackknifed:
    """The share of case-control pairs in the right order, each with its case's weight.

    A unit takes with it the pairs of its cases and those of its controls; the pairs within it
    are among both. Each class must be in two units or more.
    """
    m, n, (case_blocks, control_blocks) = ranking.n_cases, ranking.n_controls, ranking.blocks()
    weights = np.ones(m) if weights is None else weights
    present, members = distinct_units(np.concatenate([case_units, control_units]))
    of_cases, of_controls, size = members[:m], members[m:], present.size
    fp, in_block = ranking.curve.fp, np.bincount(case_blocks, weights, ranking.scores.size)
    wins = weights * (n - (fp[:-1] + fp[1:]) / 2).take(case_blocks)
    defeats = (in_block.cumsum() - in_block / 2).take(control_blocks)
    lost = np.bincount(members, np.concatenate([wins, defeats]))
    if size < m + n:
        within = _wins_within(case_blocks, of_cases, control_blocks, of_controls)
        lost -= np.bincount(of_cases, weights * within, size)
    total, weight = float(wins.sum()), float(weights.sum())
    weight_left = weight - np.bincount(of_cases, weights, size)
    controls_left = n - np.bincount(of_controls, minlength=size)
    area = total / (weight * n)
    return Jackknifed(area, present, (total - lost) / (weight_left * controls_left) - area)


def distinct_units(units: Codes) -> tuple[Codes, Codes]:
    """Those that occur, and each reading's place among them."""
    occurs = np.zeros(units.max() + 1, np.bool_)
    occurs[units] = True
    present, places = np.flatnonzero(occurs), np.empty(occurs.size, np.intp)
    places[present] = np.arange(present.size)
    return present, places.take(units)


def _wins_within(
    case_blocks: Positions, case_units: Codes, control_blocks: Positions, control_units: Codes
) -> Floats:
    """For each case, the controls of its own unit that it outranks, a tie counting half."""
    span = int(max(case_blocks.max(), control_blocks.max())) + 1
    controls, starts = np.sort(control_units * span + control_blocks), case_units * span
    above, not_below = (controls.searchsorted(starts + case_blocks + tied) for tied in (0, 1))
    return np.asarray(controls.searchsorted(starts + span) - (above + not_below) / 2)
