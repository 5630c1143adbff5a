"""A synthetic laboratory export of any size, as three long tables."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

RESULTS_PER_PATIENT = 100
PATIENTS_PER_BLOCK = 10_000
TESTS = np.array(["TNT", "NA", "K", "CREA", "GLU", "HB", "WBC", "PLT", "CRP", "ALT"])
MINUTE = np.timedelta64(60, "s")

RECIPE: dict[str, Any] = {
    "tables": {
        "visits": {"file": "visits.csv", "subject": "mrn", "time": "arrived"},
        "labs": {
            "file": "labs.csv",
            "subject": "mrn",
            "time": "collected",
            "code": "test",
            "value": "result",
            "unit": "unit",
        },
        "diagnoses": {"file": "diagnoses.csv", "subject": "mrn", "time": "made", "code": "icd10"},
    },
    "subjects": "visits",
    "index": {"from": "visits"},
    "columns": [
        {"name": "troponin", "from": "labs", "codes": ["TNT"], "hours": [0, 24], "pick": "first"},
        {"name": "creatinine", "from": "labs", "codes": ["CREA"], "hours": [0, 48], "pick": "max"},
        {"name": "mi", "from": "diagnoses", "codes": ["I21*"], "days": [0, 30], "pick": "exists"},
    ],
}


def write_export(folder: Path, n_results: int) -> list[Path]:
    """The same files for the same size. A result takes about 80 bytes."""
    random = np.random.default_rng(0)
    n_patients = n_results // RESULTS_PER_PATIENT
    mrn = pd.Series(random.permutation(n_patients)).astype(str).str.zfill(9)
    arrived = np.datetime64("2023-01-01") + random.integers(500_000, size=n_patients) * MINUTE
    is_case = random.random(n_patients) < 0.2
    paths = [folder / f"{name}.csv" for name in RECIPE["tables"]]
    pd.DataFrame({"mrn": mrn, "arrived": arrived}).to_csv(paths[0], index=False)
    diagnoses = {"mrn": mrn, "made": arrived, "icd10": np.where(is_case, "I21.4", "R07.9")}
    pd.DataFrame(diagnoses).to_csv(paths[2], index=False)
    with paths[1].open("wb") as file:
        for first in range(0, n_patients, PATIENTS_PER_BLOCK):
            block = np.arange(first, min(first + PATIENTS_PER_BLOCK, n_patients))
            who = random.permutation(block.repeat(RESULTS_PER_PATIENT))
            results = {
                "specimen": first * RESULTS_PER_PATIENT + np.arange(len(who)),
                "mrn": pa.array(mrn).take(who),
                "collected": arrived[who] + random.integers(4000, size=len(who)) * MINUTE,
                "test": pa.array(TESTS).take(random.integers(len(TESTS), size=len(who))),
                "result": random.lognormal(2 + is_case[who], 0.8).round(2),
                "unit": pa.repeat("ng/L", len(who)),
                "laboratory": pa.repeat("Central laboratory chemistry", len(who)),
            }
            options = csv.WriteOptions(include_header=not first, quoting_style="none")
            csv.write_csv(pa.table(results), file, options)
    return paths


def with_pandas(paths: list[Path]) -> pd.DataFrame:
    """The recipe as an analyst would write it, with no checks."""
    visits, labs, diagnoses = (
        pd.read_csv(path, dtype={"mrn": str}, parse_dates=[roles["time"]], keep_default_na=False)
        for path, roles in zip(paths, RECIPE["tables"].values(), strict=True)
    )
    table = visits.set_index("mrn").sort_index()

    def within(test: str, hours: int) -> pd.DataFrame:
        results = labs[labs["test"] == test].merge(visits, on="mrn")
        elapsed = results["collected"] - results["arrived"]
        return results[elapsed.between(pd.Timedelta(0), pd.Timedelta(hours=hours))]

    troponin = within("TNT", 24).sort_values(["collected", "result"], ascending=[True, False])
    table["troponin"] = troponin.groupby("mrn")["result"].first()
    table["creatinine"] = within("CREA", 48).groupby("mrn")["result"].max()
    infarctions = diagnoses[diagnoses["icd10"].str.startswith("I21")].merge(visits, on="mrn")
    days = (infarctions["made"].dt.floor("D") - infarctions["arrived"].dt.floor("D")).dt.days
    table["mi"] = table.index.isin(infarctions["mrn"][days.between(0, 30)]).astype(int)
    return table.drop(columns="arrived").reset_index(drop=True)
