"""The parts of a curve that can be asked for: a partial area, and operating points."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from stats_engine.core.driver import Run
from stats_engine.core.estimates import rescaled
from stats_engine.core.measures import Kind, Measure, partial_area
from stats_engine.data.samples import Sample
from stats_engine.options import Partial
from stats_engine.results import NO_ESTIMATE, Estimate, PartialAuc, SensitivityAt, SpecificityAt


class PartOptions(Protocol):
    @property
    def partial(self) -> Partial | None: ...
    @property
    def at_specificity(self) -> list[float] | None: ...
    @property
    def at_sensitivity(self) -> list[float] | None: ...


class Parts(NamedTuple):
    """Fields of an entry; each is None unless asked for."""

    sensitivity_at: list[SensitivityAt] | None
    specificity_at: list[SpecificityAt] | None
    partial_auc: PartialAuc | None


def part_measures(options: PartOptions) -> list[Measure]:
    return [
        *([partial_area(options.partial)] if options.partial else []),
        *(Measure(Kind.SENSITIVITY, at) for at in options.at_specificity or []),
        *(Measure(Kind.SPECIFICITY, at) for at in options.at_sensitivity or []),
    ]


def curve_parts(
    options: PartOptions, estimate: Callable[[Measure], Estimate | None], sample: Sample, run: Run
) -> Parts:
    """`estimate` gives None where there is no curve to read."""
    sensitivities = [
        SensitivityAt(
            specificity=at, sensitivity=estimate(Measure(Kind.SENSITIVITY, at)) or NO_ESTIMATE
        )
        for at in options.at_specificity or []
    ]
    specificities = [
        SpecificityAt(
            sensitivity=at, specificity=estimate(Measure(Kind.SPECIFICITY, at)) or NO_ESTIMATE
        )
        for at in options.at_sensitivity or []
    ]
    measure = options.partial and partial_area(options.partial)
    partial_auc = _partial_auc(measure, estimate(measure), sample, run) if measure else None
    return Parts(sensitivities or None, specificities or None, partial_auc)


def _partial_auc(measure: Measure, area: Estimate | None, sample: Sample, run: Run) -> PartialAuc:
    """McClish (1989); Jiang, Metz and Nishikawa (1996)."""
    if area is None:
        return PartialAuc(area=NO_ESTIMATE, standardized=NO_ESTIMATE, index=NO_ESTIMATE)
    width = measure.to - measure.at
    chance = width * (1 - (measure.at + measure.to) / 2)
    if area.estimate < chance - 1e-12:
        run.warn(
            "partial_below_chance",
            f"The {measure.in_words} of {sample.title} is less than that of a useless marker, "
            "so its standardized value is below 0.5.",
        )
    slope = 0.5 / (width - chance)
    return PartialAuc(
        area=area,
        standardized=rescaled(area, slope, 0.5 - slope * chance),
        index=rescaled(area, 1 / width),
    )
