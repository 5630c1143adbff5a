"""Markers, and the rules that turn each into a yes/no test."""

from typing import Self

import pandas as pd

from stats_engine.core.points import score_sign
from stats_engine.core.splits import Split, split_at
from stats_engine.data.columns import read_labels
from stats_engine.data.limits import refuse_undecidable
from stats_engine.data.samples import BinaryData, Sample
from stats_engine.data.truth import SELF_EXPLAINING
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
            marker if options.cutoffs_of(marker) else _with_obvious_levels(marker, frame)
            for marker in spec.markers
        ]
        data = super().prepare(frame, spec.model_copy(update={"markers": markers}), options)
        n_tables = 0
        for sample in data.samples:
            n_tables += len(splits(sample.marker, options))
            if not options.cutoffs_of(sample.marker) and not _is_binary(sample):
                raise InputError(
                    f'{sample.title} is not a yes/no test, so it needs a "cutoff". Without one it '
                    'must be 0/1, true/false or yes/no, or have two "levels".'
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
    return [Split(None, max(score_sign(marker), 0.0), inclusive=True)]


def _with_obvious_levels(marker: Marker, frame: pd.DataFrame) -> Marker:
    column = frame[marker.column]
    if not (marker.levels or marker.limits) and column.dtype.kind not in "iuf":
        found = read_labels(column).spellings.keys()
        for yes, no in SELF_EXPLAINING.items():
            if found <= {yes, no}:
                return marker.model_copy(update={"levels": [no, yes]})
    return marker


def _is_binary(sample: Sample) -> bool:
    if sample.marker.levels or sample.marker.limits:
        return len(sample.marker.levels or ()) == 2
    one = score_sign(sample.marker)
    return all(((side == 0) | (side == one)).all() for side in (sample.cases, sample.controls))
