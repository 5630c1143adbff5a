"""What a column of risks is worth: its Brier score, and the net benefit of acting on it."""

import math
from collections.abc import Sequence

import numpy as np

from stats_engine.core import intervals
from stats_engine.core.differences import Difference
from stats_engine.core.kernels import Floats
from stats_engine.core.ranking import Ranking
from stats_engine.methods.models.validate.schema import NetBenefit
from stats_engine.results import Estimate


def squared_errors(case_risks: Floats, control_risks: Floats) -> Floats:
    return np.asarray(np.square(np.concatenate([1 - case_risks, control_risks])))


def brier_scores(errors: Floats, n_cases: int, level: float) -> tuple[Estimate, Estimate]:
    """Plain and scaled, from `squared_errors`."""
    n, brier = errors.size, float(errors.mean())
    plain = Difference(brier, errors.std(ddof=1) / math.sqrt(n)).estimate(level)
    prevalence = n_cases / n
    uninformed = squared_errors(np.full(n_cases, prevalence), np.full(n - n_cases, prevalence))
    baseline = prevalence * (1 - prevalence)
    ratio = brier / baseline
    se = (errors - ratio * uninformed).std(ddof=1) / (baseline * math.sqrt(n))
    scaled = Difference(1 - ratio, se).estimate(level)
    return (
        plain.model_copy(update={"ci": plain.ci and intervals.clipped(plain.ci)}),
        scaled.model_copy(update={"ci": scaled.ci and (scaled.ci[0], min(scaled.ci[1], 1.0))}),
    )


def net_benefits(ranking: Ranking, thresholds: Sequence[float], level: float) -> list[NetBenefit]:
    """Of treating those whose risk is at the threshold or above (Vickers and Elkin 2006)."""
    n = ranking.n_total
    points = (-ranking.scores).searchsorted(-np.array(thresholds), side="right")
    true, false = (called[points].tolist() for called in ranking.curve)
    found = []
    for threshold, tp, fp in zip(thresholds, true, false, strict=True):
        harm = threshold / (1 - threshold)
        mean = (tp - fp * harm) / n
        se = math.sqrt(max((tp + fp * harm**2) / n - mean**2, 0) / (n - 1))
        treat_all = (ranking.n_cases - ranking.n_controls * harm) / n
        model = Difference(mean, se).estimate(level)
        found.append(NetBenefit(threshold=threshold, model=model, treat_all=treat_all))
    return found
