"""The main job from end to end, which must go the same way on both set-ups."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import stats_engine
from rocservice.demo import TABLE
from tests.needs import SHARED

ASAH = SHARED / "reference" / "data" / "asah.csv"


def compare_three_markers_and_reproduce(client):
    if ASAH.exists():
        file, truth, positive, markers = ASAH, "outcome", "Poor", ["s100b", "ndka", "wfns"]
    else:
        file, truth, positive = TABLE, "diagnosis", "malignant"
        markers = ["mean_radius", "mean_texture", "mean_symmetry"]
    spec = {
        "method": "compare",
        "reference": {"column": truth, "positive": positive},
        "markers": markers,
        "options": {"test": "bootstrap", "replicates": 10_000},
    }

    first = client.finish(client.submit(client.study_of(file.read_bytes()), spec))
    second = client.reproduce(first["id"])

    frame = pd.read_csv(file)
    aucs = [roc_auc_score(frame[truth] == positive, frame[marker]) for marker in markers]
    assert [entry["auc"]["estimate"] for entry in first["result"]["markers"]] == pytest.approx(aucs)
    assert len(first["result"]["pairs"]) == 3
    assert second["reproduces"] == {"analysis": first["id"], "identical": True}
    assert second["result"] == first["result"]
    without_a_server = stats_engine.run(frame, first["provenance"]["spec"]).to_dict()
    assert without_a_server["result"] == first["result"]
