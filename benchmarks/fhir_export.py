"""A synthetic Bulk FHIR export of any size: emergency visits with troponin and routine tests."""

import json
from collections.abc import Iterator
from contextlib import ExitStack
from datetime import datetime, timedelta, timezone
from pathlib import Path
from random import Random
from typing import Any

OBSERVATIONS_PER_PATIENT = 50
PREVALENCE = 0.2
START = datetime(2023, 1, 1, tzinfo=timezone(timedelta(hours=-6)))

LOINC = "http://loinc.org"
HL7 = "http://terminology.hl7.org/CodeSystem"

RECIPE: dict[str, Any] = {
    "format": "fhir",
    "timezone": "America/Chicago",
    "index": {"from": "Encounter", "codes": ["EMER"]},
    "columns": [
        {
            "name": "troponin",
            "from": "Observation",
            "codes": [f"{LOINC}|67151-1"],
            "hours": [0, 6],
            "pick": "first",
            "unit": "ng/L",
            "convert": {"ng/mL": 1000},
        },
        {"name": "creatinine", "from": "Observation", "codes": ["2160-0"], "pick": "nearest"},
        {"name": "systolic", "from": "Observation", "codes": ["8480-6"], "pick": "max"},
        {"name": "age", "from": "Patient", "pick": "age"},
        {"name": "mi", "from": "Condition", "codes": ["I21*"], "days": [0, 30], "pick": "exists"},
    ],
}

Json = dict[str, Any]


def _concept(system: str, code: str, display: str | None = None) -> Json:
    return {
        "coding": [{"system": system, "code": code} | ({"display": display} if display else {})]
    }


def _quantity(unit: str, **more: str) -> Json:
    quantity = {"value": "%f", "unit": unit, "system": "http://unitsofmeasure.org", "code": unit}
    return {"valueQuantity": quantity | more}


def _template(kind: str, **fields: Any) -> str:
    """A line with gaps for the id, the time of the last update, and each "%s" and "%f"."""
    resource = {"resourceType": kind, "id": "%s", "meta": {"lastUpdated": "%s"}, **fields}
    return json.dumps(resource, separators=(",", ":")).replace('"%f"', "%.4g") + "\n"


def _event(kind: str, **fields: Any) -> str:
    return _template(kind, subject={"reference": "Patient/%s"}, **fields)


def _observation(code: str, name: str, value: Json, category: str = "laboratory") -> str:
    concept = _concept(LOINC, code, name)
    if "component" not in value:
        concept["coding"].append({"system": "urn:example:lab", "code": name[:4].upper()})
    return _event(
        "Observation",
        encounter={"reference": "Encounter/%s"},
        effectiveDateTime="%s",
        status="final",
        category=[_concept(f"{HL7}/observation-category", category)],
        code=concept | {"text": name},
        **value,
    )


PATIENT = _template("Patient", gender="%s", birthDate="%s", name=[{"family": "Example"}])
ENCOUNTER = _event(
    "Encounter",
    period={"start": "%s"},
    status="finished",
    **{"class": {"system": f"{HL7}/v3-ActCode", "code": "EMER"}},
)
CONDITION = _event(
    "Condition",
    onsetDateTime="%s",
    code=_concept("http://hl7.org/fhir/sid/icd-10-cm", "%s"),
    verificationStatus=_concept(f"{HL7}/condition-ver-status", "confirmed"),
)
TROPONIN = "67151-1", "Troponin T, high sensitivity"
TROPONIN_PER_LITRE = _observation(*TROPONIN, _quantity("ng/L"))
TROPONIN_PER_MILLILITRE = _observation(*TROPONIN, _quantity("ng/mL"))
TROPONIN_UNDETECTED = _observation(*TROPONIN, _quantity("ng/L", comparator="<"))
DETECTION_LIMIT = 5
PRESSURES = [
    {"code": _concept(LOINC, code), **_quantity("mm[Hg]")} for code in ("8480-6", "8462-4")
]
ROUTINE = [  # a template, and the typical size of each of its values
    (_observation("85354-9", "Blood pressure", {"component": PRESSURES}, "vital-signs"), [130, 80]),
    (_observation("8867-4", "Heart rate", _quantity("/min"), "vital-signs"), [75]),
    (_observation("2160-0", "Creatinine in serum or plasma", _quantity("mg/dL")), [1]),
    (_observation("2345-7", "Glucose in serum or plasma", _quantity("mg/dL")), [100]),
    (_observation("2951-2", "Sodium in serum or plasma", _quantity("mmol/L")), [140]),
    (_observation("2823-3", "Potassium in serum or plasma", _quantity("mmol/L")), [4]),
    (_observation("2075-0", "Chloride in serum or plasma", _quantity("mmol/L")), [102]),
    (_observation("718-7", "Hemoglobin in blood", _quantity("g/dL")), [14]),
    (_observation("6690-2", "Leukocytes in blood", _quantity("10*3/uL")), [7]),
    (_observation("777-3", "Platelets in blood", _quantity("10*3/uL")), [250]),
]


def write_export(folder: Path, n_observations: int) -> list[Path]:
    """One file for each resource type, the same for the same size."""
    random = Random(0)  # noqa: S311
    kinds = "Patient", "Encounter", "Condition", "Observation"
    paths = {kind: folder / f"{kind}.ndjson" for kind in kinds}
    with ExitStack() as stack:
        files = {kind: stack.enter_context(path.open("w")) for kind, path in paths.items()}
        for written in range(0, n_observations, OBSERVATIONS_PER_PATIENT):
            count = min(OBSERVATIONS_PER_PATIENT, n_observations - written)
            for kind, line in _visit(random, count):
                files[kind].write(line)
    return list(paths.values())


def _visit(random: Random, n_observations: int) -> Iterator[tuple[str, str]]:
    patient, encounter, is_case = _uuid(random), _uuid(random), random.random() < PREVALENCE
    arrival = START + timedelta(minutes=random.randrange(500_000))
    time, birth = arrival.isoformat(), arrival - timedelta(days=random.randrange(7000, 33_000))
    yield "Patient", PATIENT % (patient, time, random.choice(["female", "male"]), birth.date())
    yield "Encounter", ENCOUNTER % (encounter, time, patient, time)
    diagnosis = "I21.4" if is_case else "R07.9"
    yield "Condition", CONDITION % (_uuid(random), time, patient, time, diagnosis)
    for number in range(n_observations):
        time = (arrival + timedelta(minutes=30 * number + random.randrange(30))).isoformat()
        template, values = _routine(random) if number % 10 else _troponin(random, is_case)
        yield "Observation", template % (_uuid(random), time, patient, encounter, time, *values)


def _routine(random: Random) -> tuple[str, list[float]]:
    template, sizes = random.choice(ROUTINE)
    return template, [size * random.uniform(0.8, 1.2) for size in sizes]


def _troponin(random: Random, is_case: bool) -> tuple[str, list[float]]:
    level = random.lognormvariate(3.8 if is_case else 2.3, 1)
    if level < DETECTION_LIMIT:
        return TROPONIN_UNDETECTED, [DETECTION_LIMIT]
    if random.random() < 0.2:
        return TROPONIN_PER_MILLILITRE, [level / 1000]
    return TROPONIN_PER_LITRE, [level]


def _uuid(random: Random) -> str:
    digits = random.randbytes(16).hex()
    return f"{digits[:8]}-{digits[8:12]}-{digits[12:16]}-{digits[16:20]}-{digits[20:]}"
