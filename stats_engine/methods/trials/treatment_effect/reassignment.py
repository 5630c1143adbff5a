"""The studentized permutation test (Neubert and Brunner 2007)."""

import math

import numpy as np

from stats_engine.core.draws import Key, choose, hypergeometric, uniform, word
from stats_engine.core.driver import Resampling, Run
from stats_engine.core.kernels import Counts, Floats, kernel
from stats_engine.core.permutation import p_value
from stats_engine.core.ranking import Ranking
from stats_engine.effort import DRAWS_PER_BINOMIAL, Size
from stats_engine.methods.trials.treatment_effect.schema import (
    MOST_ENUMERATED,
    EffectOptions,
    reassignment_nanoseconds,
)


def log_assignments(m: int, n: int) -> float:
    return math.lgamma(m + n + 1) - math.lgamma(m + 1) - math.lgamma(n + 1)


def n_enumerated(m: int, n: int) -> int:
    """The ways to assign the arms, or 0 if they are too many to go through."""
    is_few = log_assignments(m, n) < math.log(MOST_ENUMERATED + 0.5)
    return math.comb(m + n, m) if is_few else 0


def permutation_p(ranking: Ranking, options: EffectOptions, run: Run) -> float:
    treated, ends = ranking.curve.tp, ranking.curve.tp + ranking.curve.fp
    observed, ways = studentized(treated, ends), n_enumerated(ranking.n_cases, ranking.n_controls)
    if ways:
        every = np.empty((ways, 1))
        reassigned(Key(0), 0, every, ends, ranking.n_cases, ways)
        # `p_value` counts the observed assignment itself.
        statistics = np.delete(every, np.argmax(every == observed))
    else:
        each = reassignment_nanoseconds(Size(ranking.n_total, ranking.scores.size))
        resampling = Resampling(reassigned, (ends, ranking.n_cases, 0), 1, each)
        statistics = run.replicate(resampling, options.replicates)[:, 0]
    return p_value(observed, statistics, options.alternative)


@kernel
def studentized(treated: Counts, ends: Counts) -> float:
    """Brunner and Munzel's T, from the treated, and everybody, above each block of ties.

    Placements are doubled, so that the sums are whole numbers and equal statistics stay equal.
    """
    m, n = float(treated[-1]), float(ends[-1] - treated[-1])
    lead = treated_squares = control_squares = 0.0
    for k in range(ends.size - 1):
        above, through = float(treated[k]), float(treated[k + 1])
        others_above, others_through = ends[k] - above, ends[k + 1] - through
        p, q = n - others_above - others_through, above + through - m
        lead += (through - above) * p
        treated_squares += (through - above) * p * p
        control_squares += (others_through - others_above) * q * q
    variance = (m * treated_squares - lead * lead) / (m - 1)
    variance += (n * control_squares - lead * lead) / (n - 1)
    return lead / math.sqrt(max(variance, 0.0)) if lead else 0.0


@kernel
def reassigned(key: Key, first: int, out: Floats, ends: Counts, m: int, ways: int) -> None:
    """T of random assignments; or of each in turn, if their number is given in `ways`."""
    total = np.int64(ends[-1])
    by_block = ways == 0 and ends.size * DRAWS_PER_BINOMIAL < total
    treated, before = np.zeros(ends.size, np.int32), np.zeros(total + 1, np.int32)
    for r in range(len(out)):
        stream = word(key, first + r)
        if by_block:
            for k in range(ends.size - 1):
                size, left = ends[k + 1] - ends[k], m - treated[k]
                drawn = hypergeometric(uniform(stream, k), size, left, total - ends[k])
                treated[k + 1] = treated[k] + drawn
        else:
            if ways:
                _assignment(first + r, ways, m, before)
            else:
                choose(stream, m, before)
            for k in range(ends.size):
                treated[k] = before[np.uint32(ends[k])]
        out[r, 0] = studentized(treated, ends)


@kernel
def _assignment(index: int, ways: int, m: int, before: Counts) -> None:
    """The `index`-th way to choose m patients, as the count of those chosen before each place."""
    total = before.size - 1
    for i in range(total):
        with_this = ways * (m - before[i]) // (total - i)
        if index < with_this:
            before[i + 1], ways = before[i] + 1, with_this
        else:
            before[i + 1], ways, index = before[i], ways - with_this, index - with_this
