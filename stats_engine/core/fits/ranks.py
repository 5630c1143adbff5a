"""Maximum-likelihood fits of the binormal, proper and bigamma curves to ordered categories."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import special

from stats_engine.core.curves import Curve, area
from stats_engine.core.fits import categories
from stats_engine.core.fits.curves import (
    LOG_OF_NOTHING,
    BigammaCurve,
    BinormalCurve,
    LatentCurve,
    PerfectCurve,
    ProperCurve,
    SmoothCurve,
)
from stats_engine.core.fits.latent import Theta
from stats_engine.core.fits.scoring import Search, Summit, maximise
from stats_engine.core.kernels import Floats
from stats_engine.results import Test

RankModel = Literal["binormal", "proper", "bigamma"]
CURVES: dict[str, type[LatentCurve]] = {
    "binormal": BinormalCurve,
    "proper": ProperCurve,
    "bigamma": BigammaCurve,
}
DIAGONALS = {"proper": ProperCurve((LOG_OF_NOTHING, 0.0)), "bigamma": BigammaCurve((1.0, 0.0))}

AS_GOOD = 1e-6  # a simpler fit is preferred when its log-likelihood is this near the best
AT_LIMIT = 1e-9
MANY_CATEGORIES, SCOUTED_CATEGORIES = 1000, 200
HOPELESS = 20  # how far below the best a scouted log-likelihood rules a search out
BINORMAL_LIMITS = (-40.0, -12.0), (40.0, 12.0)
PROPER_LIMITS = (math.log(1e-4), -8.0), (math.log(40), 8.0)
PROPER_STARTS = (0.3, -0.5), (0.3, 0.5), (0.8, -0.1), (0.8, 0.1)  # d_a and c
BIGAMMA_LIMITS = (1000**-0.5, 0.0), (0.05**-0.5, 12.0)
BIGAMMA_SHAPES = (5, 1, 0.2, 0.05)
LEAST_C = 1e-6  # with d_a = 0 the likelihood has a kink at c = 0, so each side is searched alone

Track = Callable[[Sequence[Search]], Iterable[Search]]


class Outcome(Enum):
    FITTED = auto()
    BOUNDARY = auto()
    """A parameter is at its limit."""
    DIAGONAL = auto()
    PERFECT = auto()
    DEGENERATE = auto()
    """The likelihood has no single finite maximum."""
    NOT_CONVERGED = auto()


@dataclass(frozen=True)
class RankFit:
    model: RankModel
    counts: Floats
    outcome: Outcome
    curve: SmoothCurve | None = None
    search: Search | None = None
    """The one that found `summit`."""
    summit: Summit | None = None

    @property
    def free(self) -> NDArray[np.bool_]:
        """Which parameters are not at a limit."""
        if not (self.summit and self.search):
            return np.zeros(2, bool)
        return _inside(self.summit, self.search)

    @property
    def probabilities(self) -> Floats | None:
        if self.outcome is Outcome.DIAGONAL:
            return _pooled(self.counts)
        return self.summit.probabilities if self.summit else None

    @property
    def log_likelihood(self) -> float | None:
        if self.outcome is Outcome.DIAGONAL:
            return _chance_log_likelihood(self.counts)
        return self.summit.log_likelihood if self.summit else None

    def covariance(self) -> Floats | None:
        """Of the working parameters, from the expected information. One at a limit is held."""
        if not self.summit:
            return None
        _, _, first, shared, second = self.summit.quadratic
        return free_inverse(np.array([[first, shared], [shared, second]]), self.free)


def fit_ranks(model: RankModel, counts: Floats, track: Track = iter) -> RankFit:
    """The best of several searches. `track` may report their progress."""
    curve = categories.curve_of(counts)
    if settled := _without_search(model, counts, curve):
        return settled
    family = CURVES[model].family
    many = counts.shape[1] > MANY_CATEGORIES
    searches = _promising_searches(model, counts) if many else _searches(model, counts)
    ends = [(search, maximise(family, counts, search)) for search in track(searches)]
    highest = max(summit.log_likelihood for _, summit in ends)
    if not any(summit.converged for _, summit in ends):
        return RankFit(model, counts, Outcome.NOT_CONVERGED)
    if model in DIAGONALS and _chance_log_likelihood(counts) >= highest - AS_GOOD:
        return RankFit(model, counts, Outcome.DIAGONAL, DIAGONALS[model])
    # Searches come simplest first. If only one that failed got this high, there is no fit.
    for search, summit in ends:
        if summit.converged and summit.log_likelihood >= highest - AS_GOOD:
            return _found(model, counts, search, summit)
    return RankFit(model, counts, Outcome.NOT_CONVERGED)


def refit(fit: RankFit, counts: Floats) -> RankFit:
    """For counts that differ a little: one search, from where `fit` ended."""
    if not (fit.search and fit.summit):
        return fit_ranks(fit.model, counts)
    if settled := _without_search(fit.model, counts, categories.curve_of(counts)):
        return settled
    search = fit.search._replace(start=fit.summit.theta)
    summit = maximise(CURVES[fit.model].family, counts, search)
    return (
        _found(fit.model, counts, search, summit)
        if summit.converged
        else fit_ranks(fit.model, counts)
    )


def pearson_test(counts: Floats, probabilities: Floats) -> tuple[Test, float]:
    """The goodness of fit to four or more categories, and the least expected count."""
    expected = counts.sum(axis=1, keepdims=True) * probabilities
    statistic = float(((counts - expected) ** 2 / np.maximum(expected, 1e-290)).sum())
    df = counts.shape[1] - 3
    test = Test(statistic=statistic, df=df, p_value=special.chdtrc(df, statistic))
    return test, float(expected.min())


def free_inverse(information: Floats, free: NDArray[np.bool_]) -> Floats | None:
    """Of the free parameters' part, with zeros for the rest; None unless positive definite."""
    both = np.outer(free, free)
    [[first, shared], [_, second]] = np.where(both, information, np.eye(2)).tolist()
    determinant = first * second - shared * shared
    if not (free.any() and first > 0 and determinant > 1e-13 * first * second > 0):
        return None
    return np.asarray(np.array([[second, -shared], [-shared, first]]) * both / determinant)


