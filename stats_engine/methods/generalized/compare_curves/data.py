"""What `compare_curves` refuses."""

from typing import Self

import pandas as pd

from stats_engine.data.samples import ComparedData
from stats_engine.errors import InputError
from stats_engine.methods.generalized.compare_curves.schema import CompareCurvesOptions
from stats_engine.spec import Spec

MOST_CASES_PER_CONTROL = 1.5
MOST_RATIO_OF_CONTROLS = 4


class CurvesData(ComparedData):
    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: CompareCurvesOptions) -> Self:
        data = super().prepare(frame, spec, options)
        # A coarse staircase has gaps to a finer one even where the true curves are the same.
        most_controls = max(sample.controls.size for sample in data.samples)
        for sample in data.samples if options.test == "sup" else []:
            n = sample.controls.size
            is_coarse = n < most_controls and sample.cases.size > MOST_CASES_PER_CONTROL * n
            if is_coarse or most_controls > MOST_RATIO_OF_CONTROLS * n:
                raise InputError(
                    f"{sample.title} has few controls beside another group, or beside its cases. "
                    'The test "sup" would then find differences that are not there: use "l2".'
                )
        return data
