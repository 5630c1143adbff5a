"""Brunner and Munzel's T over assignments to two arms, against scipy."""

from itertools import combinations

import numpy as np
from pytest import approx
from scipy import stats

from stats_engine.core.draws import Key
from stats_engine.methods.trials.treatment_effect.reassignment import reassigned, studentized

OUTCOMES = np.array([5, 5, 4, 3, 3, 3, 3, 1])
ENDS = np.array([0, 2, 3, 7, 8], np.int32)


def scipys(treated):
    return -stats.brunnermunzel(OUTCOMES[list(treated)], np.delete(OUTCOMES, treated)).statistic


def test_studentized():
    assert studentized(np.array([0, 1, 2, 4, 4], np.int32), ENDS) == approx(scipys([0, 2, 3, 4]))


def test_reassigned_gives_each_assignment_in_turn_or_draws_among_them():
    every, drawn = np.empty((70, 1)), np.empty((50, 1))
    reassigned(Key(0), 0, every, ENDS, 4, 70)
    reassigned(Key(0), 0, drawn, ENDS, 4, 0)
    assert sorted(every.ravel()) == approx(sorted(map(scipys, combinations(range(8), 4))))
    assert len(set(drawn.ravel())) > 5
    assert set(drawn.ravel()) <= set(every.ravel())
