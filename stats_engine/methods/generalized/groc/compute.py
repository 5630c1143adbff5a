"""The statistics of `groc`."""

from typing import Any

from stats_engine.core.auc import estimate_auc, warn_if_small
from stats_engine.core.distributions import Histogram, binned
from stats_engine.core.driver import Run
from stats_engine.core.gauc import warn_of_values
from stats_engine.core.points import curve_points
from stats_engine.core.ranking import Ranking, rank
from stats_engine.data.samples import Sample
from stats_engine.example import GRADE, REFERENCE
from stats_engine.labels import label_text
from stats_engine.methods.generalized.groc.data import TwoSidedData
from stats_engine.methods.generalized.groc.describe import describe
from stats_engine.methods.generalized.groc.empirical import empirical_fields
from stats_engine.methods.generalized.groc.normal import normal_fields
from stats_engine.methods.generalized.groc.schema import GrocEntry, GrocOptions, GrocResult, Youden
from stats_engine.registry import method
from stats_engine.spec import Marker

EXAMPLES: list[dict[str, Any]] = [
    {"reference": REFERENCE, "markers": ["rival"]},
    {
        "reference": REFERENCE,
        "markers": [GRADE],
        "columns": {"group": "site"},
        "options": {"restricted": False, "ci": "bootstrap", "replicates": 199},
    },
    {"reference": REFERENCE, "markers": ["rival"], "options": {"model": "normal"}},
]


@method(version=1, describe=describe, examples=EXAMPLES)
def groc(data: TwoSidedData, options: GrocOptions, run: Run) -> GrocResult:
    """How well does a marker discriminate when both low and high values suggest the condition?

    The generalized ROC curve is the best sensitivity, at each specificity, of the rules
    "below one cutoff or above another" (Martínez-Camblor et al. 2017).
    """
    entries = [
        _analyse(sample, options, run, group=place if data.grouped else 0)
        for place, sample in enumerate(run.track(data.samples))
    ]
    return GrocResult(**data.shared_fields(entries))


def _analyse(sample: Sample, options: GrocOptions, run: Run, group: int) -> GrocEntry:
    ranking = rank(sample.cases, sample.controls)
    warn_if_small(sample, run)
    warn_of_values(sample, ranking, run)
    model_fields = normal_fields if options.model == "normal" else empirical_fields
    fitted = model_fields(sample, ranking, options, run, group)
    if fitted["test"].p_value > 1 - options.level:
        run.warn(
            "no_discrimination",
            f"A useless marker often gets a fitted gAUC as high as that of {sample.title}, because "
            "the cutoffs are chosen to suit the sample. Do not rely on its curve or its cutoffs.",
        )
    return GrocEntry(
        **sample.entry_fields(),
        **fitted,
        auc=estimate_auc(ranking, "auto", options.level)[0],
        empirical_curve=curve_points(ranking, sample.marker, options.max_points),
        distribution=_distribution(ranking, sample.marker, fitted["youden"]),
    )


def _distribution(ranking: Ranking, marker: Marker, best: Youden) -> Histogram | None:
    """Grades stand at their positions, and their cutoffs half-way to the next grade."""
    grades = [label_text(level) for level in marker.levels or []]
    cutoffs = [
        grades.index(cutoff) + inwards if isinstance(cutoff, str) else cutoff
        for cutoff, inwards in ((best.upper_cutoff, -0.5), (best.lower_cutoff, 0.5))
        if cutoff is not None
    ]
    if ranking.scores.size == 1:
        return None
    return binned(ranking, marker, cutoffs or [ranking.scores.item(0) + 0.5 * bool(grades)])
