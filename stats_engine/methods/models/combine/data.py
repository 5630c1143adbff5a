"""The subjects who have every marker, in an order that the table's rows do not affect."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats
from stats_engine.data.base import Data
from stats_engine.data.cautions import MANY_EXCLUDED, beyond_limits, incomplete_pairs, many_excluded
from stats_engine.data.columns import read_labels, read_scores
from stats_engine.data.covariates import MOST_DESIGN_CELLS, MOST_TERMS, Design, read_covariates
from stats_engine.data.samples import BinaryData, Sample
from stats_engine.data.truth import Truth, read_truth
from stats_engine.effort import Size
from stats_engine.errors import MOST_LISTED, InputError, listed, quoted
from stats_engine.labels import in_label_order
from stats_engine.methods.models.combine.schema import MOST_FOLDS, CombineOptions
from stats_engine.options import Options
from stats_engine.results import Caution, Classes
from stats_engine.spec import Marker, Spec

LEAST_IN_FOLD = 2  # of each class, for DeLong's variance
LARGEST_VALUE = 1e100  # so that squares, and weights, stay finite
MOST_SELECTIONS = 20_000_000  # replicates times markers


@dataclass(frozen=True)
class Subjects:
    """The cases, and then the controls."""

    values: Floats
    """A row for each term, with `lower` markers negated."""
    n_cases: int

    @property
    def n_total(self) -> int:
        return int(self.values.shape[1])

    @property
    def n_controls(self) -> int:
        return self.n_total - self.n_cases

    @property
    def n_rarer(self) -> int:
        return min(self.n_cases, self.n_controls)

    @property
    def by_class(self) -> tuple[Floats, Floats]:
        return self.values[:, : self.n_cases], self.values[:, self.n_cases :]


@dataclass(frozen=True)
class CombineData(Data):
    roles: ClassVar[tuple[str, ...]] = ("baseline", "fold")
    roles_with_limits: ClassVar[tuple[str, ...]] = ("baseline",)
    repeating_roles: ClassVar[tuple[str, ...]] = ("fold",)
    reference_kinds: ClassVar[tuple[str, ...]] = ("binary",)

    classes: Classes
    samples: list[Sample]
    baseline: list[Marker]
    subjects: Subjects
    """Their terms are the markers, and then the baseline."""
    own_folds: NDArray[np.intp] | None
    """Each subject's, counted from 0."""
    n_lacking: dict[str, int]
    frame: pd.DataFrame
    rows: NDArray[np.intp]
    """Each subject's, in `frame`."""

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: CombineOptions) -> Self:
        markers, baseline = list(map(BinaryData.as_read, spec.markers)), _baseline(frame, spec)
        _refuse_unsuited(spec, options, len(baseline))
        _refuse_oversized(len(frame), len(markers) + len(baseline), options)
        truth, terms = read_truth(frame, spec), [*markers, *baseline]
        names = [term.name for term in terms]
        columns = [read_scores(frame[term.column], term) for term in terms]
        if isinstance(fold := spec.columns.get("fold"), str):
            fold_names, places = _read_folds(frame[fold])
            names, columns = [*names, fold], [*columns, places]
        table = np.array(columns)
        cases, controls, n_lacking = _complete(table, names, truth)
        table = table.take(rows := np.concatenate([cases, controls]), axis=1)
        subjects, own_folds = Subjects(table[: len(terms)], cases.size), None
        if isinstance(fold, str):
            occurring, own_folds = np.unique(table[-1].astype(np.intp), return_inverse=True)
            _refuse_short_folds(fold, [fold_names[k] for k in occurring], own_folds, subjects)
        _refuse_unfittable(subjects, names[: len(terms)], options)
        samples = [
            Sample(marker, in_cases, in_controls, len(frame))
            for marker, in_cases, in_controls in zip(markers, *subjects.by_class, strict=False)
        ]
        return cls(truth.classes, samples, baseline, subjects, own_folds, n_lacking, frame, rows)

    @property
    def terms(self) -> list[Marker]:
        return [*(sample.marker for sample in self.samples), *self.baseline]

    @property
    def n_own_folds(self) -> int:
        return 0 if self.own_folds is None else int(self.own_folds.max()) + 1

    @property
    def sizes(self) -> list[int]:
        return [self.subjects.n_total]

    def measure(self) -> list[Size]:
        n_terms, rows = self.subjects.values.shape
        n_rarer = self.subjects.n_rarer
        return [Size(rows, rows, n_levels=self.n_own_folds, n_terms=n_terms, n_rarer=n_rarer)]

    def cautions(self, options: Options) -> list[Caution]:
        found, first = [], self.samples[0]
        if first.n_excluded > MANY_EXCLUDED * first.n_rows:
            found.append(many_excluded(first.n_excluded, first.n_rows, "for the panel"))
        if self.n_lacking:
            found.append(incomplete_pairs(self.n_lacking))
        markers = [sample.marker for sample in self.samples]
        terms = zip(self.terms, *self.subjects.by_class, strict=True)
        limited = [
            sample
            for term, cases, controls in terms
            if term.limits
            and term in markers  # a baseline's limits are warned of as any role's are
            and (sample := Sample(term, cases, controls, first.n_rows)).n_beyond_limits
        ]
        return found + [beyond_limits(s.title, s.n_beyond_limits) for s in limited]


