"""The table of partial areas and operating points."""

from collections.abc import Iterable, Mapping
from typing import Protocol

from stats_engine.core.measures import Kind, Measure, partial_area
from stats_engine.options import Partial
from stats_engine.presentation import aucs, words
from stats_engine.presentation.model import Table
from stats_engine.results import OpenEstimate, PartialAuc, SensitivityAt, SpecificityAt
from stats_engine.spec import Spec


class WithParts(Protocol):
    @property
    def partial_auc(self) -> PartialAuc | None: ...
    @property
    def sensitivity_at(self) -> list[SensitivityAt] | None: ...
    @property
    def specificity_at(self) -> list[SpecificityAt] | None: ...


def named_parts(entry: WithParts, partial: Partial | None) -> dict[str, OpenEstimate]:
    named = {}
    if partial and entry.partial_auc:
        height = "sensitivity" if partial.specificity else "specificity"
        named[partial_area(partial).in_words] = entry.partial_auc.area
        named["standardized partial AUC"] = entry.partial_auc.standardized
        named[f"mean {height} in that range"] = entry.partial_auc.index
    for point in entry.sensitivity_at or []:
        named[Measure(Kind.SENSITIVITY, point.specificity).in_words] = point.sensitivity
    for other in entry.specificity_at or []:
        named[Measure(Kind.SPECIFICITY, other.sensitivity).in_words] = other.specificity
    return named


def parts_table(
    parts: Iterable[tuple[str, Mapping[str, OpenEstimate]]], spec: Spec, interval_heading: str
) -> Table:
    """`parts` has each entry's name, and its estimates by theirs."""
    rows = [
        [entry, words.capitalised(name), words.point(value), words.interval(value)]
        for entry, named in parts
        for name, value in named.items()
    ]
    columns = [aucs.entry_heading(spec), "Measure", "Estimate", interval_heading]
    return Table(title="Parts of the curve", columns=columns, rows=rows)
