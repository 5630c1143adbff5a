"""What to know before trusting a panel."""

from collections.abc import Sequence

from stats_engine.core.driver import Run
from stats_engine.core.ranking import Ranking
from stats_engine.errors import listed
from stats_engine.methods.models.combine.data import CombineData
from stats_engine.methods.models.combine.schema import CombineOptions, CombineResult

SUBJECTS_PER_WEIGHT = 10


def warn_of_markers(
    data: CombineData, rankings: Sequence[Ranking], options: CombineOptions, run: Run
) -> None:
    """One warning for each kind, since there may be a thousand markers."""
    named = [(sample.name, ranking) for sample, ranking in zip(data.samples, rankings, strict=True)]
    if constant := [name for name, ranking in named if ranking.scores.size == 1]:
        run.warn("constant_marker", f"Everybody has the same value of {listed(constant)}.")
    if perfect := [name for name, ranking in named if ranking.auc in (0, 1)]:
        run.warn(
            "perfect_separation",
            f"Cases and controls do not overlap at all in {listed(perfect)}. Check that the "
            "reference was established without that.",
        )
    backwards = [name for name, ranking in named if ranking.auc < 0.5]
    if backwards and options.model == "min_max":
        run.warn(
            "below_chance",
            f'The AUC is below 0.5 for {listed(backwards)}. The model "min_max" never turns a '
            'marker round, so check the "direction".',
        )


def warn_of_size(data: CombineData, options: CombineOptions, run: Run) -> None:
    n_terms, n_rarer = len(data.terms), data.subjects.n_rarer
    n_weights = 2 if options.model == "min_max" else options.n_kept(n_terms)
    if n_rarer < SUBJECTS_PER_WEIGHT * n_weights:
        run.warn(
            "small_sample",
            f"The rarer class has {n_rarer:,} subjects, and this model should have "
            f"{SUBJECTS_PER_WEIGHT * n_weights:,}: {SUBJECTS_PER_WEIGHT} for each weight. The "
            "weights are unstable, and intervals and tests are rough.",
        )
    if options.validation == "bootstrap" and n_rarer < SUBJECTS_PER_WEIGHT * n_terms:
        run.warn(
            "optimism_understated",
            "With so few subjects for each predictor, the bootstrap removes only part of the "
            'optimism, and even noise can look useful. Use "validation": "cv".',
        )


def warn_of_result(result: CombineResult, run: Run) -> None:
    if result.penalised or result.n_penalised:
        _warn_of_separation(result, run)
    if result.auc is None:
        run.warn(
            "apparent_only",
            "The AUC was measured in the subjects that the score was fitted to, so it is too "
            'high. "validation": "cv" gives one that is not.',
        )
    elif result.auc.estimate < 0.5:
        run.warn(
            "below_chance",
            "In subjects that it was not fitted to, the panel's AUC is below 0.5. Markers that "
            "carry no information often give that.",
        )
    if result.auc and result.auc.se == 0:
        outcome = "rests on the numbers of subjects alone" if result.auc.ci else "cannot be formed"
        run.warn(
            "degenerate_interval",
            f"The AUC has no variance within any fold, so its interval {outcome}.",
        )
    if result.incremental and (gain := result.incremental.difference) and gain.se == 0:
        run.warn(
            "zero_variance",
            "The markers change no held-out subject's standing against the others, so the gain in "
            "AUC has no interval.",
        )


def _warn_of_separation(result: CombineResult, run: Run) -> None:
    if result.penalised:
        message = (
            "The predictors separate cases from controls, wholly or in part, so ordinary weights "
            "would be infinite. These are Firth's penalised ones, and their intervals are rough."
        )
    else:
        message = (
            f"In {result.n_penalised:,} of the training sets the predictors separated cases from "
            "controls, so those were fitted with Firth's penalty. The reported weights needed none."
        )
    run.warn("separation", message)
