"""Natural cubic splines: cubic between their knots, and straight beyond the outer ones."""

import numpy as np

from stats_engine.core.kernels import Floats, kernel

# The customary places of 3, 4 or 5 knots, in thousandths of the subjects.
KNOT_QUANTILES = {3: (100, 500, 900), 4: (50, 350, 650, 950), 5: (50, 275, 500, 725, 950)}


@kernel
def natural_spline(values: Floats, knots: Floats) -> Floats:
    """A basis with a row for each of the strictly rising knots; the first row is the intercept.

    These are truncated powers, on a scale where the knots run from 0 to 1. Past the last knot
    their cubes and squares cancel, so they are left out rather than rounded.
    """
    n_knots, span = knots.size, knots[-1] - knots[0]
    basis, powers = np.empty((n_knots, values.size)), np.empty(n_knots - 1)
    for i in range(values.size):
        x = (values[i] - knots[0]) / span
        for j in range(n_knots - 1):
            knot = (knots[j] - knots[0]) / span
            past = max(min(x, 1.0) - knot, 0.0)
            powers[j] = past * past * past / (1 - knot) + 3 * (1 - knot) * max(x - 1, 0.0)
        basis[0, i], basis[1, i] = 1.0, x
        for j in range(n_knots - 2):
            basis[j + 2, i] = powers[j] - powers[-1]
    return basis