def _without_search(model: RankModel, counts: Floats, curve: Curve) -> RankFit | None:
    n_categories = counts.shape[1]
    if model == "binormal" or n_categories == 1:
        return RankFit(model, counts, Outcome.DEGENERATE) if categories.fits_a_step(curve) else None
    if categories.hugs_the_corner(curve):
        return RankFit(model, counts, Outcome.PERFECT, PerfectCurve())
    if categories.never_beats_chance(curve):
        return RankFit(model, counts, Outcome.DIAGONAL, DIAGONALS[model])
    return RankFit(model, counts, Outcome.DEGENERATE) if n_categories == 2 else None


def _searches(model: RankModel, counts: Floats) -> list[Search]:
    curve = categories.curve_of(counts)
    deviate = float(special.ndtri(min(max(area(curve), 1e-4), 1 - 1e-4)))
    binormal = Search((deviate, 0.0), *BINORMAL_LIMITS)
    if model == "binormal":
        return [binormal]
    distance = math.sqrt(2) * max(deviate, 0.1)
    if model == "bigamma":
        return [Search((shape**-0.5, distance), *BIGAMMA_LIMITS) for shape in BIGAMMA_SHAPES]
    (_, least), (_, most) = PROPER_LIMITS
    starts = [ProperCurve.of(*each).theta for each in ((distance, 0), *PROPER_STARTS)]
    if not categories.fits_a_step(curve):
        deviate, log_b = maximise(BinormalCurve.family, counts, binormal).theta
        d_a = math.sqrt(2) * min(max(abs(deviate), 0.1), 10)
        starts.insert(0, ProperCurve.of(d_a, math.tanh(log_b / 2)).theta)
    return [
        Search((LOG_OF_NOTHING, -0.5), (LOG_OF_NOTHING, least), (LOG_OF_NOTHING, -LEAST_C)),
        Search((LOG_OF_NOTHING, 0.5), (LOG_OF_NOTHING, LEAST_C), (LOG_OF_NOTHING, most)),
        *(Search(start, *PROPER_LIMITS) for start in starts),
    ]


def _promising_searches(model: RankModel, counts: Floats) -> list[Search]:
    """Scout on coarse categories, and start again from each distinct summit near the highest."""
    coarse = categories.coarsened(counts, SCOUTED_CATEGORIES)
    if _without_search(model, coarse, categories.curve_of(coarse)):
        return _searches(model, counts)
    ends = [
        (each, maximise(CURVES[model].family, coarse, each)) for each in _searches(model, coarse)
    ]
    highest = max(summit.log_likelihood for _, summit in ends)
    promising: dict[tuple[Theta, float], Search] = {}
    for search, summit in ends:
        if summit.log_likelihood >= highest - HOPELESS:
            # A limit can hold a search that the finer categories would lead elsewhere.
            start = summit.theta if _inside(summit, search).all() else search.start
            place = search.lowest, round(summit.log_likelihood, 3)
            promising.setdefault(place, search._replace(start=start))
    return list(promising.values())


def _found(model: RankModel, counts: Floats, search: Search, summit: Summit) -> RankFit:
    inside = _inside(summit, search).all()
    if model == "binormal" and not inside:  # its limits only keep the arithmetic finite
        return RankFit(model, counts, Outcome.NOT_CONVERGED)
    outcome = Outcome.FITTED if inside else Outcome.BOUNDARY
    return RankFit(model, counts, outcome, CURVES[model](summit.theta), search, summit)


def _inside(summit: Summit, search: Search) -> NDArray[np.bool_]:
    limits = zip(search.lowest, summit.theta, search.highest, strict=True)
    return np.array([low + AT_LIMIT < value < high - AT_LIMIT for low, value, high in limits])


def _pooled(counts: Floats) -> Floats:
    return np.tile(counts.sum(axis=0) / counts.sum(), (2, 1))


def _chance_log_likelihood(counts: Floats) -> float:
    return float((counts * np.log(_pooled(counts))).sum())
