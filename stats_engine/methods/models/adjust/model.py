"""All that is estimated for one marker, by the same steps in the sample and in its replicates."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from stats_engine.core.draws import Key, word
from stats_engine.core.driver import VALUES_IN_CACHE, Resampling, Run
from stats_engine.core.kernels import Floats, Positions
from stats_engine.data.samples import Sample
from stats_engine.methods.models.adjust import fits, kernels
from stats_engine.methods.models.adjust.data import AdjustData, Strata
from stats_engine.methods.models.adjust.fits import Line
from stats_engine.methods.models.adjust.kernels import Integers
from stats_engine.methods.models.adjust.placing import Placed, stratum_deviates
from stats_engine.methods.models.adjust.schema import AdjustOptions
from stats_engine.methods.models.adjust.terms import Scale, Terms

MOST_DRAWS = 20  # of one replicate, in search of one whose regression can be fitted


class Figures(NamedTuple):
    """Each has a row for every replicate, and no column where it does not apply."""

    auc: Floats
    sensitivities: Floats
    strata: Floats
    coefficients: Floats
    specific: Floats
    glm: Floats


class Drawn(NamedTuple):
    """One class in each replicate."""

    subjects: Positions
    line: Line | None


class Fit(NamedTuple):
    figures: Figures
    placed: Placed
    controls: Line | None
    binormal: tuple[Floats, Floats] | None
    """The a of each profile, and the b that they share."""


@dataclass(frozen=True)
class Model:
    options: AdjustOptions
    strata: Strata
    terms: Terms | None
    scale: Scale
    """Of the marker."""
    cases: Floats
    controls: Floats
    """As the kernels take them. In strata they have the marker alone."""
    glm_start: Floats

    @classmethod
    def of(cls, data: AdjustData, sample: Sample, options: AdjustOptions) -> Self:
        terms, (_, n_cases, n_controls) = data.terms, data.strata
        scores = np.concatenate([sample.cases, sample.controls])
        if options.uses_values:
            scale = Scale.of(sample.controls[None])
            values = scale.applied(scores[None])[:, 1:]
        else:
            places = np.tile(np.arange(n_cases.size), 2).repeat(np.append(n_cases, n_controls))
            ranks = np.unique(scores, return_inverse=True)[1]
            scale = Scale(np.zeros(1), np.ones(1))
            values = (places * scores.size + ranks).astype(float)[:, None]
        if terms and options.is_linear:
            values = np.hstack([np.vstack([terms.cases, terms.controls]), values])
        cases, controls = np.split(values, [sample.cases.size])
        start = np.zeros(terms.cases.shape[1] + 1 if terms else 0)
        return cls(options, data.strata, terms, scale, cases, controls, start)

    @property
    def has_profiles(self) -> bool:
        return bool(self.terms and self.terms.profiles.size)

    def in_sample(self) -> Fit:
        def everybody(values: Floats, regressed: bool) -> Drawn:
            subjects = np.arange(len(values), dtype=np.uint32)[None]
            return Drawn(subjects, fits.least_squares(values, subjects) if regressed else None)

        cases = everybody(self.cases, self.has_profiles)
        return self._fit(cases, everybody(self.controls, self.options.is_linear))

    def in_replicates(self, found: Figures, nanoseconds: float, run: Run) -> Figures:
        """The draws depend on the covariates alone, so all markers share them."""
        ends = np.cumsum([each.shape[1] for each in found])
        warm = replace(self, glm_start=found.glm[0]) if found.glm.size else self
        work = Resampling(warm.replicate, (), int(ends[-1]), nanoseconds)
        return Figures(*np.split(run.replicate(work, self.options.replicates), ends[:-1], axis=1))

    def replicate(self, key: Key, first: int, out: Floats) -> None:
        options, (_, n_cases, n_controls) = self.options, self.strata
        size = len(self.cases) + len(self.controls) + self.cases.shape[1] ** 2
        at_once = max(VALUES_IN_CACHE // size, 1)
        keys = Key(word(key, 0)), Key(word(key, 1))
        needs_cases = options.is_linear and bool(options.at_covariates or options.roc_glm)
        for start in range(0, len(out), at_once):
            rows = out[start : start + at_once]
            numbers = first + start + np.arange(len(rows))
            # A trend alone is no reason to draw again: nobody asked for it.
            n_draws = MOST_DRAWS if needs_cases else int(self.has_profiles)
            cases = _drawn(keys[0], numbers, n_cases, self.cases, n_draws)
            n_draws = MOST_DRAWS * options.is_linear
            controls = _drawn(keys[1], numbers, n_controls, self.controls, n_draws)
            rows[:] = np.hstack(self._fit(cases, controls).figures)
            if controls.line:
                rows[np.isnan(controls.line.sigma)] = np.nan

    def _fit(self, cases: Drawn, controls: Drawn) -> Fit:
        placed, line = self._placed(cases.subjects, controls), controls.line
        auc, by_stratum = placed.areas(self.strata)
        specific = glm = nothing = np.empty((auc.size, 0))
        binormal = None
        if self.terms and self.has_profiles and line and cases.line:
            gaps = cases.line.coefficients - line.coefficients
            a = (gaps[:, None] * self.terms.profiles).sum(axis=2) / cases.line.sigma[:, None]
            b = (line.sigma / cases.line.sigma)[:, None]
            binormal, specific = (a, b), special.ndtr(a / np.hypot(1, b))
        if self.terms and self.options.roc_glm:
            glm = fits.roc_glm(self.terms.cases, cases.subjects, *placed, self.glm_start)
        sensitivities = placed.sensitivities(self.options.at_specificity)
        strata, coefficients = (nothing, line.coefficients) if line else (by_stratum, nothing)
        figures = Figures(auc[:, None], sensitivities, strata, coefficients, specific, glm)
        return Fit(figures, placed, line, binormal)

    def _placed(self, cases: Positions, controls: Drawn) -> Placed:
        line, is_normal = controls.line, self.options.placement == "normal"
        if line:
            of_cases = line.residuals(self.cases, cases)
            if is_normal:
                return Placed.on_normal(of_cases / line.sigma[:, None])
            of_controls = line.residuals(self.controls, controls.subjects)
        else:
            of_cases, of_controls = self.cases.take(cases), self.controls.take(controls.subjects)
            if is_normal:
                return Placed.on_normal(stratum_deviates(of_cases, of_controls, self.strata))
        return Placed.among(of_cases, of_controls, self.strata)


def _drawn(key: Key, replicates: Integers, sizes: Integers, values: Floats, most: int) -> Drawn:
    """Draw up to `most` times, until the regression has full rank. With 0, none is fitted."""

    def attempt(number: int, which: Integers) -> Positions:
        subjects = np.empty((which.size, len(values)), np.uint32)
        kernels.draw(Key(word(key, number)), which, sizes, subjects)
        if values.size > VALUES_IN_CACHE:
            subjects.sort()  # cheaper than reading memory at random
        return subjects

    subjects = attempt(0, replicates)
    if not most:
        return Drawn(subjects, None)
    line = fits.least_squares(values, subjects)
    for number in range(1, most):
        failed = np.flatnonzero(np.isnan(line.sigma))
        if not failed.size:
            break
        subjects[failed] = attempt(number, replicates[failed])
        line.coefficients[failed], line.sigma[failed] = fits.least_squares(values, subjects[failed])
    return Drawn(subjects, line)
