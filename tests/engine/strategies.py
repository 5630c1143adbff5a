"""Small samples with many ties, and the odd extreme value."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st

score = st.one_of(
    st.integers(-3, 3).map(float),
    st.floats(-2, 2),
    st.sampled_from([-0.0, 5e-324, 1.0000000000000002, 1.7e308, -1.7e308]),
)
scores = st.lists(score, min_size=2, max_size=25).map(np.array)
samples = st.tuples(scores, scores)
shares = st.integers(0, 20).map(lambda twentieths: Fraction(twentieths, 20))
keys = st.integers(0, 2**64 - 1).map(np.uint64)


@st.composite
def paired_samples(draw):
    """Two markers, each as (cases, controls), on the same subjects."""
    subjects = st.lists(st.tuples(score, score), min_size=2, max_size=20)
    cases, controls = (np.array(draw(subjects)).T.copy() for _ in range(2))
    return (cases[0], controls[0]), (cases[1], controls[1])
