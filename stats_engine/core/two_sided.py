"""Whether a marker that is read in one direction is abnormal in both.

The best rule with two cutoffs has a high and a low tail. Each must add enough to Youden's index to
matter, and hold more cases than chance explains.
"""

from scipy import special

from stats_engine.core.driver import Run
from stats_engine.core.ranking import Ranking
from stats_engine.core.tails import negative_run
from stats_engine.data.samples import Sample

LEAST_GAIN = 0.05
LEAST_DEVIANCE = 5.0  # above the usual 3.84, because the data chose the cutoffs


def warn_if_two_sided(sample: Sample, ranking: Ranking, run: Run) -> None:
    start, stop = negative_run(ranking.curve)
    (tp, fp), m, n = ranking.curve, ranking.n_cases, ranking.n_controls
    tails = (tp.item(start), fp.item(start)), (m - tp.item(stop), n - fp.item(stop))
    least = LEAST_DEVIANCE * ranking.rows_per_cluster
    if all(_favours_cases(cases, controls, m, n, least) for cases, controls in tails):
        run.warn(
            "two_sided_marker",
            f"Both low and high values of {sample.title} seem to go with the condition, and an "
            'ordinary ROC curve can use only one end. The method "groc" uses both.',
        )


def _favours_cases(cases: int, controls: int, m: int, n: int, least_deviance: float) -> bool:
    if cases / m - controls / n < LEAST_GAIN:
        return False
    # The likelihood ratio, since Pearson's statistic would let one case among many controls decide.
    share = (cases + controls) / (m + n)
    observed = [cases, controls, m - cases, n - controls]
    expected = [m * share, n * share, m * (1 - share), n * (1 - share)]
    return bool(2 * special.rel_entr(observed, expected).sum() >= least_deviance)
