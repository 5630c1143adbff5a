"""Markers, and the rules that turn each into a yes/no test."""

from typing import Self

import pandas as pd

from stats_engine.core.splits import Split, split_at
from stats_engine.data.calls import YES_NO_FORMS, is_yes_no, positive_score, with_obvious_levels
from stats_engine.data.limits import refuse_undecidable
from stats_engine.data.samples import BinaryData
from stats_engine.errors import InputError, unknown
from stats_engine.methods.decisions.accuracy.schema import AccuracyOptions
from stats_engine.spec import Marker, Spec

MOST_TABLES = 1000


class AccuracyData(BinaryData):
    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: AccuracyOptions) -> Self:
        names = [marker.name for marker in spec.markers]
        for name in options.cutoff if isinstance(options.cutoff, dict) else ():
            if name not in names:
                raise InputError(f"options.cutoff: {unknown('marker', name, names)}")
        markers = [
            marker if options.cutoffs_of(marker) else with_obvious_levels(marker, frame)
            for marker in spec.markers
        ]
        data = super().prepare(frame, spec.model_copy(update={"markers": markers}), options)
        n_tables = 0
        for sample in data.samples:
            n_tables += len(splits(sample.marker, options))
            sides = sample.cases, sample.controls
            if not options.cutoffs_of(sample.marker) and not is_yes_no(sample.marker, *sides):
                raise InputError(
                    f'{sample.title} is not a yes/no test, so it needs a "cutoff". Without one it '
                    f"must {YES_NO_FORMS}."
                )
        for marker in markers:
            numbers = [each for each in options.cutoffs_of(marker) if isinstance(each, float)]
            equal_is_above = options.inclusive != (marker.direction == "lower")
            refuse_undecidable(frame, marker, "cutoff", numbers, equal_is_above=equal_is_above)
        if n_tables > MOST_TABLES:
            raise InputError(
                f'"cutoff" asks for {n_tables:,} tables; the limit is {MOST_TABLES:,}.'
            )
        return data

    @classmethod
    def is_paired(cls, spec: Spec, options: AccuracyOptions) -> bool:
        markers = spec.markers
        return len(markers) > 1 and all(len(options.cutoffs_of(each)) <= 1 for each in markers)


def splits(marker: Marker, options: AccuracyOptions) -> list[Split]:
    if cutoffs := options.cutoffs_of(marker):
        return [split_at(marker, cutoff, options.inclusive) for cutoff in cutoffs]
    return [Split(None, positive_score(marker), inclusive=True)]
