"""Markers and covariates on the same rows, and a control to compare every case with."""

from dataclasses import dataclass, replace
from typing import ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats
from stats_engine.data.covariates import Covariates, Design, read_covariates
from stats_engine.data.paired import read_paired
from stats_engine.data.samples import BinaryData, Sample
from stats_engine.data.truth import read_truth
from stats_engine.effort import Size
from stats_engine.errors import InputError, quoted
from stats_engine.methods.models.adjust.kernels import Integers
from stats_engine.methods.models.adjust.schema import AdjustOptions
from stats_engine.methods.models.adjust.terms import Terms
from stats_engine.options import MAX_CURVE_POINTS
from stats_engine.spec import Spec, as_list

MOST_STRATA = 500
MOST_TIMES_CONTROLS = 1e50  # beyond it, squares could overflow
SUBJECTS_PER_COEFFICIENT = 10


class Strata(NamedTuple):
    """Each class's rows are in the order of these. A linear model has one stratum."""

    names: list[str]
    n_cases: Integers
    n_controls: Integers

    @property
    def share_of_one_control(self) -> float:
        """Among those with whom a case is compared, on average."""
        return float((self.n_cases / self.n_controls).sum() / self.n_cases.sum())


@dataclass(frozen=True, kw_only=True)
class AdjustData(BinaryData):
    roles: ClassVar[tuple[str, ...]] = ("covariates",)
    roles_with_limits: ClassVar[tuple[str, ...]] = roles

    covariates: Covariates
    """Of the cases, and then of the controls."""
    strata: Strata
    terms: Terms | None
    """Where anything is regressed on them."""
    n_without_controls: int

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: AdjustOptions) -> Self:
        _refuse_unless_named(spec)
        truth, covariates = read_truth(frame, spec), read_covariates(frame, spec)
        is_case, is_control = np.zeros((2, len(frame)), np.bool_)
        is_case[truth.case_rows] = is_control[truth.control_rows] = True
        usable = (is_case | is_control) & covariates.complete
        markers, scores, complete, n_lacking = read_paired(frame, spec, usable)
        kept = complete[_has_controls(covariates.take(complete), is_case[complete], options)]
        _refuse_too_few(is_case[kept], complete.size - kept.size)
        if 2 * len(markers) * min(kept.size, options.max_points) > MAX_CURVE_POINTS:
            most = MAX_CURVE_POINTS // (2 * len(markers))
            raise InputError(f'With this many markers, "max_points" can be at most {most:,}.')
        # One order whatever the table's, so that a seed always draws the same subjects.
        keys = [*scores, *(each.values for each in reversed(covariates.columns)), ~is_case]
        kept = kept[np.lexsort([key[kept] for key in keys])]
        covariates, n_cases = covariates.take(kept), int(is_case[kept].sum())
        samples = [
            Sample(marker, values[kept[:n_cases]], values[kept[n_cases:]], len(frame))
            for marker, values in zip(markers, scores, strict=True)
        ]
        data = cls(
            truth.classes,
            samples,
            n_lacking=n_lacking,
            covariates=covariates,
            strata=_strata(covariates, n_cases, options),
            terms=_terms(covariates, n_cases, options),
            n_without_controls=complete.size - kept.size,
        )
        for sample in samples if options.uses_values else ():
            _refuse_unusable_values(data, sample, options)
        return data

    def measure(self) -> list[Size]:
        n_terms = len(self.terms.names) if self.terms else 0
        return [size._replace(n_terms=n_terms) for size in super().measure()]


def _refuse_unless_named(spec: Spec) -> None:
    names = as_list(spec.columns.get("covariates"))
    if not names:
        raise InputError(
            f'Method {quoted(spec.method)} needs "columns": {{"covariates": [...]}}, such as age '
            'or centre. Without any, use "roc".'
        )
    both = [marker for marker in spec.markers if marker.column in names]
    if both:
        raise InputError(f'{quoted(both[0].column)} cannot be both a marker and in "covariates".')


def _has_controls(
    covariates: Covariates, is_case: NDArray[np.bool_], options: AdjustOptions
) -> NDArray[np.bool_]:
    texts = [each.values for each in covariates.columns if each.levels]
    found = np.ones(is_case.size, np.bool_)
    for kinds in texts if options.is_linear else [covariates.strata()]:
        found &= np.isin(kinds, kinds[~is_case])
    return found


