"""One reader's marks in one modality, sorted once. All else is a pass over their tie blocks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from stats_engine.core.ranking import Ranking, rank
from stats_engine.data.readings_roles import Codes
from stats_engine.methods.readers.froc.data import Marks
from stats_engine.methods.readers.froc.truth import Lesions


@dataclass(frozen=True)
class Cell:
    """A grade is a rating's place among the cell's distinct ones, from 1 up. Unmarked is 0."""

    ranking: Ranking
    """Of the lesions that were marked against the false positives, so its curve is the FROC."""
    hits: Codes
    """The lesions that were marked, by falling rating."""
    false_marks: Codes
    """The case of each false positive, by falling rating."""
    lesion_grades: Codes
    false_grades: Codes
    """Of each case, that of its highest false positive."""

    @classmethod
    def of(cls, marks: Marks, truth: Lesions) -> Self:
        """Of several marks on a lesion, the highest counts."""
        cases, lesions, scores = marks
        is_false = lesions < 0
        highest = np.full(truth.n_lesions, -np.inf)
        np.maximum.at(highest, lesions[~is_false], scores[~is_false])
        marked = np.flatnonzero(highest > -np.inf)
        ranking = rank(highest[marked], scores[is_false])
        hits, false_marks = (
            marked[ranking.orders[0][::-1]],
            cases[is_false][ranking.orders[1][::-1]],
        )
        falling = np.arange(ranking.scores.size, 0, -1)
        lesion_grades, false_grades = (np.zeros(n, np.intp) for n in (highest.size, truth.n_total))
        lesion_grades[hits] = falling.repeat(np.diff(ranking.curve.tp))
        np.maximum.at(false_grades, false_marks, falling.repeat(np.diff(ranking.curve.fp)))
        return cls(ranking, hits, false_marks, lesion_grades, false_grades)