def _baseline(frame: pd.DataFrame, spec: Spec) -> list[Marker]:
    """Text with two labels counts as 0 and 1."""
    columns = read_covariates(frame, spec, "baseline").columns
    for name, _, levels in columns:
        if levels and len(levels) != 2:
            raise InputError(
                f'A "baseline" column holds numbers or two labels, but {quoted(name)} has '
                f"{listed(levels)}. Give a 0/1 column for each label but one."
            )
    limits = spec.role_limits or {}
    return [
        Marker(column=name, levels=[*levels])
        if levels
        else Marker(column=name, limits=limits.get(name))
        for name, _, levels in columns
    ]


def _read_folds(column: pd.Series) -> tuple[list[str], Floats]:
    labels = read_labels(column)
    names = in_label_order(list(labels.spellings.values()))
    places = labels.spread({name.casefold(): i for i, name in enumerate(names)}, otherwise=-1)
    return names, np.where(places < 0, np.nan, places)


def _complete(
    table: Floats, names: list[str], truth: Truth
) -> tuple[NDArray[np.intp], NDArray[np.intp], dict[str, int]]:
    """The rows of cases and of controls that lack nothing, and the columns that lack most."""
    gaps, sides = np.isnan(table), (truth.case_rows, truth.control_rows)
    counts = gaps[:, np.concatenate(sides)].sum(axis=1)
    worst = np.argsort(-counts, kind="stable")[:MOST_LISTED]
    n_lacking = {names[j]: int(counts[j]) for j in worst if counts[j]}
    cases, controls = (rows[~gaps[:, rows].any(axis=0)] for rows in sides)
    if min(m := cases.size, n := controls.size) < 2:
        cause = f"; {quoted(names[worst[0]])} lacks the most" if n_lacking else ""
        raise InputError(
            f"Only {m:,} case{'s' * (m != 1)} and {n:,} control{'s' * (n != 1)} have every value, "
            f"but at least 2 of each are needed{cause}."
        )
    cases, controls = (rows[np.lexsort(table[::-1, rows])] for rows in (cases, controls))
    return cases, controls, n_lacking


