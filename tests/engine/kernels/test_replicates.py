"""Subjects' means and sums of squares, against exact arithmetic."""

import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stats_engine.methods.standards.measurement_error.replicates import pool


@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from([0.1, 0.7, -3.0, 1e3])), min_size=1))
def test_pooling_equals_each_subject_taken_alone(rows):
    whose, values = map(np.array, zip(*rows, strict=True))
    subjects = [values[whose == j].tolist() for j in np.unique(whose)]
    means, squares = np.empty((2, len(subjects)))
    pool(values, whose, np.zeros((6, 4)), means, squares)
    for own, mean, square in zip(subjects, means, squares, strict=True):
        assert mean == (own[0] if len(set(own)) == 1 else pytest.approx(statistics.mean(own)))
        assert square == pytest.approx(len(own) * statistics.pvariance(own), abs=0, rel=1e-9)
