"""The shortcuts of reader studies, against their definitions."""

import numpy as np
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

from stats_engine.core.ranking import rank
from stats_engine.core.readers.jackknife import jackknifed_area
from stats_engine.core.readers.unbiased import Standing, shared_sums
from stats_engine.data.readings import Cell, Side
from tests.engine.reader_twins import psi

SCORES, UNITS = st.integers(0, 5), st.integers(0, 6)
WEIGHED = st.lists(st.tuples(SCORES, UNITS, st.integers(1, 4)), min_size=2, max_size=12)
RATED = st.dictionaries(UNITS, SCORES, min_size=2)


@given(cases=WEIGHED, controls=WEIGHED)
def test_an_area_without_a_unit_is_the_area_of_the_other_units(cases, controls):
    (x, of_cases, weights), (y, of_controls, _) = np.array(cases).T, np.array(controls).T
    assume(np.ptp(of_cases) and np.ptp(of_controls))

    def without(unit):
        kept = of_cases != unit
        return np.average(psi(x[kept], y[of_controls != unit]).mean(axis=1), weights=weights[kept])

    found = jackknifed_area(rank(1.0 * x, 1.0 * y), of_cases, of_controls, 1.0 * weights)
    assert found.value == approx(without(None))
    assert found.units.tolist() == sorted({*of_cases, *of_controls})
    assert found.value + found.changes == approx(list(map(without, found.units)), abs=1e-12)


@given(first=st.tuples(RATED, RATED), second=st.tuples(RATED, RATED))
def test_shared_sums_run_over_the_pairs_of_pairs_that_share_anybody(first, second):
    def standing(sides):
        cases, controls = (Side(np.array([*s.values()], float), np.array([*s])) for s in sides)
        return Standing.of(Cell("", cases, controls), rank(cases.scores, controls.scores))

    def pairs(sides):
        return [(i, j, psi(x, y)) for i, x in sides[0].items() for j, y in sides[1].items()]

    def places(mine, theirs):
        return np.array([[*theirs].index(each) if each in theirs else -1 for each in mine])

    a, b = standing(first), standing(second)
    total = sum(p * q for i, j, p in pairs(first) for k, h, q in pairs(second) if i == k or j == h)
    shared = [len(mine.keys() & theirs) for mine, theirs in zip(first, second, strict=True)]
    found = shared_sums(a, b, places(a.cases, b.cases), places(a.controls, b.controls))
    assert found == (*shared, 4 * total)
