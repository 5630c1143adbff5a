"""The statistics of `compare_curves`."""

from stats_engine.core.auc import SMALL_CLASS, auc_entry, few_carry_the_variance
from stats_engine.core.driver import Run
from stats_engine.core.kernels import Floats
from stats_engine.core.permutation import p_value
from stats_engine.core.ranking import Ranking, rank
from stats_engine.core.significance import FEWEST_FOR_Z_TEST
from stats_engine.example import GRADE, REFERENCE, RESERVE
from stats_engine.methods.generalized.compare_curves import distance
from stats_engine.methods.generalized.compare_curves.asking import ASKING
from stats_engine.methods.generalized.compare_curves.data import CurvesData
from stats_engine.methods.generalized.compare_curves.describe import describe
from stats_engine.methods.generalized.compare_curves.schema import (
    CompareCurvesOptions,
    CompareCurvesResult,
)
from stats_engine.options import AucOptions
from stats_engine.registry import method
from stats_engine.results import Test

EXAMPLES = [
    {"reference": REFERENCE, "markers": ["assay", "rival", RESERVE]},
    {
        "reference": REFERENCE,
        "markers": [GRADE],
        "columns": {"group": "site"},
        "options": {"test": "sup"},
    },
]


@method(version=1, describe=describe, asking=ASKING, examples=EXAMPLES)
def compare_curves(
    data: CurvesData, options: CompareCurvesOptions, run: Run
) -> CompareCurvesResult:
    """Are the ROC curves of several markers, or groups, the same everywhere?

    Their distance from their mean (Martínez-Camblor, Carleos and Corral 2011, 2013).
    """
    rankings = [rank(sample.cases, sample.controls) for sample in data.samples]
    of_aucs = AucOptions(level=options.level, max_points=options.max_points)
    entries = [
        auc_entry(sample, ranking, of_aucs, None, run)
        for sample, ranking in zip(data.samples, rankings, strict=True)
    ]
    grid = distance.common_grid(rankings)
    observed = distance.observed_distance(rankings, grid, options.test)
    cohorts = [[ranking] for ranking in rankings] if data.grouped else [rankings]
    drawn = distance.null_distances(cohorts, grid, options.test, options.replicates, run)
    return CompareCurvesResult(
        **data.shared_fields(entries),
        paired=not data.grouped,
        global_test=Test(
            statistic=observed, df=None, p_value=_p_value(observed, drawn, rankings, run)
        ),
    )


def _p_value(observed: float, drawn: Floats, rankings: list[Ranking], run: Run) -> float | None:
    """None where the bootstrap is known to call equal curves different far too often."""
    instead = 'For two curves, use "compare" with the test "venkatraman".'
    if min(min(each.n_cases, each.n_controls) for each in rankings) < SMALL_CLASS:
        run.warn("small_sample", f"With under {SMALL_CLASS} in a class there is no test. {instead}")
        return None
    if observed and not drawn.any():
        run.warn(
            "zero_variance", f"No curve varies in the bootstrap, so there is no test. {instead}"
        )
        return None
    if any(map(_too_few_to_resample, rankings)):
        run.warn(
            "small_sample",
            "A class is small, or few of its subjects overlap with the other class. The test can "
            "then find a difference too often, above all between ratings.",
        )
    return p_value(observed, drawn, "greater")


def _too_few_to_resample(ranking: Ranking) -> bool:
    fewest = min(ranking.n_cases, ranking.n_controls)
    return fewest < FEWEST_FOR_Z_TEST or few_carry_the_variance(ranking.auc, ranking)
