"""The analyses that faults are aimed at, and their results when nothing disturbs them."""

import io
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

import stats_engine

# Shards this small keep the work light, and still give each kind below its name.
SETTINGS = {"ROCSERVICE_SHARD_SECONDS": "0.08", "ROCSERVICE_LEASE_SECONDS": "4"}
LEASE = float(SETTINGS["ROCSERVICE_LEASE_SECONDS"])
KINDS = {
    "short": ("compare", {"test": "bootstrap", "replicates": 1000}),
    "sharded": ("compare", {"test": "bootstrap", "replicates": 40_000}),
    "two-stage": ("compare_curves", {"replicates": 4000}),
}


@cache
def table() -> bytes:
    random = np.random.default_rng(0)
    ill = random.random(5000) < 0.5
    markers = {name: random.normal(ill).round(5) for name in ("a", "b")}
    return pd.DataFrame({"ill": ill.astype(int), **markers}).to_csv(index=False).encode()


@dataclass(frozen=True)
class Work:
    kind: str
    seed: int

    @property
    def spec(self) -> dict[str, Any]:
        method, options = KINDS[self.kind]
        columns = {"reference": "ill", "markers": ["a", "b"]}
        return {"method": method, **columns, "options": options, "seed": self.seed}


@cache
def undisturbed(work: Work) -> Any:
    """In one piece, without any server."""
    frame = pd.read_csv(io.BytesIO(table()))
    return stats_engine.run(frame, work.spec).to_dict()["result"]
