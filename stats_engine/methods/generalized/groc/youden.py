"""The single best rule, as it is reported."""

import numpy as np

from stats_engine.core.points import rule_at
from stats_engine.core.ranking import Ranking
from stats_engine.core.tails import Cutoff, Rules, negative_run
from stats_engine.labels import label_text
from stats_engine.methods.generalized.groc.schema import Youden
from stats_engine.spec import Marker


def empirical_youden(ranking: Ranking, marker: Marker) -> Youden:
    """Martínez-Camblor and Pardo-Fernández (2019)."""
    start, stop = negative_run(ranking.curve)
    best = Rules(np.array([start]), np.array([ranking.scores.size - stop]))
    tp, fp = (side.item() for side in best.curve(ranking))
    accuracy = tp / ranking.n_cases, (ranking.n_controls - fp) / ranking.n_controls
    return ranked_youden(best, ranking, marker, accuracy)


def ranked_youden(
    best: Rules, ranking: Ranking, marker: Marker, accuracy: tuple[float, float]
) -> Youden:
    [lower], [upper] = best.cutoffs(ranking, marker)
    tails = [rule_at(ranked, end, n) for ranked, end, [n] in best.tails(ranking, marker) if n]
    return youden((lower, upper), tails, accuracy)


def youden(
    cutoffs: tuple[Cutoff, Cutoff], tails: list[str], accuracy: tuple[float, float]
) -> Youden:
    """`tails` are the rules in words; `accuracy` is the sensitivity and the specificity."""
    return Youden(
        index=sum(accuracy) - 1,
        sensitivity=accuracy[0],
        specificity=accuracy[1],
        lower_cutoff=cutoffs[0],
        upper_cutoff=cutoffs[1],
        rule=" or ".join(tails) or "nobody",
    )


def axis_position(cutoff: float | str, marker: Marker, *, upper: bool) -> float:
    """Grades stand at 0, 1, 2, ..., and a cutoff half-way from the last positive one inwards."""
    if not isinstance(cutoff, str):
        return cutoff
    grades = [label_text(level) for level in marker.levels or []]
    return grades.index(cutoff) + (-0.5 if upper else 0.5)
