"""What to know before trusting a fit."""

import numpy as np
from scipy import special

from stats_engine.core.driver import Run
from stats_engine.core.fits.curves import BinormalCurve
from stats_engine.core.fits.ranks import Outcome, RankFit, pearson_test
from stats_engine.core.kernels import Floats
from stats_engine.core.normal import is_too_skewed
from stats_engine.core.ranking import Ranking
from stats_engine.data.samples import Sample
from stats_engine.methods.fits.smooth.box_cox import MOST_POWER
from stats_engine.methods.fits.smooth.models import Fit
from stats_engine.methods.fits.smooth.schema import MODELS_OF_VALUES, SmoothOptions
from stats_engine.results import Test

TESTED_CATEGORIES = range(4, 21)
LEAST_EXPECTED = 5
POOR_FIT = 0.05
VISIBLE_HOOK = 2  # as a normal deviate (Hillis and Berbaum 2011)
FEWEST_VALUES = 10


def warn_of_fit(
    sample: Sample, ranking: Ranking, fit: Fit, options: SmoothOptions, run: Run
) -> None:
    _warn_of_outcome(sample, fit, options, run)
    crossing = fit.curve.crossing_deviate if isinstance(fit.curve, BinormalCurve) else None
    if crossing is not None and abs(crossing) <= VISIBLE_HOOK:
        run.warn(
            "hook",
            f"The fitted curve of {sample.title} crosses the line of chance at a specificity of "
            f'{special.ndtr(-crossing):.2f}. The model "proper" never does.',
        )
    if options.model in MODELS_OF_VALUES and ranking.scores.size < FEWEST_VALUES:
        run.warn(
            "few_values",
            f"{sample.title} has only {ranking.scores.size} distinct values, which the model "
            f'"{options.model}" takes as measurements. For ratings, use "binormal" or "proper".',
        )
    if fit.power is not None and abs(fit.power) == MOST_POWER:
        run.warn(
            "boundary_fit",
            f"The Box-Cox power of {sample.title} is at its limit, {fit.power:g}.",
        )
    if options.model == "normal" and fit.values is not None:
        _warn_if_skewed(sample, ranking, fit.values, options, run)


def goodness_of_fit(sample: Sample, fit: RankFit, run: Run) -> Test | None:
    probabilities, n_categories = fit.probabilities, fit.counts.shape[1]
    if probabilities is None:
        return None
    if n_categories not in TESTED_CATEGORIES:
        run.warn(
            "no_fit_test",
            f"The test of fit needs {TESTED_CATEGORIES[0]} to {TESTED_CATEGORIES[-1]} categories, "
            f"and {sample.title} has {n_categories:,}. Compare the curve with the observed points.",
        )
        return None
    test, least_expected = pearson_test(fit.counts, probabilities)
    if least_expected < LEAST_EXPECTED:
        run.warn(
            "small_expected",
            f"Some expected counts of {sample.title} are below {LEAST_EXPECTED}, so its test of "
            "fit is rough.",
        )
    if fits_poorly(test):
        run.warn(
            "poor_fit",
            f'The model "{fit.model}" does not suit {sample.title} (goodness of fit, p < '
            f"{POOR_FIT}). Prefer the empirical AUC, or try another model.",
        )
    return test


def fits_poorly(test: Test | None) -> bool:
    return test is not None and test.p_value is not None and test.p_value < POOR_FIT


def _warn_of_outcome(sample: Sample, fit: Fit, options: SmoothOptions, run: Run) -> None:
    model = f'the model "{options.model}"'
    way_out = '"proper"' if options.model == "binormal" else '"bayesian_bootstrap"'
    if fit.outcome is Outcome.DEGENERATE:
        why = "no single curve fits its points best" if fit.ranks else "its scale is too extreme"
        run.warn(
            "degenerate_fit", f"{sample.title} has no fit under {model}: {why}. Try {way_out}."
        )
    elif fit.outcome is Outcome.NOT_CONVERGED:
        run.warn(
            "not_converged",
            f"The fit of {model} to {sample.title} did not converge, so none is reported. "
            f"Try {way_out}.",
        )
    elif fit.outcome is Outcome.PERFECT:
        run.warn(
            "degenerate_fit",
            f"Every point of {sample.title} has a sensitivity or a specificity of 1, so {model} "
            "gives the perfect curve, with no intervals. That is likely to flatter the marker.",
        )
    elif fit.outcome is Outcome.DIAGONAL:
        run.warn(
            "boundary_fit",
            f"The best curve for {sample.title} under {model}, which cannot fall below chance, "
            'is the diagonal. It has no intervals. Check the marker\'s "direction".',
        )
    elif fit.outcome is Outcome.BOUNDARY and fit.ranks and options.parameter_names:
        held = " and ".join(np.compress(~fit.ranks.free, options.parameter_names))
        run.warn(
            "boundary_fit",
            f"The fit to {sample.title} has {held} at a limit. The covariance takes that as "
            "known, so intervals by the delta method may be too narrow.",
        )


def _warn_if_skewed(
    sample: Sample, ranking: Ranking, values: Floats, options: SmoothOptions, run: Run
) -> None:
    if is_too_skewed(values, ranking.curve):
        transform = '"transform": "box_cox", or ' if options.transform == "none" else ""
        run.warn(
            "not_normal",
            f'{sample.title} is too skewed for the model "normal", whose results may be far off. '
            f'Try {transform}the model "binormal".',
        )
