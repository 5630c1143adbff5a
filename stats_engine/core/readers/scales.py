"""Signs that a rating scale was misread, by a reader or in the spec."""

import math
from statistics import median

import numpy as np

from stats_engine.core.driver import Run
from stats_engine.core.ranking import Ranking
from stats_engine.core.readers.cautions import first_few
from stats_engine.core.readers.ratings import Ratings
from stats_engine.core.splits import Split
from stats_engine.errors import quoted

STANDARD_ERRORS_OF_CHANCE = 2


def warn_of_direction(data: Ratings, rankings: list[Ranking], run: Run) -> None:
    if not rankings:
        return
    if median(ranking.auc for ranking in rankings) < 0.5:
        run.warn(
            "below_chance",
            f"Half or more of the readers' AUCs are below 0.5. If {quoted(data.marker.name)} runs "
            'the other way, change its "direction"; check the reference\'s "positive" too.',
        )
    elif backwards := [
        f"{cell.title} (AUC {ranking.auc:.2f})"
        for cell, ranking in zip(data.cells, rankings, strict=True)
        if _is_worse_than_guessing(ranking)
    ]:
        run.warn(
            "reversed_scale",
            f"The scale seems to have been reversed by {first_few(backwards)}: that is worse than "
            "guessing would explain, and unlike the rest. The ratings were used as they are. If "
            "the scale was misread, correct them in the data.",
        )


def warn_of_cutoff(data: Ratings, split: Split, run: Run) -> None:
    """Only of cells with both classes: in one alone, a reader may well be right every time."""
    if one_sided := [
        cell.title
        for cell in data.cells
        if cell.cases.scores.size and cell.controls.scores.size
        if np.unique(split.calls(np.append(cell.cases.scores, cell.controls.scores))).size == 1
    ]:
        run.warn(
            "cutoff_divides_nothing",
            f'All ratings lie on one side of the "cutoff" for {first_few(one_sided)}. One cutoff '
            "serves every reader, an algorithm too, so they must share a scale.",
        )


def _is_worse_than_guessing(ranking: Ranking) -> bool:
    m, n = ranking.n_cases, ranking.n_controls
    return ranking.auc < 0.5 - STANDARD_ERRORS_OF_CHANCE * math.sqrt((m + n + 1) / (12 * m * n))
