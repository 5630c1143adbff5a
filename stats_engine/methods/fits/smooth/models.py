"""Fitting a model, alike to the data and to each bootstrap replicate."""

import math
from dataclasses import dataclass
from typing import cast

import numpy as np

from stats_engine.core.curves import Curve, class_values
from stats_engine.core.fits.categories import category_counts
from stats_engine.core.fits.curves import BinormalCurve, SmoothCurve
from stats_engine.core.fits.ranks import Outcome, RankFit, RankModel, Track, fit_ranks
from stats_engine.core.kernels import Floats
from stats_engine.core.normal import binormal_covariance, exact_unit, mean_and_sd
from stats_engine.core.ranking import Ranking
from stats_engine.methods.fits.smooth import box_cox, density
from stats_engine.methods.fits.smooth.schema import MODELS_OF_VALUES, SmoothOptions

LEAST_SD = 1e-60  # of values scaled to at most 1; ratios of variances must stay finite


@dataclass(frozen=True)
class Fit:
    outcome: Outcome
    curve: SmoothCurve | None = None
    ranks: RankFit | None = None
    power: float | None = None
    """Box and Cox's."""
    values: Floats | None = None
    """Each block's score on the scale that was fitted, in multiples of `unit`."""
    unit: float = 1.0


class Fitter:
    """For one marker. `sign` turns its scores back into the raw values."""

    def __init__(self, options: SmoothOptions, ranking: Ranking, sign: float) -> None:
        self._model, self._scores, self._sign = options.model, ranking.scores, sign
        self._logs: Floats | None = None
        if options.transform == "box_cox":  # over the geometric mean, so that powers stay finite
            logs = np.log(sign * ranking.scores)
            self._logs = logs - np.average(logs, weights=np.diff(np.add(*ranking.curve)))

    @property
    def needs_every_block(self) -> bool:
        """Or else only the corners of the curve."""
        return self._model in MODELS_OF_VALUES

    def fit(self, curve: Curve, track: Track = iter) -> Fit:
        if not self.needs_every_block:
            ranks = fit_ranks(cast(RankModel, self._model), category_counts(curve), track)
            return Fit(ranks.outcome, ranks.curve, ranks)
        if self._logs is None:
            return self._fit_values(self._scores, curve, None)
        power = box_cox.best_power(self._logs, curve)
        if power is None:
            return Fit(Outcome.DEGENERATE)
        return self._fit_values(self._sign * box_cox.transformed(self._logs, power), curve, power)

    def _fit_values(self, scores: Floats, curve: Curve, power: float | None) -> Fit:
        largest = max(abs(scores[0]), abs(scores[-1]))
        if not math.isfinite(largest):
            return Fit(Outcome.DEGENERATE)
        unit = exact_unit(largest)
        values = scores / unit
        case_mean, case_sd = mean_and_sd(values, curve.tp)
        control_mean, control_sd = mean_and_sd(values, curve.fp)
        fitted: SmoothCurve | None
        if min(case_sd, control_sd) < LEAST_SD:
            fitted = None
        elif self._model == "normal":
            fitted = BinormalCurve.of((case_mean - control_mean) / case_sd, control_sd / case_sd)
        else:
            fitted = _kernel_curve(-values, curve, control_sd, case_sd)
        if fitted is None:
            return Fit(Outcome.DEGENERATE)
        return Fit(Outcome.FITTED, fitted, power=power, values=values, unit=unit)


def working_covariance(fit: Fit, n_cases: int, n_controls: int) -> Floats | None:
    """Of the curve's working parameters, where the model itself gives one."""
    if fit.ranks:
        return fit.ranks.covariance()
    if fit.power is not None or not isinstance(fit.curve, BinormalCurve):
        return None
    a, b = fit.curve.parameters
    root = math.hypot(1, b)
    slopes = np.array([[1 / root, -a * b / root**3], [0, 1 / b]])
    reported = binormal_covariance(a, b, n_cases, n_controls)
    return np.asarray(np.einsum("ki,ij,lj->kl", slopes, reported, slopes))


def _kernel_curve(
    positions: Floats, curve: Curve, control_sd: float, case_sd: float
) -> density.KernelCurve | None:
    controls, cases = (density.Masses(*class_values(positions, side)) for side in curve[::-1])
    widths = (
        density.silverman_bandwidth(controls, control_sd),
        density.silverman_bandwidth(cases, case_sd),
    )
    if min(widths) < LEAST_SD:
        return None
    smoothed = density.smooth_class(controls, widths[0]), density.smooth_class(cases, widths[1])
    return density.KernelCurve((controls, cases), smoothed)
