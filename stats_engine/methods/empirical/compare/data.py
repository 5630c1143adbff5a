"""The data of `compare`, and what it refuses."""

from typing import Any, Self

import numpy as np
import pandas as pd

from stats_engine.data.samples import ComparedData
from stats_engine.errors import InputError, quoted
from stats_engine.spec import Spec


class CompareData(ComparedData):
    roles = ("group", "cluster")

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        data = super().prepare(frame, spec, options)
        if data.grouped and (found := [s.clusters.occupied for s in data.samples if s.clusters]):
            n_spanning = np.count_nonzero(np.bincount(np.concatenate(found)) > 1)
            if n_spanning:
                raise InputError(
                    f"{n_spanning:,} cluster(s) of column {quoted(spec.columns['cluster'])} have "
                    f"rows in several groups of {quoted(spec.columns['group'])}, but the groups "
                    "that are compared must be independent. Keep each cluster to one group."
                )
        return data
