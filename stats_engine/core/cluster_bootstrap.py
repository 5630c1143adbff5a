"""The bootstrap of whole clusters, without strata. A draw that lacks a class is made again.

A replicate is a count for each cluster, by which its rows are weighted along each ranking.
"""

from collections.abc import Sequence

import numpy as np

from stats_engine.core import lanes
from stats_engine.core.draws import N_WORDS, Key, word
from stats_engine.core.driver import Resampling
from stats_engine.core.kernels import Counts, Floats, Positions, kernel
from stats_engine.core.lanes import LANES, Side
from stats_engine.core.measures import AUC, Measure, read_all
from stats_engine.core.strata import Stratum, count_draws, single_subjects
from stats_engine.data.clusters import Clusters


def cluster_resampling(
    paired: Sequence[Clusters], cases: Stratum, controls: Stratum, measures: list[Measure]
) -> Resampling:
    """`paired` has the clusters of each marker's ranking."""
    sides = (
        Side(np.array([each.cases for each in paired]), cases.observed),
        Side(np.array([each.controls for each in paired]), controls.observed),
    )
    n_clusters, n_rows = paired[0].occupied.size, cases.n_subjects + controls.n_subjects
    if measures == [AUC] and n_rows <= lanes.MOST_SUBJECTS:
        nanoseconds = n_rows * (0.2 + 0.15 * len(paired))
        return Resampling(cluster_aucs, (*sides, n_clusters), len(paired), nanoseconds, LANES)
    reading = sum(measure.nanoseconds(cases.observed.shape[1]) for measure in measures)
    return Resampling(
        cluster_measures,
        (*sides, single_subjects(n_clusters), np.array(measures)),
        n_values=len(paired) * len(measures),
        nanoseconds=n_clusters + len(paired) * (n_rows + reading),
    )


@kernel
def cluster_aucs(
    key: Key, first: int, out: Floats, cases: Side, controls: Side, n_clusters: int
) -> None:
    counts = np.empty((n_clusters, LANES), np.uint8)
    for start in range(first - first % LANES, first + len(out), LANES):
        low, high = max(start, first), min(start + LANES, first + len(out))
        done, n_left, attempt = np.zeros(LANES, np.uint8), high - low, 0
        while n_left:
            lanes.draw_counts(word(word(key, start), attempt), counts)
            m, n = lanes.n_drawn(cases, counts), lanes.n_drawn(controls, counts)
            for marker in range(len(cases.order)):
                lost = lanes.twice_pairs_lost(cases, controls, marker, counts, counts)
                for lane in range(low - start, high - start):
                    if not done[lane]:
                        twice_all = 2.0 * m[lane] * n[lane]
                        out[start + lane - first, marker] = (twice_all - lost[lane]) / twice_all
            for lane in range(low - start, high - start):
                if m[lane] and n[lane] and not done[lane]:
                    done[lane], n_left = 1, n_left - 1
            attempt += 1


@kernel
def cluster_measures(
    key: Key, first: int, out: Floats, cases: Side, controls: Side, units: Stratum, measures: Floats
) -> None:
    tp, fp = np.empty(cases.ends.shape, np.int32), np.empty(cases.ends.shape, np.int32)
    counts, words = np.empty(units.observed.shape, np.int32), np.empty(N_WORDS, np.uint64)
    running = np.zeros(1 + max(cases.order.shape[1], controls.order.shape[1]), np.int32)
    for r in range(len(out)):
        attempt = 0
        while not (attempt and tp[0, -1] and fp[0, -1]):
            count_draws(word(word(key, first + r), attempt), units, counts, words)
            for marker in range(len(tp)):
                _weigh(counts[0][1:], cases.order[marker], cases.ends[marker], running, tp[marker])
                _weigh(
                    counts[0][1:],
                    controls.order[marker],
                    controls.ends[marker],
                    running,
                    fp[marker],
                )
            attempt += 1
        read_all(tp, fp, cases.ends, controls.ends, measures, out[r])


@kernel
def _weigh(counts: Counts, order: Positions, ends: Counts, running: Counts, called: Counts) -> None:
    """One side of a replicate's curve: the weight of the rows up to each end."""
    total = 0
    for row in range(order.size):
        running[row + 1] = total = total + counts[order[row]]
    for k in range(ends.size):
        called[k] = running[np.uint32(ends[k])]
