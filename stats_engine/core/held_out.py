"""Cross-validation of nested two-sided rules: each subject is judged by a fit made without it."""

import numpy as np

from stats_engine.core.curves import Curve
from stats_engine.core.draws import Key, shuffled, word
from stats_engine.core.driver import Resampling
from stats_engine.core.kernels import Counts, Floats, Positions, kernel
from stats_engine.core.peeling import NANOSECONDS_PER_VALUE, peeling_steps, reordered
from stats_engine.core.placements import share_of_others
from stats_engine.core.ranking import Ranking

NANOSECONDS_PER_SUBJECT = 40


def cross_validation(
    ranking: Ranking, blocks: tuple[Positions, Positions], folds: int
) -> Resampling:
    """A replicate is one repeat: the placements of the cases, and then of the controls.

    Folds go by a subject's place in `blocks`, so markers that list subjects alike share them.
    """
    fitting = 2 * NANOSECONDS_PER_VALUE * ranking.scores.size * folds
    return Resampling(
        held_out_placements,
        (ranking.scores, ranking.curve, *blocks, folds),
        n_values=ranking.n_total,
        nanoseconds=fitting + NANOSECONDS_PER_SUBJECT * ranking.n_total,
    )


@kernel
def held_out_placements(
    key: Key,
    first: int,
    out: Floats,
    scores: Floats,
    curve: Curve,
    case_blocks: Positions,
    control_blocks: Positions,
    folds: int,
) -> None:
    m, n = case_blocks.size, control_blocks.size
    for r in range(len(out)):
        stream = word(key, first + r)
        dealt_cases, dealt_controls = shuffled(word(stream, 0), m), shuffled(word(stream, 1), n)
        for fold in range(folds):
            cases = dealt_cases[fold * m // folds : (fold + 1) * m // folds]
            controls = dealt_controls[fold * n // folds : (fold + 1) * n // folds]
            of_cases, of_controls = _take(case_blocks, cases), _take(control_blocks, controls)
            held = Curve(_called(of_cases, scores.size), _called(of_controls, scores.size))
            steps = _steps_without(held, curve, scores)
            tested = reordered(held, steps)
            _put(share_of_others(tested.fp, _take(steps, of_cases), False), cases, out[r])
            _put(share_of_others(tested.tp, _take(steps, of_controls), True), controls, out[r][m:])


@kernel
def _steps_without(held: Curve, curve: Curve, scores: Floats) -> Positions:
    """Each block takes the step of the nearest value that is left; of two, the lower one's."""
    tp, fp = np.zeros(scores.size + 1, np.int32), np.zeros(scores.size + 1, np.int32)
    left = np.empty(scores.size)
    n_left = 0
    for k in range(scores.size):
        left[n_left] = scores[k]
        cases, controls = curve.tp[k + 1] - held.tp[k + 1], curve.fp[k + 1] - held.fp[k + 1]
        n_left += cases + controls > tp[n_left] + fp[n_left]
        tp[n_left], fp[n_left] = cases, controls
    fitted = peeling_steps(Curve(tp[: n_left + 1], fp[: n_left + 1]))
    steps = np.empty(scores.size, np.uint32)
    nearest = 0
    for k in range(scores.size):
        while nearest + 1 < n_left and scores[k] - left[nearest + 1] <= left[nearest] - scores[k]:
            nearest += 1
        steps[k] = fitted[nearest]
    return steps


@kernel
def _called(blocks: Positions, n_blocks: int) -> Counts:
    """One side of the curve of the subjects in these blocks."""
    called = np.zeros(n_blocks + 1, np.int32)
    for block in blocks:
        called[block + np.uint32(1)] += 1
    for k in range(n_blocks):
        called[k + 1] += called[k]
    return called


@kernel
def _take(values: Positions, places: Positions) -> Positions:
    """As `numpy.take`, which is slow to compile."""
    taken = np.empty(places.size, np.uint32)
    for i in range(places.size):
        taken[i] = values[places[i]]
    return taken


@kernel
def _put(values: Floats, places: Positions, out: Floats) -> None:
    for i in range(places.size):
        out[places[i]] = values[i]
