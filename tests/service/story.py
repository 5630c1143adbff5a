"""The main jobs from end to end, which must go the same way on both set-ups."""

from contextlib import suppress

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import stats_engine
from analyses.services.sizes import MOST_BYTES
from benchmarks.processes import eventually
from rocservice.demo import TABLE
from tests.needs import SHARED
from tests.service.examples import TABLE as SMALL_TABLE

ASAH = SHARED / "reference" / "data" / "asah.csv"
PLANTED = b"Quixley-Vantablack"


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


def import_and_leave_no_identifier(client, *, query, kill, restart, folders):
    """After an import that fails, and during and after one whose worker is killed."""

    def upload(table):
        sent = client.call("POST", f"studies/{study}/datasets/", files={"file": ("big.csv", table)})
        assert sent["status"] == "importing"
        return sent["id"]

    def outcome(dataset):
        eventually(lambda: client.call("GET", f"datasets/{dataset}/?wait=10")["finished_at"])
        eventually(lambda: not query("SELECT 1 FROM analyses_uploadpiece"))
        return client.call("GET", f"datasets/{dataset}/")

    row, n_rows = b"%b-%%d,%b %b,%%d\n" % (PLANTED, PLANTED, b"x" * 40), 400_000
    table = b"mrn,name,score\n" + b"".join(row % (n, n % 7) for n in range(n_rows))
    assert len(table) > MOST_BYTES
    study = client.study_of(SMALL_TABLE)

    failed = outcome(upload(table + PLANTED + b",a,1,one too many\n"))
    assert (failed["status"], failed["error"]["code"]) == ("failed", "invalid")

    killed = upload(table)
    attempts = "SELECT attempt FROM analyses_unit WHERE dataset_id IS NOT NULL ORDER BY attempt"
    eventually(lambda: query(attempts) == [(1,), (1,)])
    kill()
    assert files_that_hold(PLANTED, folders) == []
    restart()

    ready = outcome(killed)
    assert (ready["version"], ready["rows"], ready["columns"]) == (2, n_rows, ["mrn", "score"])
    assert query(attempts) == [(1,), (2,)]
    assert query("SELECT 1 FROM analyses_dataset WHERE upload_key IS NOT NULL") == []
    assert files_that_hold(PLANTED, folders) == []
    assert files_that_hold(b"big.csv", folders)  # which shows that the search reaches the rows


def files_that_hold(text, folders):
    found = []
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        with suppress(FileNotFoundError):  # the server has removed it meanwhile
            if text in path.read_bytes():
                found.append(path)
    return found
