"""The data of `compare_groc`, and what it refuses."""

from typing import Any, Self

import pandas as pd

from stats_engine.data.samples import ComparedData
from stats_engine.errors import InputError
from stats_engine.spec import Marker, Spec


class ComparedTwoSidedData(ComparedData):
    """Each marker keeps its direction, and at least one is two-sided."""

    directions = ("higher", "lower", "both")

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        if spec.markers and all(marker.direction != "both" for marker in spec.markers):
            raise InputError(
                'This method needs a marker with "direction": "both". '
                'For markers that are each read in one direction, use "compare".'
            )
        return super().prepare(frame, spec, options)

    @classmethod
    def as_read(cls, marker: Marker) -> Marker:
        return marker