def _refuse_unsuited(spec: Spec, options: CombineOptions, n_baseline: int) -> None:
    n_markers, fold = len(spec.markers), spec.columns.get("fold")
    if n_markers < (1 if n_baseline else 2):
        raise InputError('A panel needs two or more "markers", or one and a "baseline".')
    if nested := [marker.name for marker in spec.markers if marker.panel]:
        raise InputError(
            f"{quoted(nested[0])} is a panel, and cannot be part of another. List its columns."
        )
    if n_baseline and options.model != "logistic":
        raise InputError('A "baseline" needs "model": "logistic".')
    if isinstance(fold, list):
        raise InputError('columns: "fold" takes one column.')
    if fold and options.validation != "cv":
        raise InputError('A "fold" column needs "validation": "cv".')
    if options.n_kept(n_markers) > n_markers:
        raise InputError(f'"top" is {options.top:,}, but there are only {n_markers:,} markers.')


def _refuse_oversized(n_rows: int, n_terms: int, options: CombineOptions) -> None:
    if options.regresses and n_terms > MOST_TERMS:
        raise InputError(
            f"The model {quoted(options.model)} takes at most {MOST_TERMS} predictors, not "
            f'{n_terms:,}. The model "top_features" chooses among more.'
        )
    if n_rows * n_terms > MOST_DESIGN_CELLS:
        most = MOST_DESIGN_CELLS // n_rows
        raise InputError(f"With {n_rows:,} rows, a panel can have at most {most:,} predictors.")
    most = MOST_SELECTIONS // n_terms
    if options.selects and options.validation == "bootstrap" and options.replicates > most:
        raise InputError(f'With this many markers, "replicates" can be at most {most:,}.')


def _refuse_short_folds(
    column: str, names: list[str], folds: NDArray[np.intp], subjects: Subjects
) -> None:
    if not 2 <= len(names) <= MOST_FOLDS:
        raise InputError(
            f'The "fold" column {quoted(column)} needs between 2 and {MOST_FOLDS} labels, but has '
            f"{len(names):,}."
        )
    sides = (
        np.bincount(side, minlength=len(names)) for side in np.split(folds, [subjects.n_cases])
    )
    for name, m, n in zip(names, *sides, strict=True):
        if min(m, n) < LEAST_IN_FOLD:
            raise InputError(
                f"Each fold needs {LEAST_IN_FOLD} cases and {LEAST_IN_FOLD} controls, but "
                f"{quoted(name)} of {quoted(column)} has {m:,} and {n:,}. Merge it with another."
            )


def _refuse_unfittable(subjects: Subjects, names: list[str], options: CombineOptions) -> None:
    if options.validation == "cv" and subjects.n_rarer < 2 * LEAST_IN_FOLD:
        raise InputError(
            f"Cross-validation needs two folds, and so {2 * LEAST_IN_FOLD} cases and as many "
            f"controls, but there are {subjects.n_cases:,} and {subjects.n_controls:,}."
        )
    sizes = np.abs(subjects.values).max(axis=1)
    if (extreme := (sizes > LARGEST_VALUE) | ((sizes > 0) & (sizes < 1 / LARGEST_VALUE))).any():
        name = quoted(names[extreme.argmax()])
        raise InputError(f"The values of {name} are too large or too small. Change their units.")
    constant = np.ptp(subjects.values, axis=1) == 0
    if options.regresses:
        _refuse_collinear(subjects, names, options)
    elif constant.all() or (constant.any() and not options.selects):
        name = quoted(names[constant.argmax()])
        raise InputError(f"{name} has one value for everybody, so it adds nothing. Leave it out.")


def _refuse_collinear(subjects: Subjects, names: list[str], options: CombineOptions) -> None:
    if len(names) > subjects.n_total - 2:
        raise InputError(
            f"Among {subjects.n_total:,} subjects, {len(names):,} predictors are collinear or fit "
            'any outcome. Use fewer, or the model "top_features".'
        )
    Design(names, subjects.values).refuse_collinear("the subjects")
    if options.model == "su_liu":
        within = np.hstack([side - side[:, :1] for side in subjects.by_class])
        Design(names, within).refuse_collinear("the subjects of each class")
