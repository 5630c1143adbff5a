"""What a correction gives reason to warn of."""

from collections.abc import Mapping

import numpy as np

from stats_engine.core.driver import Run
from stats_engine.core.weighted import WeightedCurve
from stats_engine.methods.standards.verification.data import Subjects
from stats_engine.methods.standards.verification.schema import MEASURES
from stats_engine.methods.standards.verification.weights import Correction
from stats_engine.presentation import words

RARELY = 0.05
FEW_ERRORS = 5
SLACK = 1e-9  # rounding, and what a fit has left to go


def warn_of_correction(subjects: Subjects, correction: Correction, run: Run) -> None:
    title = subjects.verified.title
    if not subjects.n_unverified:
        run.warn(
            "fully_verified",
            f"Every subject of {title} was verified, so these are the ordinary estimates. A "
            "subject who was not needs a row, with the reference left empty.",
        )
    if correction.disease and correction.disease.separated:
        run.warn(
            "separation",
            f"Among the verified, {title} or a covariate tells some subjects' status without "
            "error. The unverified who are like them were given that status with certainty, so "
            "accuracy may be overstated and the intervals too narrow.",
        )
    if correction.verification and correction.verification.separated:
        run.warn(
            "separation",
            f"{title} or a covariate tells without error whether some subjects were verified, so "
            "their chance of it was taken as 0 or 1. A chance of 1 is harmless.",
        )
    if (chances := correction.chances()) is not None and chances.min() < RARELY:
        n_rare = correction.patterns.sizes[chances < RARELY].sum()
        run.warn(
            "extreme_weights",
            f"For {title}, {n_rare:,} subject(s) had a chance of being verified below "
            f"{words.percent(RARELY)} (the least is {chances.min():.2g}). Few verified subjects, "
            'or none, stand for them, so the result is unsteady. Compare it with that of "msi".',
        )


def warn_of_estimates(
    subjects: Subjects, curve: WeightedCurve, unclipped: Mapping[str, float], run: Run
) -> None:
    title, marker = subjects.verified.title, subjects.verified.marker
    if curve.blocks.scores.size == 1:
        run.warn("constant_marker", f"{title} has one value for everybody, so its AUC is 0.5.")
    if unclipped["auc"] < 0.5 - SLACK:
        run.warn(
            "below_chance",
            f"The corrected AUC of {title} is below 0.5, and is reported as it is. Check the "
            f'marker\'s "direction" ({marker.direction}) and the reference\'s "positive".',
        )
    outside = [
        f"{MEASURES[name]} ({words.number(value)})"
        for name, value in unclipped.items()
        if abs(value - 0.5) > 0.5 + SLACK
    ]
    if outside:
        run.warn(
            "out_of_range",
            f"The doubly robust weights, some of which are negative, put the "
            f"{words.series(outside)} of {title} outside 0 to 1. The nearer limit is reported.",
        )
    if undefined := [MEASURES[name] for name, value in unclipped.items() if np.isnan(value)]:
        run.warn(
            "zero_cell",
            f"The cutoff gives everybody who counts the same result on {title}, so its "
            f"{words.series(undefined)} is null.",
        )


def warn_if_few_errors(subjects: Subjects, rule: str, fn: int, fp: int, run: Run) -> None:
    if subjects.n_unverified and min(fn, fp) < FEW_ERRORS:
        run.warn(
            "few_verified_errors",
            f"The rule {rule} has {fn:,} false negative(s) and {fp:,} false positive(s) among the "
            f"verified. With fewer than {FEW_ERRORS} of either, the corrected sensitivity or "
            "specificity is unsteady, and its interval can be too narrow.",
        )
