"""The covariates as regressions take them, and the kinds of subject to predict for."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from stats_engine.core.kernels import Floats
from stats_engine.core.normal import exact_unit
from stats_engine.data.covariates import Covariate, Covariates, Design
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import label_text
from stats_engine.methods.models.adjust.schema import TREND_POINTS, Profile

FEWEST_VALUES_FOR_TREND = 5
FARTHEST = 1e6  # in standard deviations; a profile beyond it is a slip of the keyboard


class Scale(NamedTuple):
    """What gives each row of a matrix mean 0 and variance 1, so that sums of products are exact
    enough whatever the units."""

    centres: Floats
    spreads: Floats

    @classmethod
    def of(cls, rows: Floats) -> Self:
        units = np.array([exact_unit(largest) for largest in np.abs(rows).max(axis=1)])
        small = rows / units[:, None]
        spreads = small.std(axis=1)
        return cls(small.mean(axis=1) * units, np.where(spreads > 0, spreads, 1) * units)

    def applied(self, rows: Floats) -> Floats:
        """A row for each subject, which starts with the intercept's 1."""
        matrix = np.ones((rows.shape[1], 1 + len(rows)))
        matrix[:, 1:] = rows.T / self.spreads - self.centres / self.spreads
        return matrix

    def undone(self, coefficients: Floats) -> Floats:
        """Rows of an intercept and slopes, for the terms in their own units."""
        slopes = coefficients[:, 1:] / self.spreads
        return np.column_stack([coefficients[:, 0] - (slopes * self.centres).sum(axis=1), slopes])


class Along(NamedTuple):
    covariate: str
    values: Floats


@dataclass(frozen=True)
class Terms:
    names: list[str]
    scale: Scale
    cases: Floats
    controls: Floats
    profiles: Floats
    """Those of `at_covariates`, then those of `along`. All three are on `scale`."""
    along: Along | None

    @classmethod
    def of(cls, covariates: Covariates, n_cases: int, profiles: list[Profile], trend: bool) -> Self:
        """The cases are the first rows of `covariates`."""
        design, n = _with_profiles(covariates, profiles).design(), covariates.n_rows
        scale = Scale.of(design.values[:, :n])
        asked = design.values[:, n:]
        along = _along(covariates, n_cases) if trend else None
        if along:
            typical = design.values[:, :n_cases].mean(axis=1, keepdims=True).repeat(TREND_POINTS, 1)
            typical[design.terms.index(along.covariate)] = along.values
            asked = np.hstack([asked, typical])
        if np.any(np.abs(asked.T - scale.centres) / FARTHEST > scale.spreads):
            raise InputError(
                '"at_covariates" has a value far beyond all the data. Check its units.'
            )
        matrix = scale.applied(design.values[:, :n])
        cases, controls = matrix[:n_cases], matrix[n_cases:]
        return cls(design.terms, scale, cases, controls, scale.applied(asked), along)

    def design(self, subjects: Floats) -> Design:
        return Design(self.names, subjects[:, 1:].T)


def profile_value(column: Covariate, profile: Profile) -> float:
    """As the covariate's own values are held."""
    if column.name not in profile:
        raise InputError(
            f'Each of "at_covariates" needs a value for every covariate, and one lacks '
            f"{quoted(column.name)}."
        )
    given = profile[column.name]
    if column.levels:
        used = {column.label(place): float(place) for place in np.unique(column.values)}
        for label, place in used.items():
            if label.casefold() == label_text(given).casefold():
                return place
        expected = f"the rows analysed have {listed(list(used))}"
    elif isinstance(given, str):
        expected = "it takes a number"
    else:
        return given
    raise InputError(
        f'"at_covariates" gives {quoted(given)} for {quoted(column.name)}, but {expected}.'
    )


def _with_profiles(covariates: Covariates, profiles: list[Profile]) -> Covariates:
    if unknown := sorted({name for each in profiles for name in each} - {*covariates.names}):
        raise InputError(
            f'"at_covariates" names {listed(unknown)}, but the "covariates" are '
            f"{listed(covariates.names)}."
        )
    columns = [
        each._replace(values=np.append(each.values, [profile_value(each, p) for p in profiles]))
        for each in covariates.columns
    ]
    return Covariates(columns, covariates.n_rows + len(profiles))


def _along(covariates: Covariates, n_cases: int) -> Along | None:
    """The first continuous covariate, over the range in which both classes are common."""
    for name, values, levels in covariates.columns:
        if not levels and np.unique(values).size >= FEWEST_VALUES_FOR_TREND:
            lows, highs = np.transpose(
                [np.quantile(x, [0.05, 0.95]) for x in np.split(values, [n_cases])]
            )
            if lows.max() < highs.min():
                return Along(name, np.linspace(lows.max(), highs.min(), TREND_POINTS))
    return None
