"""The cutoffs of meaningful change in a replicate, against their definitions and scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from scipy import special
from sklearn.linear_model import LogisticRegression

from stats_engine.core.ranking import rank
from stats_engine.methods.trials.responder.cutoffs import Anchored, find_cutoffs


def by_definition(u, y):
    """The four cutoffs, and the correlation."""
    values = np.unique(u)
    middles = (values[1:] + values[:-1]) / 2
    gains = [(u[y] > c).sum() * (~y).sum() - (u[~y] > c).sum() * y.sum() for c in middles]
    fit = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-10).fit(u[:, None], y)
    log_odds, r = special.logit(y.mean()), np.corrcoef(u, y)[0, 1]
    predictive = (log_odds - fit.intercept_[0]) / fit.coef_[0, 0]
    adjusted = predictive - (0.09 + 0.103 * r) * u.std(ddof=1) * log_odds
    return np.array([middles[np.argmax(gains)], predictive, adjusted, u[y].mean(), r])


@pytest.mark.parametrize("n", [25, 200])
def test_a_replicate_is_the_analysis_of_the_rows_that_it_drew(n):
    random = np.random.default_rng(n)
    y = np.arange(n) % 3 == 0
    u = (random.normal(size=n) + y).round(1)
    anchored = Anchored.of(rank(u[y], u[~y]))
    scores, found = anchored.ranking.scores, np.empty((1, 5))
    for _ in range(10):
        counts = random.multinomial(n, anchored.counts / n).astype(np.int32)
        find_cutoffs(counts[None], scores, anchored.centre, anchored.start, found)
        drawn = np.tile(scores, 2).repeat(counts), np.repeat([True, False], scores.size)
        if drawn[0][(improved := drawn[1].repeat(counts))].mean() > drawn[0].mean():
            assert found[0] == approx(by_definition(drawn[0], improved), abs=2e-3)
