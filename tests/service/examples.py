"""Tables and specs for the service's tests."""

import numpy as np
import pandas as pd

TABLE = b"""outcome,score,gcs,grade,note
poor,9,3,high,a
poor,8,5,high,b
poor,6,9,middle,c
poor,3,12,low,d
good,7,8,middle,e
good,4,13,low,f
good,2,14,low,g
good,1,15,low,h
"""
# Of the 16 pairs of a poor and a good outcome, the poor one has the higher score in 13,
# and the lower gcs in 14.
SCORE_AUC = 13 / 16
GCS_AUC = 14 / 16

UUID = "[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"

FHIR_SOURCE = {
    "client_id": "registry-client",
    "group_id": "everybody",
    "recipe": {"format": "fhir", "columns": [{"name": "gender", "from": "Patient"}]},
}
REFERENCE = {"column": "outcome", "positive": "poor"}
SPEC = {"method": "roc", "reference": REFERENCE, "markers": ["score"], "seed": 1}


def large_table():
    random = np.random.default_rng(0)
    ill = random.random(20_000) < 0.5
    markers = {name: random.normal(ill) for name in ("a", "b")}
    return pd.DataFrame({"ill": ill.astype(int), **markers}).to_csv(index=False).encode()


# On the large table and one thread, it is too long to wait for.
ENDLESS = {
    "method": "compare",
    "reference": "ill",
    "markers": ["a", "b"],
    "options": {"test": "bootstrap", "replicates": 1_000_000},
}
