"""Win statistics: the same pairs as the AUC's, counted as wins, ties and losses."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stats_engine.core import intervals
from stats_engine.core.kernels import Floats
from stats_engine.core.ranking import Ranking
from stats_engine.core.significance import ZERO_SE
from stats_engine.results import NO_ESTIMATE, Estimate, OpenEstimate


class Pairs(NamedTuple):
    """Shares of the pairs, seen from the treated."""

    wins: float
    ties: float
    losses: float


def count_pairs(rankings: Sequence[Ranking], weights: Sequence[float]) -> Pairs:
    shares = np.zeros(3)
    for ranking, weight in zip(rankings, weights, strict=True):
        treated, controls = np.diff(ranking.curve.tp).astype(np.int64), ranking.curve.fp
        n_pairs = ranking.n_cases * ranking.n_controls
        lost, not_won = treated @ controls[:-1], treated @ controls[1:]
        shares += weight * np.array([n_pairs - not_won, not_won - lost, lost]) / n_pairs
    return Pairs(*shares.tolist())


def win_odds(auc: Estimate) -> OpenEstimate:
    def odds(share: float) -> float | None:
        return share / (1 - share) if share < 1 else None

    if auc.ci is None or auc.se is None:
        return OpenEstimate(estimate=odds(auc.estimate), se=None, ci=None)
    se = auc.se / (1 - auc.estimate) ** 2
    return OpenEstimate(estimate=odds(auc.estimate), se=se, ci=(odds(auc.ci[0]), odds(auc.ci[1])))


def win_ratio(
    pairs: Pairs, rankings: Sequence[Ranking], weights: Sequence[float], level: float
) -> OpenEstimate:
    if not pairs.losses:
        return NO_ESTIMATE
    ratio, log_se = pairs.wins / pairs.losses, 0.0
    if ratio:
        parts = zip(rankings, weights, strict=True)
        log_se = math.sqrt(sum(w * w * _log_ratio_variance(each, pairs) for each, w in parts))
    if log_se < ZERO_SE:
        return OpenEstimate(estimate=ratio, se=None, ci=None)
    low, high = intervals.wald(math.log(ratio), log_se, level)
    return OpenEstimate(estimate=ratio, se=ratio * log_se, ci=(math.exp(low), math.exp(high)))


def _log_ratio_variance(ranking: Ranking, pairs: Pairs) -> float:
    """DeLong's formula, with the kernel 1[win]/wins − 1[loss]/losses."""
    treated, controls = ranking.curve.tp / ranking.n_cases, ranking.curve.fp / ranking.n_controls
    of_treated = (1 - controls[1:]) / pairs.wins - controls[:-1] / pairs.losses
    of_controls = treated[:-1] / pairs.wins - (1 - treated[1:]) / pairs.losses
    from_treated = _spread(of_treated, np.diff(treated)) / (ranking.n_cases - 1)
    return from_treated + _spread(of_controls, np.diff(controls)) / (ranking.n_controls - 1)


def _spread(values: Floats, shares: Floats) -> float:
    return float((shares * (values - (shares * values).sum()) ** 2).sum())
