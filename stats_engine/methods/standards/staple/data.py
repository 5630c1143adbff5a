"""Raters' calls, gathered into the distinct patterns in which they occur."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.data.base import Data
from stats_engine.data.calls import YES_NO_FORMS, is_yes_no, positive_score, with_obvious_levels
from stats_engine.data.cautions import MANY_EXCLUDED, many_excluded
from stats_engine.data.columns import read_scores
from stats_engine.data.samples import BinaryData
from stats_engine.effort import Size
from stats_engine.errors import InputError, listed, quoted
from stats_engine.methods.standards.staple.schema import StapleOptions
from stats_engine.options import Options
from stats_engine.results import Caution
from stats_engine.spec import Marker, Spec

FEWEST_RATERS, MOST_RATERS = 3, 100
MOST_ROWS = 5_000_000  # their result is 100 MB of JSON, which every view of it must read
NEGATIVE, POSITIVE, NO_CALL = 0, 1, 2
RATERS_PER_KEY = 10  # their 3 ** 10 patterns fit into two bytes

Calls = NDArray[np.uint8]


@dataclass(frozen=True)
class StapleData(Data):
    fewest_samples = FEWEST_RATERS

    names: list[str]
    calls: Calls
    """By pattern and rater, in an order that the table's cannot change."""
    counts: NDArray[np.float64]
    """The items with each pattern."""
    pattern_of_row: NDArray[np.intp]
    """One past the last pattern, for a row with no call."""

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: StapleOptions) -> Self:
        _refuse_design(spec, len(frame))
        by_rater = [_read_calls(frame, BinaryData.as_read(marker)) for marker in spec.markers]
        pattern_of_row, counts = _number_patterns(by_rater)
        a_row = np.empty(counts.size, np.intp)
        a_row[pattern_of_row] = np.arange(len(frame))
        calls = np.column_stack([column[a_row] for column in by_rater])
        if (calls[-1] == NO_CALL).all():
            calls, counts = calls[:-1], counts[:-1]
        names = [marker.name for marker in spec.markers]
        data = cls(names, calls, counts.astype(np.float64), pattern_of_row)
        _refuse_unidentified(data, options)
        return data

    @property
    def n_rows(self) -> int:
        return self.pattern_of_row.size

    @property
    def n_items(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def votes(self) -> NDArray[np.float64]:
        """Each rater's negative and positive calls."""
        return np.array([np.bincount(each, self.counts, 3)[:NO_CALL] for each in self.calls.T])

    @property
    def is_complete(self) -> bool:
        return bool(self.calls.max() < NO_CALL)

    @property
    def sizes(self) -> list[int]:
        return [self.n_rows] * len(self.names)

    def measure(self) -> list[Size]:
        return [Size(rows, self.counts.size, n_samples=len(self.names)) for rows in self.sizes]

    def cautions(self, options: Options) -> list[Caution]:
        n_excluded = self.n_rows - self.n_items
        if n_excluded > MANY_EXCLUDED * self.n_rows:
            return [many_excluded(n_excluded, self.n_rows, "for want of any call")]
        return []


def _refuse_design(spec: Spec, n_rows: int) -> None:
    if spec.reference:
        raise InputError(
            f'Method {quoted(spec.method)} estimates the truth, so leave out "reference". An '
            'imperfect one can be one more of the "markers"; with a perfect one, use "accuracy".'
        )
    if len(spec.markers) < FEWEST_RATERS:
        raise InputError(
            f'Give at least {FEWEST_RATERS} raters as "markers", not {len(spec.markers)}. With '
            "fewer, many different accuracies explain the calls equally well."
        )
    if len(spec.markers) > MOST_RATERS:
        raise InputError(f'At most {MOST_RATERS} raters can be given as "markers".')
    if n_rows > MOST_ROWS:
        raise InputError(
            f"The table has {n_rows:,} rows, and the limit is {MOST_ROWS:,}, because the result "
            "holds a probability for each. Analyse a region or a random sample of them."
        )


def _read_calls(frame: pd.DataFrame, marker: Marker) -> Calls:
    marker = with_obvious_levels(marker, frame)
    scores = read_scores(frame[marker.column], marker)
    if not is_yes_no(marker, scores):
        raise InputError(
            f"Column {quoted(marker.column)} does not hold yes/no calls. It must {YES_NO_FORMS}, "
            "the negative one first."
        )
    missing = np.isnan(scores)
    if missing.all():
        raise InputError(f"Column {quoted(marker.column)} holds no call. Leave that rater out.")
    calls: Calls = (scores == positive_score(marker)).view(np.uint8)
    calls[missing] = NO_CALL
    return calls


def _number_patterns(by_rater: list[Calls]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each row's place among the distinct patterns, in rising order, and the rows with each."""
    keys = _as_digits(by_rater[:RATERS_PER_KEY]).astype(np.intp)
    counts = np.bincount(keys)
    places, counts = (np.cumsum(counts > 0) - 1).take(keys), counts[counts > 0]
    for first in range(RATERS_PER_KEY, len(by_rater), RATERS_PER_KEY):
        keys = places * 3**RATERS_PER_KEY + _as_digits(by_rater[first : first + RATERS_PER_KEY])
        _, places, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return places, counts


def _as_digits(by_rater: list[Calls]) -> NDArray[np.uint16]:
    """Each row's calls as one number in base 3."""
    number = np.zeros(by_rater[0].size, np.uint16)
    for calls in by_rater:
        number *= 3
        number += calls
    return number


def _refuse_unidentified(data: StapleData, options: StapleOptions) -> None:
    constant = [name for name, votes in zip(data.names, data.votes, strict=True) if not votes.all()]
    if len(data.names) - len(constant) < FEWEST_RATERS:
        raise InputError(
            f"At least {FEWEST_RATERS} raters must make both positive and negative calls, but "
            f"{listed(constant)} always made the same."
        )
    most_calls = np.count_nonzero(data.calls != NO_CALL, axis=1).max()
    if most_calls == 1:
        raise InputError(
            "No row has calls by two raters, so nothing shows how well they agree. Put all the "
            "calls on one item into one row."
        )
    if most_calls < FEWEST_RATERS and options.prevalence == "estimate":
        raise InputError(
            f"No row has calls by {FEWEST_RATERS} raters, and pairs of calls cannot tell the "
            'prevalence from the accuracy. Give "prevalence" as a number.'
        )
