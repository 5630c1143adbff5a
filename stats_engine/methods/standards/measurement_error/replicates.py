"""One class's measurements, pooled subject by subject."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats, kernel
from stats_engine.core.sorting import sort
from stats_engine.data.columns import read_clusters

Subjects = NDArray[np.intp]

COUNT, TOTAL, SQUARES, COMMON_VALUE = range(4)


@dataclass(frozen=True)
class Side:
    """The cases, or the controls."""

    means: Floats
    """Of each subject, in rising order."""
    error_share: float
    """Of one measurement's error variance, what is left in a subject's mean, on average."""
    squares: float
    """Of the measurements' distances from their subjects' means."""
    variance: float
    """Of the means."""

    @classmethod
    def of(cls, values: Floats, whose: Subjects | None) -> Self:
        """Sums run in rising order, so that the order of the rows cannot make or break a tie."""
        if whose is None:
            means = np.sort(values)
            return cls(means, 1, 0, _variance(means))
        with_count = np.bincount(np.bincount(whose))[1:]
        if with_count.size > 2:  # two numbers have one sum in either order
            values, order = sort(values)
            whose = whose[order]
        means, squares = pooled = np.empty((2, with_count.sum()))
        pool(values, whose, np.zeros((whose.max() + 1, 4)), means, squares)
        pooled.sort()
        error_share = (with_count / np.arange(1, with_count.size + 1)).sum() / means.size
        return cls(means, float(error_share), float(squares.sum()), _variance(means))


def number_subjects(column: pd.Series) -> Subjects:
    """-1 for a row with none. Serial numbers serve as they are, which spares hashing them."""
    cells = column.values
    if isinstance(cells, np.ndarray) and cells.dtype == np.intp and cells.size:
        least = int(cells.min())
        if int(cells.max()) - least < cells.size:
            return np.asarray(cells - least)
    return read_clusters(column)


@kernel
def pool(values: Floats, whose: Subjects, sums: Floats, means: Floats, squares: Floats) -> None:
    """Fill in the mean of each subject who has a value, and the sum of squares about it.

    `sums` is room to work in: a row of zeros for each subject. Equal values keep their own
    value as their mean, which rounding could miss.
    """
    for i in range(values.size):
        value, j = values[i], whose[i]
        n = sums[j, COUNT]
        if n == 0:
            sums[j, COMMON_VALUE] = value
        elif value != sums[j, COMMON_VALUE]:
            sums[j, COMMON_VALUE] = np.nan
            step = value - sums[j, TOTAL] / n
            sums[j, SQUARES] += step * step * n / (n + 1)  # Welford's update
        sums[j, COUNT] = n + 1
        sums[j, TOTAL] += value
    k = 0
    for j in range(sums.shape[0]):
        if sums[j, COUNT]:
            common = sums[j, COMMON_VALUE]
            means[k] = sums[j, TOTAL] / sums[j, COUNT] if np.isnan(common) else common
            squares[k] = sums[j, SQUARES]
            k += 1


def _variance(rising: Floats) -> float:
    """Exactly 0 where all are equal, whatever rounding would make of their mean."""
    return float(rising.var(ddof=1)) if rising[0] < rising[-1] else 0.0
