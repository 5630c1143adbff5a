"""The jackknife of a binormal area. Units that hold the same ratings share one refit."""

from collections.abc import Iterator

import numpy as np

from stats_engine.core.driver import Run
from stats_engine.core.fits import categories
from stats_engine.core.fits.jackknife import MOST_REFITTED_CATEGORIES, linear_changes
from stats_engine.core.fits.ranks import RankFit, fit_ranks, refit
from stats_engine.core.kernels import Floats
from stats_engine.core.ranking import Ranking
from stats_engine.core.readers.jackknife import Jackknifed, distinct_units
from stats_engine.data.readings_roles import Codes
from stats_engine.errors import InputError

MOST_CATEGORIES_OF_A_STEP = 5
Holding = tuple[int, ...]
"""A unit's readings, each as its place in the flattened counts."""


def refuse_degenerate(ranking: Ranking, units: tuple[Codes, Codes], title: str) -> None:
    """Whatever the counts alone can tell, before any fit."""
    counts = categories.category_counts(ranking.curve)
    if categories.fits_a_step(categories.curve_of(counts)):
        raise _degenerate(title)
    members = distinct_units(np.concatenate(units))[1]
    # A reading takes at most two categories with it: its own, and one by joining its neighbours.
    if counts.shape[1] - 2 * np.bincount(members).max() > MOST_CATEGORIES_OF_A_STEP:
        return
    for holding in set(_holdings(_places(ranking, counts), members)):
        if categories.fits_a_step(categories.curve_of(_without(counts, holding))):
            raise _degenerate(title, " once a case or cluster is left out")


def jackknifed_binormal(
    ranking: Ranking, units: tuple[Codes, Codes], title: str, run: Run
) -> Jackknifed:
    fit = fit_ranks("binormal", categories.category_counts(ranking.curve))
    area, places = _area(fit, title), _places(ranking, fit.counts)
    present, members = distinct_units(np.concatenate(units))
    if fit.counts.shape[1] > MOST_REFITTED_CATEGORIES:
        if (changes := linear_changes(fit)) is None:
            raise _degenerate(title)
        summed = np.bincount(members, changes.take(places))
        return Jackknifed(area, present, np.asarray(summed, np.float64))
    holdings = list(_holdings(places, members))
    left = {
        holding: _area(refit(fit, _without(fit.counts, holding)), title)
        for holding in run.track(list(set(holdings)))
    }
    return Jackknifed(area, present, np.array([left[holding] for holding in holdings]) - area)


def _places(ranking: Ranking, counts: Floats) -> Codes:
    """Of each case and then each control, in the flattened counts."""
    category, (cases, controls) = categories.category_of_blocks(ranking.curve), ranking.blocks()
    return np.concatenate([counts.shape[1] + category[cases], category[controls]], dtype=np.intp)


def _holdings(places: Codes, members: Codes) -> Iterator[Holding]:
    in_order, ends = places[np.lexsort((places, members))].tolist(), np.bincount(members).cumsum()
    return (tuple(in_order[a:b]) for a, b in zip([0, *ends[:-1]], ends, strict=True))


def _without(counts: Floats, holding: Holding) -> Floats:
    fewer = counts - np.bincount(holding, minlength=counts.size).reshape(counts.shape)
    return categories.category_counts(categories.curve_of(fewer))


def _area(fit: RankFit, title: str) -> float:
    if fit.curve is None:
        raise _degenerate(title)
    return fit.curve.auc()


def _degenerate(title: str, when: str = "") -> InputError:
    return InputError(
        f"The binormal fit of {title} is degenerate{when}: too few ratings are shared by cases "
        'and controls for any one curve to fit best. Use the measure "auc", which needs no fit.'
    )
