"""The statistics of `validate`."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from stats_engine.core.auc import estimate_auc, warn_of_ranking
from stats_engine.core.differences import Difference, difference_se
from stats_engine.core.driver import Run
from stats_engine.core.kernels import Floats
from stats_engine.core.placements import covariance, delong_covariance, placements_along
from stats_engine.core.points import curve_points
from stats_engine.core.ranking import Ranking, rank, subject_order
from stats_engine.core.significance import with_holm
from stats_engine.data.samples import Sample
from stats_engine.errors import quoted
from stats_engine.example import REFERENCE
from stats_engine.methods.models.validate.asking import ASKING
from stats_engine.methods.models.validate.calibrating import calibration
from stats_engine.methods.models.validate.data import RiskData
from stats_engine.methods.models.validate.describe import describe
from stats_engine.methods.models.validate.example import risks_table
from stats_engine.methods.models.validate.schema import (
    ValidatedEntry,
    ValidatedPair,
    ValidateOptions,
    ValidateResult,
)
from stats_engine.methods.models.validate.scoring import brier_scores, net_benefits, squared_errors
from stats_engine.registry import method

FEWEST_IN_A_CLASS = 100
EXAMPLES: list[dict[str, Any]] = [
    {"reference": REFERENCE, "markers": ["risk"]},
    {
        "reference": REFERENCE,
        "markers": ["risk", "overfitted"],
        "options": {"thresholds": [0.1, 0.2, 0.4]},
    },
]


@method(version=1, describe=describe, asking=ASKING, examples=EXAMPLES, example_table=risks_table)
def validate(data: RiskData, options: ValidateOptions, run: Run) -> ValidateResult:
    """Are the risks from a model that was fitted elsewhere right, and worth acting on?

    Discrimination, calibration (Cox 1958), the Brier score and net benefit.
    """
    rankings, entries = [], []
    with run.driver.stage(0.9):
        for sample in run.track(data.samples):
            rankings.append(rank(sample.cases, sample.controls))
            entries.append(_entry(sample, rankings[-1], options, run))
    for sample in data.samples if data.grouped else data.samples[:1]:
        _warn_if_small(sample, run)
    compared = len(entries) > 1 and not data.grouped
    pairs = _pairs(entries, rankings, options.level, run) if compared else None
    return ValidateResult(**data.shared_fields(entries), pairs=pairs)


def _entry(sample: Sample, ranking: Ranking, options: ValidateOptions, run: Run) -> ValidatedEntry:
    warn_of_ranking(sample, ranking, run)
    auc, ci_method = estimate_auc(ranking, "auto", options.level)
    errors = squared_errors(*(ranking.scores.repeat(np.diff(called)) for called in ranking.curve))
    brier, scaled_brier = brier_scores(errors, ranking.n_cases, options.level)
    return ValidatedEntry(
        **sample.entry_fields(),
        auc=auc,
        ci_method=ci_method,
        curve=curve_points(ranking, sample.marker, options.max_points),
        brier=brier,
        scaled_brier=scaled_brier,
        calibration=calibration(ranking, sample.title, options.level, run),
        net_benefit=net_benefits(ranking, options.acting_from, options.level),
    )


def _pairs(
    entries: Sequence[ValidatedEntry], rankings: Sequence[Ranking], level: float, run: Run
) -> list[ValidatedPair]:
    of_aucs, of_briers = _covariances(rankings)
    pairs = []
    for (i, first), (j, second) in run.track(list(combinations(enumerate(entries), 2))):
        auc_se, brier_se = (
            difference_se(spread[i, i], spread[j, j], spread[i, j])
            for spread in (of_aucs, of_briers)
        )
        if not auc_se:
            run.warn(
                "zero_variance",
                f"The difference in AUC between {quoted(first.name)} and {quoted(second.name)} "
                "has no interval, as when one model is a recalibration of the other.",
            )
        aucs = Difference(first.auc.estimate - second.auc.estimate, auc_se)
        briers = Difference(first.brier.estimate - second.brier.estimate, brier_se)
        pairs.append(
            ValidatedPair(
                first=first.name,
                second=second.name,
                difference=aucs.estimate(level),
                test=aucs.test("two_sided"),
                p_adjusted=None,
                brier_difference=briers.estimate(level),
            )
        )
    return with_holm(pairs)


def _covariances(rankings: Sequence[Ranking]) -> tuple[Floats, Floats]:
    """Of the AUCs, and of the Brier scores, summed in an order that the rows' cannot change."""
    sides = map(np.array, zip(*(ranking.blocks() for ranking in rankings), strict=True))
    cases, controls = (side.take(subject_order(side), axis=1) for side in sides)
    placed, errors = [], []
    for ranking, case_blocks, control_blocks in zip(rankings, cases, controls, strict=True):
        placed.append(placements_along(ranking.curve, case_blocks, control_blocks))
        errors.append(squared_errors(ranking.scores[case_blocks], ranking.scores[control_blocks]))
    return delong_covariance(placed), covariance(np.array(errors)) / rankings[0].n_total


def _warn_if_small(sample: Sample, run: Run) -> None:
    if min(sample.cases.size, sample.controls.size) < FEWEST_IN_A_CLASS:
        where = f"Group {quoted(sample.group)} has" if sample.group else "There are"
        run.warn(
            "small_sample",
            f"{where} {sample.cases.size:,} cases and {sample.controls.size:,} controls. With "
            f"fewer than {FEWEST_IN_A_CLASS} of either, the calibration and decision curves are "
            "rough, and miscalibration is easily missed.",
        )
