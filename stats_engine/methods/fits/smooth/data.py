"""What `smooth` refuses."""

from typing import Any, Self

import numpy as np
import pandas as pd

from stats_engine.core.points import score_sign
from stats_engine.data.samples import BinaryData, Sample
from stats_engine.errors import InputError
from stats_engine.methods.fits.smooth.schema import MODELS_OF_VALUES, SmoothOptions
from stats_engine.spec import Spec

FARTHEST = 1e10  # further out, floats are too coarse to integrate over one kernel


class SmoothData(BinaryData):
    """Markers on the same rows, or one marker in each group, that the model can be fitted to."""

    @classmethod
    def is_paired(cls, spec: Spec, options: Any) -> bool:
        return len(spec.markers) > 1

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: SmoothOptions) -> Self:
        data = super().prepare(frame, spec, options)
        for sample in data.samples:
            _refuse_two_values(sample)
            if options.model in MODELS_OF_VALUES:
                _refuse_constant_class(sample, options.model)
            if options.model == "kernel" and options.transform == "none":
                _refuse_far_values(sample)
            if options.transform == "box_cox":
                _refuse_nonpositive(sample)
        return data


def _refuse_two_values(sample: Sample) -> None:
    scores = np.concatenate([sample.cases, sample.controls])
    if not np.any((scores.min() < scores) & (scores < scores.max())):
        raise InputError(
            f"{sample.title} has fewer than 3 distinct values, which cannot show the shape of a "
            'curve. Use "roc" for its empirical AUC.'
        )


def _refuse_constant_class(sample: Sample, model: str) -> None:
    for name, scores in (("cases", sample.cases), ("controls", sample.controls)):
        if scores.min() == scores.max():
            raise InputError(
                f'{sample.title} has no variation among the {name}, which the model "{model}" '
                'needs. Try "proper".'
            )


def _refuse_far_values(sample: Sample) -> None:
    for scores in (sample.cases, sample.controls):
        low, high = np.quantile(scores / np.abs(scores).max(), [0.25, 0.75])
        if 0 < high - low < 1 / FARTHEST:
            raise InputError(
                f"{sample.title} has a value over {FARTHEST:.0e} times its interquartile range, "
                'too far out for the model "kernel". Check it, or use the model "binormal".'
            )


def _refuse_nonpositive(sample: Sample) -> None:
    values = score_sign(sample.marker) * np.concatenate([sample.cases, sample.controls])
    if n_bad := np.count_nonzero(values <= 0):
        raise InputError(
            f'"box_cox" needs positive values, but {sample.title} has {n_bad:,} of 0 or less. '
            'Shift the values yourself, or use the model "binormal", which needs no transform.'
        )
