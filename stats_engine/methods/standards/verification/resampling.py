"""The bootstrap of `verification`: all rows are drawn together, and the models fitted again."""

from typing import NamedTuple

import numpy as np

from stats_engine.core.draws import Key
from stats_engine.core.driver import VALUES_IN_CACHE, Resampling
from stats_engine.core.kernels import Counts, Floats, Positions, kernel
from stats_engine.core.regression.counts import draw_counts, stratum_of
from stats_engine.core.strata import Stratum
from stats_engine.methods.standards.verification.weights import Correction


class Sums(NamedTuple):
    """The weights that every measure is a ratio of, in the sample or in each replicate."""

    pairs_won: Floats
    cases: Floats
    controls: Floats
    tp: Floats
    fp: Floats

    def measures(self) -> dict[str, Floats]:
        """NaN where nobody has the result that a predictive value is of."""
        cases, controls, tp, fp = self[1:]
        tn, fn = controls - fp, cases - tp
        ratios = {
            "auc": (self.pairs_won, cases * controls),
            "prevalence": (cases, cases + controls),
            "sensitivity": (tp, cases),
            "specificity": (tn, controls),
            "ppv": (tp, tp + fp),
            "npv": (tn, tn + fn),
        }
        defined = (cases > 0) & (controls > 0)
        return {
            name: part / np.where(defined & (whole > 0), whole, np.nan)
            for name, (part, whole) in ratios.items()
        }


def resampling(
    correction: Correction, block_ends: Positions, n_positive_blocks: int, nanoseconds: float
) -> Resampling:
    """Each replicate gives its `Sums`. `block_ends` counts the patterns down to each score."""
    arguments = (correction, stratum_of(correction.patterns.sizes), block_ends, n_positive_blocks)
    return Resampling(_replicate, arguments, len(Sums._fields), nanoseconds)


def _replicate(
    key: Key,
    first: int,
    out: Floats,
    correction: Correction,
    stratum: Stratum,
    block_ends: Positions,
    n_positive_blocks: int,
) -> None:
    n_patterns = correction.patterns.sizes.size
    at_once = max(VALUES_IN_CACHE // n_patterns, 1)
    for start in range(0, len(out), at_once):
        sums = out[start : start + at_once]
        counts = np.empty((len(sums), n_patterns), np.int32)
        draw_counts(key, first + start, counts, stratum)
        weights, found = correction.in_replicates(counts)
        as_case, in_all = (np.ascontiguousarray(np.atleast_2d(each)) for each in weights)
        sum_weights(counts, as_case, in_all, block_ends, n_positive_blocks, sums)
        sums[~found] = np.nan


@kernel
def sum_weights(
    counts: Counts,
    as_case: Floats,
    in_all: Floats,
    block_ends: Positions,
    n_positive_blocks: int,
    sums: Floats,
) -> None:
    """`weighted_curve` for many replicates, without the curve. One row of weights serves all."""
    for r in range(len(counts)):
        drawn, case_weights, weights = counts[r], as_case[r % len(as_case)], in_all[r % len(in_all)]
        pairs_won = cases = controls = tp = fp = 0.0
        start = np.uint32(0)
        for block in range(block_ends.size):
            tied_cases = tied_controls = 0.0
            for i in range(start, block_ends[block]):
                tied_cases += drawn[i] * case_weights[i]
                tied_controls += drawn[i] * (weights[i] - case_weights[i])
            pairs_won += tied_controls * (cases + tied_cases / 2)
            cases, controls, start = cases + tied_cases, controls + tied_controls, block_ends[block]
            if block + 1 == n_positive_blocks:
                tp, fp = cases, controls
        sums[r, 0], sums[r, 1], sums[r, 2] = pairs_won, cases, controls
        sums[r, 3], sums[r, 4] = tp, fp
