"""Thresholds of meaningful change, from an anchor (Terluin et al. 2015, 2017)."""

import contextlib
import math
from dataclasses import dataclass
from typing import Self, get_args

import numpy as np

from stats_engine.core.draws import Key
from stats_engine.core.driver import VALUES_IN_CACHE, Resampling
from stats_engine.core.kernels import Counts, Floats, kernel
from stats_engine.core.logistic import NoFit, fit_logistic
from stats_engine.core.points import midpoint
from stats_engine.core.ranking import Ranking
from stats_engine.core.regression.counts import draw_counts, stratum_of
from stats_engine.core.strata import Stratum
from stats_engine.effort import Size
from stats_engine.methods.trials.responder.schema import Criterion, replicate_nanoseconds

CRITERIA: tuple[Criterion, ...] = get_args(Criterion)
MOST_STEPS = 60
SETTLED = 1e-3  # Newton's decrement; the step that is still taken leaves about its square
NO_CORRELATION = 1e-12


@dataclass(frozen=True)
class Anchored:
    """The patients with an anchor. Higher scores are more improvement."""

    ranking: Ranking
    counts: Counts
    """Of the improved in each block of ties, and then of the others."""
    centre: float
    start: Floats
    """The logistic fit on scores less `centre`. NaN if there is none."""
    cutoffs: dict[Criterion, float]
    """NaN where there is none."""
    correlation: float

    @classmethod
    def of(cls, ranking: Ranking) -> Self:
        improved, others = np.diff(ranking.curve.tp), np.diff(ranking.curve.fp)
        centre = float(np.average(ranking.scores, weights=improved + others))
        deviations = ranking.scores - centre
        unit, start = np.abs(deviations).max(), np.full(2, np.nan)
        with contextlib.suppress(NoFit):
            design = np.array([np.ones(deviations.size), deviations / unit])
            start = fit_logistic(design, improved, others).coefficients / [1, unit]
        counts, found = np.concatenate([improved, others]), np.empty((1, len(CRITERIA) + 1))
        find_cutoffs(counts[None], ranking.scores, centre, start, found)
        youden, *fitted, correlation = found[0].tolist()
        # Without its fuzz, a mean that is one of the values includes the patients on it.
        cutoffs = [youden, *(float(f"{each:.13g}") for each in fitted)]
        by_name = dict(zip(CRITERIA, cutoffs, strict=True))
        return cls(ranking, counts, centre, start, by_name, correlation)

    def resampling(self) -> Resampling:
        each = replicate_nanoseconds(Size(self.ranking.n_total, self.ranking.scores.size))
        arguments = stratum_of(self.counts), self.ranking.scores, self.centre, self.start
        return Resampling(_bootstrap, arguments, len(CRITERIA) + 1, each)


def _bootstrap(
    key: Key, first: int, out: Floats, rows: Stratum, scores: Floats, centre: float, start: Floats
) -> None:
    at_once = max(VALUES_IN_CACHE // scores.size, 1)
    for done in range(0, len(out), at_once):
        some = out[done : done + at_once]
        counts = np.zeros((len(some), 2 * scores.size), np.int32)
        draw_counts(key, first + done, counts, rows)
        find_cutoffs(counts, scores, centre, start, some)


@kernel
def find_cutoffs(counts: Counts, scores: Floats, centre: float, start: Floats, out: Floats) -> None:
    """For each row of counts: the cutoffs in the order of CRITERIA, then the correlation."""
    size = scores.size
    for row in range(len(counts)):
        improved, others = counts[row, :size], counts[row, size:]
        m = n = of_improved = total = squares = 0.0
        lowest_improved, highest_other = np.inf, -np.inf
        for k in range(size):
            u, a, b = scores[k] - centre, improved[k], others[k]
            m, n, of_improved = m + a, n + b, of_improved + a * u
            total, squares = total + (a + b) * u, squares + (a + b) * u * u
            lowest_improved = u if a else lowest_improved
            highest_other = max(highest_other, u if b else -np.inf)
        mean = total / (m + n)
        spread = squares - total * mean
        r = (of_improved - m * mean) / math.sqrt(spread * m * n / (m + n))
        predictive = adjusted = np.nan
        if lowest_improved < highest_other and r > NO_CORRELATION:
            log_odds = math.log(m / n)
            intercept, slope = _refit(improved, others, scores, centre, start[0], start[1])
            predictive = centre + (log_odds - intercept) / slope
            adjusted = predictive - (0.090 + 0.103 * r) * math.sqrt(spread / (m + n - 1)) * log_odds
        out[row, 0] = _youden(improved, others, scores, m, n) if m * n else np.nan
        out[row, 1], out[row, 2] = predictive, adjusted
        out[row, 3], out[row, 4] = centre + of_improved / m, r


@kernel
def _youden(improved: Counts, others: Counts, scores: Floats, m: float, n: float) -> float:
    """Between the values that were drawn. Of equal maxima the last, which is the most sensitive."""
    gain, best, cutoff, previous = 0.0, -np.inf, np.nan, -1
    for k in range(scores.size):
        drawn = improved[k] + others[k] > 0
        if gain >= best and previous >= 0 and drawn:
            best, cutoff = gain, midpoint(scores[previous], scores[k])
        gain += improved[k] * n - others[k] * m
        previous = k if drawn else previous
    return cutoff


@kernel
def _refit(
    improved: Counts, others: Counts, scores: Floats, centre: float, a: float, b: float
) -> tuple[float, float]:
    """Newton's method from intercept a and slope b, for classes that are known to overlap."""
    step_a = step_b = decrement = 0.0
    for _ in range(0 if math.isnan(a) else MOST_STEPS):
        score_a = score_b = w = wu = wuu = 0.0
        for k in range(scores.size):
            u, size = scores[k] - centre, improved[k] + others[k]
            p = 1 / (1 + math.exp(-a - b * u))
            residual, weight = improved[k] - size * p, size * p * (1 - p)
            score_a, score_b = score_a + residual, score_b + residual * u
            w, wu, wuu = w + weight, wu + weight * u, wuu + weight * u * u
        if score_a * step_a + score_b * step_b < -decrement / 2:  # far past the maximum
            step_a, step_b, decrement = step_a / 2, step_b / 2, decrement / 2
            a, b = a - step_a, b - step_b
            continue
        step_b = (score_b - score_a * wu / w) / (wuu - wu * wu / w)
        step_a = (score_a - wu * step_b) / w
        a, b, decrement = a + step_a, b + step_b, score_a * step_a + score_b * step_b
        if decrement < SETTLED:
            return a, b
    return np.nan, np.nan