def _refuse_too_few(is_case: NDArray[np.bool_], n_without_controls: int) -> None:
    n_cases, n_controls = np.count_nonzero(is_case), np.count_nonzero(~is_case)
    if n_cases < 2 <= min(n_cases + n_without_controls, n_controls):
        raise InputError(
            "Fewer than 2 cases share their covariates with a control. Merge rare values, or give "
            'a continuous covariate as a number, with "control_model": "linear".'
        )
    if min(n_cases, n_controls) < 2:
        counts = {"case": n_cases + n_without_controls, "control": n_controls}
        found = " and ".join(f"{n:,} {who}{'' if n == 1 else 's'}" for who, n in counts.items())
        raise InputError(
            f"Only {found} have every marker and covariate, but at least 2 of each are needed."
        )


def _strata(covariates: Covariates, n_cases: int, options: AdjustOptions) -> Strata:
    if options.is_linear:
        return Strata([""], np.array([n_cases]), np.array([covariates.n_rows - n_cases]))
    cases, controls = np.split(covariates.strata(), [n_cases])
    firsts, n_controls = np.unique(controls, return_index=True, return_counts=True)[1:]
    if firsts.size > MOST_STRATA:
        raise InputError(
            f"The covariates make {firsts.size:,} strata, and the limit is {MOST_STRATA}. Group "
            'their values, or use "control_model": "linear".'
        )
    names = [", ".join(covariates.labels(n_cases + row).values()) for row in firsts]
    return Strata(names, np.bincount(cases, minlength=firsts.size), n_controls)


def _terms(covariates: Covariates, n_cases: int, options: AdjustOptions) -> Terms | None:
    if not (options.is_linear or options.roc_glm):
        return None
    for name, values, _ in covariates.columns:
        _refuse_infinite(values, quoted(name))
    terms = Terms.of(covariates, n_cases, options.at_covariates or [], options.is_linear)
    if options.is_linear:
        _refuse_unfittable(terms.design(terms.controls), "controls")
    if options.at_covariates or options.roc_glm:
        _refuse_unfittable(
            terms.design(terms.cases), 'cases ("at_covariates" and "roc_glm" fit them)'
        )
    enough = n_cases >= SUBJECTS_PER_COEFFICIENT * terms.cases.shape[1]
    if terms.along and not (enough and not terms.design(terms.cases).collinear()):
        return replace(terms, profiles=terms.profiles[: -terms.along.values.size], along=None)
    return terms


def _refuse_unfittable(design: Design, who: str) -> None:
    n_terms, n_subjects = design.values.shape
    if n_subjects < n_terms + 3:
        raise InputError(
            f"The regression needs at least {n_terms + 3:,} {who}, but there are {n_subjects:,}. "
            "Leave out a covariate, or merge levels."
        )
    design.refuse_collinear(f"the {who}")


def _refuse_infinite(values: Floats, title: str) -> None:
    if np.isinf(values).any():
        raise InputError(f"{title} has an infinite value, which no model can fit. Empty that cell.")


def _refuse_unusable_values(data: AdjustData, sample: Sample, options: AdjustOptions) -> None:
    _refuse_infinite(np.concatenate([sample.cases, sample.controls]), sample.title)
    if np.abs(sample.cases).max() / MOST_TIMES_CONTROLS > (np.abs(sample.controls).max() or 1):
        raise InputError(f"A case's {sample.title} is far beyond every control's. Check its units.")
    if options.is_linear and data.terms:
        fitted = {"controls": (data.terms.controls, sample.controls)}
        if options.at_covariates:
            fitted["cases"] = data.terms.cases, sample.cases
        for who, (terms, scores) in fitted.items():
            if Design([*data.terms.names, ""], np.vstack([terms[:, 1:].T, scores])).collinear():
                raise InputError(
                    f"Among the {who}, {sample.title} is constant, or the covariates determine it, "
                    'so a regression leaves no spread. Use "control_model": "stratified", or "roc".'
                )
        return
    names, n_cases, n_controls = data.strata
    by_stratum = np.split(sample.controls, n_controls.cumsum()[:-1])
    for name, n, controls in zip(names, n_cases, by_stratum, strict=True):
        if n and controls.min() == controls.max():
            raise InputError(
                f"The controls of stratum {quoted(name)} have one value of {sample.title}, so no "
                'normal curve fits them. Use "placement": "empirical", or merge strata.'
            )
