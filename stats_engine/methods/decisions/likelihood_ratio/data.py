"""The data that likelihood ratios can be found for."""

from typing import Self

import pandas as pd

from stats_engine.core.points import score_sign, value_text
from stats_engine.data.limits import refuse_beyond_limits, refuse_undecidable
from stats_engine.data.samples import BinaryData, Sample
from stats_engine.errors import InputError
from stats_engine.methods.decisions.likelihood_ratio.schema import LikelihoodRatioOptions
from stats_engine.spec import Spec

MOST_ESTIMATES = 200_000
MOST_WITH_TTT = 100
MOST_SINGLE_VALUES = 10
PERCENTILES = range(20, 1000, 20)  # in thousandths


class LikelihoodRatioData(BinaryData):
    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: LikelihoodRatioOptions) -> Self:
        data = super().prepare(frame, spec, options)
        for sample in data.samples:
            for option in ("breaks", "ttt") if sample.marker.levels else ():
                if getattr(options, option):
                    raise InputError(f'"{option}" needs numbers, but {sample.title} has "levels".')
            if options.ttt:
                _refuse_unless_durations(sample)
        for marker in spec.markers:
            refuse_undecidable(frame, marker, "breaks", options.breaks or [], equal_is_above=False)
            refuse_beyond_limits(marker, "at_value", options.at_value or [])
        _refuse_oversized(data.samples, options)
        return data


def _refuse_unless_durations(sample: Sample) -> None:
    for name, scores in (("cases", sample.cases), ("controls", sample.controls)):
        values = score_sign(sample.marker) * scores
        if values.min() < 0:
            least = value_text(sample.marker, scores[values.argmin()])
            raise InputError(
                f'"ttt" is for markers that cannot be negative, but {sample.title} has the value '
                f"{least}."
            )
        if not values.any():
            raise InputError(f'"ttt" needs a total above 0, but {sample.title} is 0 in all {name}.')


def _refuse_oversized(samples: list[Sample], options: LikelihoodRatioOptions) -> None:
    if options.ttt and len(samples) > MOST_WITH_TTT:
        raise InputError(f'"ttt" takes at most {MOST_WITH_TTT} markers at once.')
    n_intervals = len(options.breaks) + 1 if options.breaks else MOST_SINGLE_VALUES
    if_numeric = n_intervals + len(options.at_value or PERCENTILES)
    n_ratios = sum(len(sample.marker.levels or ()) or if_numeric for sample in samples)
    if n_ratios * (1 + len(options.prevalence or ())) > MOST_ESTIMATES:
        raise InputError(
            f"That could make over {MOST_ESTIMATES:,} estimates. Give fewer markers, or fewer "
            'values of "prevalence", "breaks" or "at_value".'
        )
