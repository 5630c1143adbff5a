"""The data of `validate`."""

from typing import Any, Self

import numpy as np
import pandas as pd

from stats_engine.data.risks import refuse_unless_risks
from stats_engine.data.samples import BinaryData
from stats_engine.spec import Spec


class RiskData(BinaryData):
    """Columns of risks on the same rows, or one column in each group."""

    directions = ("higher",)

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        data = super().prepare(frame, spec, options)
        for sample in data.samples:
            risks = np.concatenate([sample.cases, sample.controls])
            refuse_unless_risks(sample.marker, risks, 'use the method "roc"')
        return data

    @classmethod
    def is_paired(cls, spec: Spec, options: Any) -> bool:
        return True
