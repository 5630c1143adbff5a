"""The data that a cutoff can be chosen from."""

from typing import Self

import numpy as np
import pandas as pd

from stats_engine.core.curves import ROUNDING
from stats_engine.data.samples import BinaryData, Sample
from stats_engine.errors import InputError
from stats_engine.methods.decisions.cutoff.schema import TARGETED, CutoffOptions
from stats_engine.spec import Spec


class CutoffData(BinaryData):
    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: CutoffOptions) -> Self:
        data = super().prepare(frame, spec, options)
        for sample in data.samples:
            _refuse_without_candidate(sample, options)
        return data


def _refuse_without_candidate(sample: Sample, options: CutoffOptions) -> None:
    cases, controls = sample.cases, sample.controls
    least, greatest = min(cases.min(), controls.min()), max(cases.max(), controls.max())
    if least == greatest:
        raise InputError(f"{sample.title} has one value for everybody, so it has no cutoff.")
    if options.target is None:
        return
    measure = TARGETED[options.criterion]
    right = cases > least if measure == "sensitivity" else controls < greatest
    n_right = np.count_nonzero(right)
    if n_right / right.size < options.target - ROUNDING:
        raise InputError(
            f'No cutoff of {sample.title} meets the "target" of {options.target:g}. Short of '
            f"giving everybody the same result, its {measure} is at most "
            f"{n_right / right.size:.6g} ({n_right:,} of {right.size:,})."
        )
