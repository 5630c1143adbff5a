"""What a model learns from its training rows: a way to score anybody."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.kernels import Counts, Floats

NO_VARIANCE = 1e-11  # of a direction among standardised terms, against the largest


class Scaling(NamedTuple):
    centres: Floats
    spreads: Floats
    """Infinite for a constant term, which is then 0 for anybody."""

    @classmethod
    def of(cls, values: Floats) -> Self:
        spreads = np.where(np.ptp(values, axis=1) > 0, values.std(axis=1, ddof=1), np.inf)
        return cls(values.mean(axis=1), spreads)

    @classmethod
    def none(cls, n_terms: int) -> Self:
        return cls(np.zeros(n_terms), np.ones(n_terms))

    def apply(self, values: Floats) -> Floats:
        return (values - self.centres[:, None]) / self.spreads[:, None]


@dataclass(frozen=True)
class Linear:
    weights: Floats
    intercept: float = 0
    penalised: bool = False
    kept: NDArray[np.intp] | None = None
    """The terms that have `weights`, if not all do."""

    def __call__(self, values: Floats) -> Floats:
        """Without the intercept. Not by `@`, which may round equal subjects differently."""
        terms = values if self.kept is None else values[self.kept]
        return np.asarray(np.multiply(self.weights[:, None], terms, order="C").sum(axis=0))


@dataclass(frozen=True)
class Extremes:
    scaling: Scaling
    max_weight: float
    min_weight: float

    def __call__(self, values: Floats) -> Floats:
        scaled = self.scaling.apply(values)
        highest, lowest = scaled.max(axis=0), scaled.min(axis=0)
        return np.asarray(self.max_weight * highest + self.min_weight * lowest)


Score = Linear | Extremes


class Learner(Protocol):
    def refit(self, counts: Counts) -> list[Score | None]:
        """Row r counts each subject in training set r. None where no fit was found."""


def whitening(covariance: Floats) -> Floats:
    """Rows that make uncorrelated terms of variance 1; fewer rows where terms are collinear.

    A training set can lose all who differ in a rare marker, which then gets no weight.
    """
    variances, axes = np.linalg.eigh(covariance)
    real = variances > NO_VARIANCE * max(variances[-1], 1)
    return np.asarray((axes[:, real] / np.sqrt(variances[real])).T)
