"""The data of `mrmc`, and what it refuses."""

from dataclasses import dataclass, replace
from typing import Any, Self

import pandas as pd

from stats_engine.core.readers.inference import refuse_unanswerable
from stats_engine.core.readers.ratings import Ratings
from stats_engine.spec import Spec


@dataclass(frozen=True)
class MrmcData(Ratings):
    has_reader_column: bool = False

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        data = super().prepare(frame, spec, options)
        refuse_unanswerable(data.modalities, data.readers, options)
        return replace(data, has_reader_column=bool(spec.columns.get("reader")))
