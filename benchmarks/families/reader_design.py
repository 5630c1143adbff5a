"""`reader_design` beside the same counts and AUCs from pandas."""

from typing import Any

import pandas as pd

from benchmarks.families.mrmc import ROLES, readings
from benchmarks.peers import Timing
from benchmarks.race import EXACT, Race, Work, spec
from benchmarks.timing import least_time

CELL, READING = ["modality", "reader"], ["modality", "reader", "case"]


def faulty(n_rows: int) -> pd.DataFrame:
    """One reading in a hundred is missing, and one in a thousand is there twice."""
    frame = readings(n_rows).sample(frac=0.99, random_state=1)
    return pd.concat([frame, frame[::1000]], ignore_index=True)


def in_pandas(frame: pd.DataFrame, replicates: int) -> Timing:
    def check() -> float:
        rows = frame.groupby(READING).size().unstack(CELL)
        n_missing, n_duplicates = rows.isna().to_numpy().sum(), (rows > 1).to_numpy().sum()
        n_two_truths = (frame.groupby("case")["sick"].nunique() > 1).sum()
        cells = frame.groupby(CELL)["rating"]
        scales = cells.agg(["min", "max", "nunique", "size"])
        ranks = frame.assign(rank=cells.rank()).query("sick == 1").groupby(CELL)["rank"]
        aucs = (ranks.mean() - (ranks.size() + 1) / 2) / (scales["size"] - ranks.size())
        return float(n_missing + n_duplicates + n_two_truths + aucs.sum())

    return Timing(f"pandas {pd.__version__}", *least_time(check))


def checksum(result: Any) -> float:
    faults = ("missing_readings", "duplicate_readings", "two_truths")
    return float(sum(result[f]["count"] for f in faults) + sum(c["auc"] for c in result["cells"]))


SPEC = spec("reader_design", ["rating"], {}) | ROLES
CHECK = Work("Design check, 10 readers in 2 modalities", SPEC, checksum, EXACT, faulty)

RACES: list[Race] = [(CHECK, n_rows, {in_pandas: 5}) for n_rows in (200_000, 2_000_000)]
