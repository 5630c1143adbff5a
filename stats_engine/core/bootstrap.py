"""The stratified bootstrap: cases and controls are drawn apart, whole subjects at a time.

Each draw is counted at the point where its subject joins each marker's curve. Running totals of
those counts are the replicate's curves, so nothing is sorted again.
"""

from collections.abc import Sequence

import numpy as np

from stats_engine.core import lanes
from stats_engine.core.cluster_bootstrap import cluster_resampling
from stats_engine.core.draws import N_WORDS, Key, Words, word
from stats_engine.core.driver import Resampling, Run
from stats_engine.core.kernels import Counts, Floats, kernel
from stats_engine.core.measures import AUC, Kind, Measure, read_all
from stats_engine.core.ranking import Ranking
from stats_engine.core.strata import Stratum, count_draws, strata
from stats_engine.effort import Size


def bootstrap(
    paired: Sequence[Ranking],
    measures: Sequence[Measure],
    replicates: int,
    run: Run,
    stream: int = 0,
) -> list[dict[Measure, Floats]]:
    """For each marker, the replicates of each measure. Markers share their draws.

    The AUC is resampled by itself, so asking for other measures does not move its interval.
    Rankings that have clusters are resampled by cluster.
    """
    others = [measure for measure in dict.fromkeys(measures) if measure != AUC]
    batches = [batch for batch in ([AUC] if AUC in measures else [], others) if batch]
    drawn: list[dict[Measure, Floats]] = [{} for _ in paired]
    for batch in run.track(batches):
        values = run.replicate(_resampling(paired, batch), replicates, stream).T
        for of_marker, rows in zip(drawn, values.reshape(len(paired), len(batch), -1), strict=True):
            of_marker.update(zip(batch, rows, strict=True))
    return drawn


def bootstrap_nanoseconds(measures: Sequence[Measure], size: Size, n_paired: int = 1) -> float:
    """For one marker in one replicate."""
    others = [measure for measure in measures if measure != AUC]
    drawing = 100 + 0.5 * size.draws(n_paired)
    of_others = drawing + sum(measure.nanoseconds(size.distinct) for measure in others)
    return drawing * (AUC in measures) + of_others * bool(others)


def bootstrap_bytes(measures: Sequence[Measure], size: Size, n_paired: int = 1) -> int:
    """For each row, in each thread."""
    in_lanes = AUC in measures and size.rows <= lanes.MOST_SUBJECTS
    return 8 * n_paired * bool(measures) + lanes.LANES * in_lanes


def _resampling(paired: Sequence[Ranking], measures: list[Measure]) -> Resampling:
    # Precision changes along a vertical step; every other measure sees the curve's shape alone.
    shape_alone = all(measure.kind != Kind.AVERAGE_PRECISION for measure in measures)
    cases, controls = strata(paired, corners_only=shape_alone)
    if clusters := [ranking.clusters for ranking in paired if ranking.clusters]:
        return cluster_resampling(clusters, cases, controls, measures)
    singly = cases.sizes.size + controls.sizes.size == paired[0].n_total
    if measures == [AUC] and singly and paired[0].n_total <= lanes.MOST_SUBJECTS:
        return lanes.auc_resampling([cases, controls])
    reading = sum(measure.nanoseconds(cases.observed.shape[1]) for measure in measures)
    return Resampling(
        bootstrap_measures,
        (cases, controls, np.array(measures)),
        n_values=len(paired) * len(measures),
        nanoseconds=len(paired) * (0.8 * (cases.cost + controls.cost) + reading),
    )


@kernel
def bootstrap_measures(
    key: Key, first: int, out: Floats, cases: Stratum, controls: Stratum, measures: Floats
) -> None:
    tp, fp = np.empty(cases.observed.shape, np.int32), np.empty(cases.observed.shape, np.int32)
    words = np.empty(N_WORDS, np.uint64)
    for r in range(len(out)):
        resample_curves(word(key, first + r), cases, controls, tp, fp, words)
        read_all(tp, fp, cases.observed, controls.observed, measures, out[r])


@kernel
def resample_curves(
    key: Key, cases: Stratum, controls: Stratum, tp: Counts, fp: Counts, words: Words
) -> None:
    """Fill a row of `tp` and of `fp` with each marker's curve in one replicate."""
    count_draws(word(key, 0), cases, tp, words)
    count_draws(word(key, 1), controls, fp, words)
    for marker in range(len(tp)):
        _accumulate(tp[marker], fp[marker])


@kernel
def _accumulate(tp: Counts, fp: Counts) -> None:
    cases = controls = 0
    for k in range(tp.size):
        tp[k] = cases = cases + tp[k]
        fp[k] = controls = controls + fp[k]
