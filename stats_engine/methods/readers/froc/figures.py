"""The figures of merit. Each is an AUC, of lesions or cases against cases' false positives.

Chakraborty and Berbaum (2004); Chakraborty (2017).
"""

from typing import NamedTuple

import numpy as np

from stats_engine.core.kernels import Floats
from stats_engine.core.ranking import rank
from stats_engine.core.readers.jackknife import Jackknifed, jackknifed_area
from stats_engine.data.readings_roles import Codes
from stats_engine.methods.readers.froc.cells import Cell
from stats_engine.methods.readers.froc.schema import Measure
from stats_engine.methods.readers.froc.truth import Lesions


class Contest(NamedTuple):
    """Grades that should be high against grades that should be low, and the unit of each."""

    positives: Codes
    weights: Floats
    positive_units: Codes
    negatives: Codes
    negative_units: Codes


def jackknifed_figure(cell: Cell, truth: Lesions, measure: Measure) -> Jackknifed:
    by_case = measure == "highest_rating"
    contest = _case_contest(cell, truth) if by_case else lesion_contest(cell, truth, measure)
    ranking = rank(contest.positives.astype(np.float64), contest.negatives.astype(np.float64))
    figure = jackknifed_area(
        ranking, contest.positive_units, contest.negative_units, contest.weights
    )
    return figure._replace(value=min(figure.value, 1.0))  # weights add up to 1 only nearly


def lesion_contest(cell: Cell, truth: Lesions, measure: Measure) -> Contest:
    """Lesions against each case's highest false positive: the AFROC of this measure."""
    is_weighted = measure in ("wafroc", "wafroc1")
    rivals = slice(None) if measure == "wafroc1" else ~truth.has_lesion
    return Contest(
        cell.lesion_grades,
        truth.weights if is_weighted else np.ones(truth.n_lesions),
        truth.units[truth.cases],
        cell.false_grades[rivals],
        truth.units[rivals],
    )


def _case_contest(cell: Cell, truth: Lesions) -> Contest:
    highest, sick = cell.false_grades.copy(), truth.has_lesion
    np.maximum.at(highest, truth.cases, cell.lesion_grades)
    weights = np.ones(np.count_nonzero(sick))
    return Contest(highest[sick], weights, truth.units[sick], highest[~sick], truth.units[~sick])
