"""The single best rule, as it is reported."""

from collections.abc import Callable
from functools import partial

import numpy as np

from stats_engine.core.points import cutoff_text, rule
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
    [lower], [upper] = best.cutoffs(ranking, marker)
    accuracy = tp / ranking.n_cases, (ranking.n_controls - fp) / ranking.n_controls
    return youden(marker, (lower, upper), accuracy, partial(cutoff_text, values=ranking.scores))


def youden(
    marker: Marker,
    cutoffs: tuple[Cutoff, Cutoff],
    accuracy: tuple[float, float],
    as_text: Callable[[float], str],
) -> Youden:
    """`accuracy` is the sensitivity and the specificity."""
    tails = [
        rule(
            marker.model_copy(update={"direction": direction}),
            cutoff if isinstance(cutoff, str) else as_text(cutoff),
        )
        for direction, cutoff in zip(("lower", "higher"), cutoffs, strict=True)
        if cutoff is not None
    ]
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
