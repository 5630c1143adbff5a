"""DeLong's placements, and the variances and covariances of AUCs that follow from them.

A case's placement V is the share of controls that it outranks; a control's placement W is the
share of cases that outrank it. A tie counts half, and both average to the AUC.
DeLong, DeLong and Clarke-Pearson (1988).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from stats_engine.core.curves import Curve
from stats_engine.core.kernels import Counts, Floats, Positions, kernel
from stats_engine.core.ranking import Ranking


class Placements(NamedTuple):
    cases: Floats
    controls: Floats


def placements(ranking: Ranking) -> Placements:
    return placements_along(ranking.curve, *ranking.blocks())


def placements_along(curve: Curve, case_blocks: Positions, control_blocks: Positions) -> Placements:
    return Placements(
        share_of_others(curve.fp, case_blocks, False),
        share_of_others(curve.tp, control_blocks, True),
    )


def delong_covariance(paired: Sequence[Placements], *, plug_in: bool = False) -> Floats:
    """The covariance matrix of the AUCs of markers on the same subjects.

    `plug_in` divides the placements' squares by their number, rather than by one less.
    """
    cases, controls = (np.array(side) for side in zip(*paired, strict=True))
    m, n = paired[0].cases.size, paired[0].controls.size
    if plug_in:
        return covariance(cases) * ((m - 1) / m**2) + covariance(controls) * ((n - 1) / n**2)
    return covariance(cases) / m + covariance(controls) / n


@kernel
def share_of_others(others: Counts, blocks: Positions, above: bool) -> Floats:
    """For each subject, the share of the other class that lies above it, or below it."""
    twice_all = 2 * others[-1]
    shares = np.empty(blocks.size)
    for i in range(blocks.size):
        twice_above = others[blocks[i]] + others[blocks[i] + np.uint32(1)]
        shares[i] = (twice_above if above else twice_all - twice_above) / twice_all
    return shares


@kernel
def variance_parts(curve: Curve, auc: float) -> tuple[float, float, float]:
    """The AUC's variance from the cases, that from the controls, and BCa's acceleration."""
    tp, fp = curve
    m, n = float(tp[-1]), float(fp[-1])
    per_case, per_control = 0.5 / m, 0.5 / n
    case_squares = control_squares = case_cubes = control_cubes = 0.0
    for k in range(tp.size - 1):
        v = 1 - (fp[k] + fp[k + 1]) * per_control - auc
        w = (tp[k] + tp[k + 1]) * per_case - auc
        v_squares, w_squares = (tp[k + 1] - tp[k]) * v * v, (fp[k + 1] - fp[k]) * w * w
        case_squares += v_squares
        control_squares += w_squares
        case_cubes += v_squares * v
        control_cubes += w_squares * w
    spread = case_squares / (m * m) + control_squares / (n * n)
    skew = case_cubes / (m * m * m) + control_cubes / (n * n * n)
    acceleration = skew / (6 * spread * np.sqrt(spread)) if spread > 0 else 0.0
    return case_squares / (m * (m - 1)), control_squares / (n * (n - 1)), acceleration


@kernel
def covariance(rows: Floats) -> Floats:
    """As `numpy.cov`, whose last digits would depend on the processor and on BLAS's threads."""
    n_rows, n = rows.shape
    means = np.empty(n_rows)
    result = np.empty((n_rows, n_rows))
    for a in range(n_rows):
        # Measured from the first value, so that a constant row has a variance of exactly 0.
        total = 0.0
        for i in range(n):
            total += rows[a, i] - rows[a, 0]
        means[a] = rows[a, 0] + total / n
        for b in range(a + 1):
            total = 0.0
            for i in range(n):
                total += (rows[a, i] - means[a]) * (rows[b, i] - means[b])
            result[a, b] = result[b, a] = total / (n - 1)
    return result
