"""How much each subject moves a fitted area. Subjects of one class and category move it alike."""

import numpy as np

from stats_engine.core.driver import Run
from stats_engine.core.fits import categories, delta
from stats_engine.core.fits.curves import LatentCurve
from stats_engine.core.fits.ranks import Outcome, RankFit, free_inverse, refit
from stats_engine.core.fits.scoring import Search, maximise
from stats_engine.core.kernels import Floats
from stats_engine.core.ranking import Ranking

MOST_REFITTED_CATEGORIES = 300  # refitting costs their square
PROFILE_STEP = 1e-3


def area_changes(fit: RankFit, ranking: Ranking, run: Run) -> Floats | None:
    """For each case and then each control, the area without it less the area with it.

    None if the fit, or one without some subject, is degenerate.
    """
    if not fit.summit:
        return None
    many = fit.counts.shape[1] > MOST_REFITTED_CATEGORIES
    changes = linear_changes(fit) if many else refitted_changes(fit, run)
    if changes is None:
        return None
    category = categories.category_of_blocks(ranking.curve)
    cases, controls = ranking.blocks()
    return np.concatenate([changes[1, category[cases]], changes[0, category[controls]]])


def jackknife_se(changes: Floats) -> float:
    ordered = np.sort(changes)  # so that the order of the rows cannot move the sum
    return float(np.sqrt((ordered.size - 1) * ordered.var()))


def refitted_changes(fit: RankFit, run: Run) -> Floats | None:
    """Shaped like the counts: the change on leaving out one subject of each cell."""
    if not fit.curve:
        return None
    changes, whole = np.zeros_like(fit.counts), fit.curve.auc()
    for side, category in run.track(np.argwhere(fit.counts).tolist()):
        counts = fit.counts.copy()
        counts[side, category] -= 1
        without = refit(fit, categories.category_counts(categories.curve_of(counts)))
        if not without.curve or without.outcome is Outcome.PERFECT:
            return None
        changes[side, category] = without.curve.auc() - whole
    return changes


def linear_changes(fit: RankFit) -> Floats | None:
    """The same to first order: the infinitesimal jackknife (Jaeckel 1972), from four more fits.

    A subject moves θ by its score over the observed information. Both are those of the profile
    likelihood, so they are found by holding θ a little aside and refitting the cuts.
    """
    curve = fit.curve
    if not (fit.summit and isinstance(curve, LatentCurve)):
        return None
    scores, information = np.zeros((2, *fit.counts.shape)), np.zeros((2, 2))
    for i in np.flatnonzero(fit.free):
        step = PROFILE_STEP * np.eye(2)[i]
        asides = [tuple((curve.theta + way).tolist()) for way in (step, -step)]
        after, before = (maximise(curve.family, fit.counts, Search(at, at, at)) for at in asides)
        if not (after.converged and before.converged):
            return None
        seen = fit.counts > 0
        scores[i, seen] = np.log(after.probabilities[seen] / before.probabilities[seen])
        scores[i] /= 2 * step[i]
        information[i] = np.subtract(before.quadratic[:2], after.quadratic[:2]) / (2 * step[i])
    inverse = free_inverse((information + information.T) / 2, fit.free)
    if inverse is None:
        return None
    slopes = delta.gradients(LatentCurve.auc, curve)[:, 0]
    return np.asarray(-np.einsum("i,ij,jsk->sk", slopes, inverse, scores))
