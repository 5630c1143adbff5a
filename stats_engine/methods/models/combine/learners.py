"""The three models that need no likelihood."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.driver import VALUES_IN_CACHE
from stats_engine.core.kernels import Counts, Floats, kernel
from stats_engine.core.placements import covariance
from stats_engine.methods.models.combine.data import Subjects
from stats_engine.methods.models.combine.scores import Extremes, Linear, Scaling, Score, whitening

HUNDREDTHS = np.arange(-100, 101) / 100
MAX_WEIGHTS = np.concatenate([np.ones(201), HUNDREDTHS[-2::-1]])
MIN_WEIGHTS = np.concatenate([HUNDREDTHS, np.ones(200)])


@dataclass(frozen=True)
class OneByOne(ABC):
    subjects: Subjects

    @abstractmethod
    def fit(self, counts: Counts) -> Score:
        """`counts` says how often each subject is in the training set."""

    def refit(self, counts: Counts) -> list[Score | None]:
        return [self.fit(each) for each in counts]


@dataclass(frozen=True)
class SuLiu(OneByOne):
    """The linear score with the highest AUC, if the markers are normal in each class."""

    def fit(self, counts: Counts) -> Linear:
        values = self.subjects.values.repeat(counts, axis=1)
        scaling, n_cases = Scaling.of(values), counts[: self.subjects.n_cases].sum()
        cases, controls = map(np.ascontiguousarray, np.hsplit(scaling.apply(values), [n_cases]))
        axes = whitening(covariance(cases) + covariance(controls))
        return Linear(axes @ (cases.mean(axis=1) - controls.mean(axis=1)) @ axes / scaling.spreads)


@dataclass(frozen=True)
class MinMax(OneByOne):
    """The best of 401 mixtures of a subject's highest and lowest marker."""

    standardize: bool

    def fit(self, counts: Counts) -> Extremes:
        values = self.subjects.values.repeat(counts, axis=1)
        scaling = Scaling.of(values) if self.standardize else Scaling.none(len(values))
        scaled, n_cases = scaling.apply(values), int(counts[: self.subjects.n_cases].sum())
        highest, lowest = scaled.max(axis=0), scaled.min(axis=0)
        won, at_once = np.empty(MAX_WEIGHTS.size), max(VALUES_IN_CACHE // highest.size, 1)
        for start in range(0, won.size, at_once):
            tried = slice(start, start + at_once)
            scores = MAX_WEIGHTS[tried, None] * highest
            scores += MIN_WEIGHTS[tried, None] * lowest
            scores[:, :n_cases].sort()
            scores[:, n_cases:].sort()
            pairs_won(scores, n_cases, won[tried])
        best = won.argmax()
        return Extremes(scaling, float(MAX_WEIGHTS[best]), float(MIN_WEIGHTS[best]))


@dataclass(frozen=True)
class TopFeatures(OneByOne):
    """The sum of the best single markers, each turned its best way.

    It ranks subjects as their mean does, and keeps ties that dividing would round apart.
    """

    standardize: bool
    top: int
    control_order: NDArray[np.intp]
    """For each marker, the controls by rising value."""
    ends: NDArray[np.intp]
    """For each marker and case, the controls below it, and those not above it; as places in the
    flattened running totals of controls."""

    @classmethod
    def of(cls, subjects: Subjects, standardize: bool, top: int) -> Self:
        cases, controls = subjects.by_class
        order = controls.argsort(axis=1)
        ends = np.empty((2, *cases.shape), np.intp)
        for j, rising in enumerate(np.take_along_axis(controls, order, axis=1)):
            ends[:, j] = rising.searchsorted(cases[j]), rising.searchsorted(cases[j], "right")
            ends[:, j] += j * (subjects.n_controls + 1)
        return cls(subjects, standardize, top, order, ends)

    def fit(self, counts: Counts) -> Linear:
        leads = self._leads(counts)
        kept = np.argsort(-np.abs(leads), kind="stable")[: self.top]
        values = self.subjects.values[kept].repeat(counts, axis=1)
        scaling = Scaling.of(values) if self.standardize else Scaling.none(self.top)
        weights = np.where(leads[kept] < 0, -1, 1) / scaling.spreads
        return Linear(weights, -float((weights * scaling.centres).sum()), kept=kept)

    def _leads(self, counts: Counts) -> NDArray[np.int64]:
        """Each marker's pairs won minus its pairs lost."""
        m = self.subjects.n_cases
        of_cases, of_controls = counts[:m].astype(np.int64), counts[m:]
        running = np.zeros((len(self.control_order), of_controls.size + 1), np.int32)
        of_controls.take(self.control_order).cumsum(axis=1, out=running[:, 1:])
        twice_won = (running.take(self.ends[0]) + running.take(self.ends[1])) @ of_cases
        return np.asarray(twice_won - of_cases.sum() * of_controls.sum())


@kernel
def pairs_won(scores: Floats, n_cases: int, won: Floats) -> None:
    """Each row holds the cases and then the controls, both rising. A tie counts half."""
    n_total = scores.shape[1]
    for r in range(len(scores)):
        row, twice_won = scores[r], 0
        i, j = 0, n_cases
        while i < n_cases and j < n_total:  # arithmetic for branches, as in `ranking.tally`
            below = row[np.uint32(j)] < row[np.uint32(i)]
            twice_won += below * (n_cases - i)
            i, j = i + 1 - below, j + below
        i, j = 0, n_cases
        while i < n_cases and j < n_total:
            not_above = row[np.uint32(j)] <= row[np.uint32(i)]
            twice_won += not_above * (n_cases - i)
            i, j = i + 1 - not_above, j + not_above
        won[r] = twice_won / 2
