"""From a fit and its replicates to the parts of the result."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from stats_engine.core import intervals
from stats_engine.core.auc import FEW_SUBJECTS
from stats_engine.core.curves import ROUNDING
from stats_engine.core.differences import Difference
from stats_engine.core.estimates import BAND_SPECIFICITIES
from stats_engine.core.kernels import Floats
from stats_engine.core.points import score_sign
from stats_engine.core.significance import ZERO_SE
from stats_engine.data.samples import Sample
from stats_engine.methods.models.adjust import schema
from stats_engine.methods.models.adjust.model import Figures, Fit, Model
from stats_engine.results import NO_ESTIMATE, NO_TEST, Estimate, SensitivityAt

FEW_BEYOND_CUTOFF = 3
FEWEST_USABLE = 0.5  # of the replicates; fewer would be an odd selection of them


def enough_of(replicates: Floats) -> Floats | None:
    """Those of one figure that gave a value."""
    kept = replicates[~np.isnan(replicates)]
    return kept if kept.size > FEWEST_USABLE * replicates.size else None


@dataclass(frozen=True)
class Estimates:
    sample: Sample
    model: Model
    fit: Fit
    replicates: Figures

    def auc(self) -> Estimate:
        sizes = self.sample.n_independent
        return self._area(self.fit.figures.auc[0, 0], self.replicates.auc[:, 0], *sizes)

    def sensitivity_at(self) -> list[SensitivityAt]:
        return [
            SensitivityAt(specificity=specificity, sensitivity=self._sensitivity(j, specificity))
            for j, specificity in enumerate(self.model.options.at_specificity)
        ]

    def control_model(self) -> schema.ControlModel | None:
        terms, line, (centre, spread) = self.model.terms, self.fit.controls, self.model.scale
        if not (terms and line):
            return None
        rows = np.vstack([line.coefficients, self.replicates.coefficients])
        rows = terms.scale.undone(rows) * spread
        rows[:, 0] += centre
        coefficients = [
            schema.Coefficient(term=term, **dict(self._percentile(each[0], each[1:])))
            for term, each in zip(
                ["intercept", *terms.names], score_sign(self.sample.marker) * rows.T, strict=True
            )
        ]
        return schema.ControlModel(sigma=line.sigma[0] * spread[0], coefficients=coefficients)

    def strata(self) -> list[schema.StratumEntry] | None:
        if self.model.options.is_linear:
            return None
        areas = zip(self.fit.figures.strata[0], self.replicates.strata.T, strict=True)
        names, n_cases, n_controls = self.model.strata
        return [
            schema.StratumEntry(
                name=name,
                n_cases=m,
                n_controls=n,
                auc=self._area(*next(areas), m, n) if m else NO_ESTIMATE,
            )
            for name, m, n in zip(names, n_cases.tolist(), n_controls.tolist(), strict=True)
        ]

    def specific(self) -> list[schema.Specific] | None:
        profiles = self.model.options.at_covariates
        if not (profiles and self.fit.binormal):
            return None
        [intercepts], [[b]] = self.fit.binormal
        return [
            schema.Specific(covariates=each, a=a, b=b, auc=self._specific(j), curve=_binormal(a, b))
            for j, (each, a) in enumerate(zip(profiles, intercepts, strict=False))
        ]

    def trend(self) -> schema.Trend | None:
        along = self.model.terms and self.model.terms.along
        if not along:
            return None
        areas = [self._specific(j) for j in range(-along.values.size, 0)]
        return schema.Trend(covariate=along.covariate, values=along.values.tolist(), auc=areas)

    def roc_glm(self) -> schema.RocGlm | None:
        terms, found = self.model.terms, self.fit.figures.glm
        if not (terms and found.size):
            return None
        rows = np.vstack([found, self.replicates.glm])
        columns = [*terms.scale.undone(rows[:, :-1]).T, rows[:, -1]]
        intercept, *effects, slope = (self._percentile(each[0], each[1:]) for each in columns)
        coefficients = [
            schema.TestedCoefficient(
                term=term,
                test=Difference(each.estimate, each.se).test("two_sided") if each.se else NO_TEST,
                **dict(each),
            )
            for term, each in zip(terms.names, effects, strict=True)
        ]
        return schema.RocGlm(intercept=intercept, slope=slope, coefficients=coefficients)

    def _specific(self, place: int) -> Estimate:
        value, replicates = self.fit.figures.specific[0, place], self.replicates.specific[:, place]
        return self._area(value, replicates, *self.sample.n_independent)

    def _percentile(self, value: float, replicates: Floats) -> Estimate:
        kept = enough_of(replicates)
        if kept is None:
            return Estimate(estimate=value, se=None, ci=None)
        size = np.abs(kept).max() or 1  # so that squares stay finite
        se = float((kept / size).std(ddof=1))
        ci = intervals.percentile(kept, self.model.options.level)
        return Estimate(estimate=value, se=se * size if se > ZERO_SE else 0, ci=ci)

    def _area(self, value: float, replicates: Floats, n_cases: int, n_controls: int) -> Estimate:
        found = self._percentile(value, replicates)
        if not _is_rough(found, min(n_cases, n_controls)):
            return found
        inside, level = min(max(value, ROUNDING), 1 - ROUNDING), self.model.options.level
        return _out_to(found, intervals.newcombe(inside, n_cases, n_controls, level))

    def _sensitivity(self, place: int, specificity: float) -> Estimate:
        value, options = self.fit.figures.sensitivities[0, place], self.model.options
        found = self._percentile(value, self.replicates.sensitivities[:, place])
        n_cases, step = self.sample.cases.size, self.model.strata.share_of_one_control
        least = most = value
        if options.placement == "empirical" and 1 - specificity < FEW_BEYOND_CUTOFF * step:
            # No resample has a control beyond the highest, so the cutoff seems surer than it is.
            either_side = [min(specificity + step, 1), max(specificity - step, 0)]
            [[least, most]] = self.fit.placed.sensitivities(either_side)
        elif not _is_rough(found, n_cases):
            return found
        below, above = (intervals.wilson(each, n_cases, options.level) for each in (least, most))
        return _out_to(found, (below[0], above[1]))


def _is_rough(share: Estimate, n: int) -> bool:
    """Whether so few subjects carry the variance that the bootstrap understates it."""
    return not share.se or n * min(share.estimate, 1 - share.estimate) < FEW_SUBJECTS


def _out_to(found: Estimate, score: intervals.Interval) -> Estimate:
    ci = found.ci and (min(found.ci[0], score[0]), max(found.ci[1], score[1]))
    return found.model_copy(update={"ci": ci})


def _binormal(a: float, b: float) -> schema.ShareCurve:
    sensitivity = special.ndtr(a - b * special.ndtri(BAND_SPECIFICITIES))
    return schema.ShareCurve(
        sensitivity=sensitivity.tolist(), specificity=BAND_SPECIFICITIES.tolist()
    )
