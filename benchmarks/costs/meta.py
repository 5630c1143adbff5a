"""`meta`, with a study for every hundred rows."""

from typing import Any

import pandas as pd

from benchmarks.costs.layouts import Analysis
from benchmarks.families.meta import COLUMNS, review
from stats_engine.methods.trials.meta.data import FEWEST_STUDIES, MOST_STUDIES


def as_studies(frame: pd.DataFrame, n_markers: int) -> tuple[pd.DataFrame, dict[str, Any]]:
    return review(min(max(len(frame) // 100, FEWEST_STUDIES), MOST_STUDIES)), {"columns": COLUMNS}


ANALYSES = [Analysis("meta", as_studies, {}), Analysis("meta", as_studies, {"model": "reitsma"})]
