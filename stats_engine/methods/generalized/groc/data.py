"""The data of `groc`, and what it refuses."""

from typing import Self

import pandas as pd

from stats_engine.data.samples import BinaryData, Sample
from stats_engine.errors import InputError
from stats_engine.methods.generalized.groc.normal import has_spread
from stats_engine.methods.generalized.groc.schema import GrocOptions
from stats_engine.spec import Marker, Spec

MOST_UNRESTRICTED = 100_000


class TwoSidedData(BinaryData):
    """Markers whose two ends both suggest the condition, whatever their direction."""

    directions = ()

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: GrocOptions) -> Self:
        data = super().prepare(frame, spec, options)
        for sample, size in zip(data.samples, data.sizes, strict=True):
            if options.model == "normal":
                _refuse_unless_measured(sample)
            if not options.restricted and size > MOST_UNRESTRICTED:
                raise InputError(
                    f'{sample.title} has {size:,} subjects, but "restricted": false takes at most '
                    f"{MOST_UNRESTRICTED:,}, because its time grows with their square. The "
                    "default fit has no such limit."
                )
        return data

    @classmethod
    def as_read(cls, marker: Marker) -> Marker:
        return marker.model_copy(update={"direction": "both"})


def _refuse_unless_measured(sample: Sample) -> None:
    if sample.marker.levels:
        raise InputError(
            f'{sample.title} has "levels", but the "model" "normal" needs measured values. '
            'Use "empirical".'
        )
    for name, values in (("cases", sample.cases), ("controls", sample.controls)):
        if not has_spread(values, sample):
            raise InputError(
                f"{sample.title} has a standard deviation of 0 among the {name}, so the "
                '"model" "normal" cannot be fitted. Use "empirical".'
            )
