"""Each model fitted to all subjects, and reported in the markers' own units and signs."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from stats_engine.core.differences import Difference
from stats_engine.core.kernels import Counts, Floats
from stats_engine.core.logistic import NoFit
from stats_engine.core.points import score_sign
from stats_engine.errors import InputError
from stats_engine.methods.models.combine.data import CombineData, Subjects
from stats_engine.methods.models.combine.learners import MinMax, SuLiu, TopFeatures
from stats_engine.methods.models.combine.logistic import LogisticLearner, Regression
from stats_engine.methods.models.combine.schema import CombineOptions, MinMaxWeights, Model
from stats_engine.methods.models.combine.scores import Learner
from stats_engine.results import Estimate
from stats_engine.spec import Marker, Panel, Term

NOT_CONVERGED = (
    "The logistic regression did not converge, even with Firth's penalty. Leave out markers that "
    'are almost collinear, take logarithms of very skewed ones, or use the "model" "su_liu".'
)


class Fitted(NamedTuple):
    learner: Learner
    panel: Panel
    weights: list[Estimate]
    """Of each term, if the score is a weighted sum."""
    fields: dict[str, Any]
    """Those of the result that only this model has."""


def bare(value: float) -> Estimate:
    return Estimate(estimate=value, se=None, ci=None)


def regress(learner: LogisticLearner) -> Regression:
    try:
        return learner.fit(_everybody(learner.subjects))
    except NoFit:
        raise InputError(NOT_CONVERGED) from None


def _logistic(data: CombineData, options: CombineOptions) -> Fitted:
    learner = LogisticLearner.of(data.subjects)
    score, errors = regress(learner)
    weights = _signs(data) * score.weights
    intercept, *estimates = (
        Difference(value, se).estimate(options.level)
        for value, se in zip([score.intercept, *weights.tolist()], errors.tolist(), strict=True)
    )
    terms = list(map(_term, data.terms, weights))
    panel = Panel(terms=terms, intercept=score.intercept, link="logistic")
    return Fitted(learner, panel, estimates, {"intercept": intercept, "penalised": score.penalised})


def _su_liu(data: CombineData, options: CombineOptions) -> Fitted:
    learner = SuLiu(data.subjects)
    score = learner.fit(_everybody(data.subjects))
    cases, controls = map(score, data.subjects.by_class)
    normal_auc = float(special.ndtr(np.sqrt(max(cases.mean() - controls.mean(), 0))))
    weights = _signs(data) * score.weights
    panel = Panel(terms=list(map(_term, data.terms, weights)))
    return Fitted(learner, panel, list(map(bare, weights.tolist())), {"normal_auc": normal_auc})


def _min_max(data: CombineData, options: CombineOptions) -> Fitted:
    learner = MinMax(data.subjects, options.standardize)
    score, signs = learner.fit(_everybody(data.subjects)), _signs(data)
    centres, spreads = score.scaling
    terms = list(map(_term, data.terms, signs, signs * centres + 0.0, spreads))
    weights = MinMaxWeights(max_weight=score.max_weight, min_weight=score.min_weight)
    return Fitted(learner, Panel(terms=terms, **dict(weights)), [], {"min_max": weights})


def _top_features(data: CombineData, options: CombineOptions) -> Fitted:
    markers, top = data.terms, options.n_kept(len(data.samples))
    learner = TopFeatures.of(data.subjects, options.standardize, top)
    score, in_sum = learner.fit(_everybody(data.subjects)), np.zeros(len(markers))
    kept = np.asarray(score.kept).tolist()
    in_sum[kept] = _signs(data)[kept] * score.weights
    # Unscaled grades tie exactly in a sum. Weights of 1 / top would round those ties apart.
    divisor = top if options.standardize else 1
    terms = [_term(markers[j], in_sum[j] / divisor) for j in kept]
    panel = Panel(terms=terms, intercept=score.intercept / divisor + 0.0)
    weights = list(map(bare, (in_sum / top).tolist()))
    return Fitted(learner, panel, weights, {"selected": [markers[j].name for j in kept]})


MODELS: dict[Model, Callable[[CombineData, CombineOptions], Fitted]] = {
    "logistic": _logistic,
    "su_liu": _su_liu,
    "min_max": _min_max,
    "top_features": _top_features,
}


def _everybody(subjects: Subjects) -> Counts:
    return np.ones(subjects.n_total, np.int32)


def _signs(data: CombineData) -> Floats:
    return np.array([score_sign(term) for term in data.terms])


def _term(marker: Marker, weight: float, centre: float = 0, scale: float = 1) -> Term:
    return Term(
        column=marker.column,
        weight=float(weight),
        centre=float(centre),
        scale=float(scale),
        levels=marker.levels,
        limits=marker.limits,
    )
