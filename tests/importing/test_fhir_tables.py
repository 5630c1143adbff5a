"""What each FHIR resource gives: codes, time, value and status."""

import pytest

from analyses.importing import Upload, read_table
from analyses.importing.exports.fhir import export, read_fhir, staging
from analyses.importing.workspace import workspace
from benchmarks.fhir_export import RECIPE, write_export
from tests.importing.fhir import (
    column,
    concept,
    ndjson,
    observation,
    patient,
    read,
    refusal,
    resource,
    sources,
)


def test_each_kind_of_value():
    values = [
        ({"valueQuantity": {"value": 5.2, "unit": "mg", "code": "g"}}, (5.2, None, None, "g")),
        ({"valueQuantity": {"value": 0, "comparator": "<", "unit": " mg"}}, (0, None, "<", "mg")),
        ({"valueQuantity": {"value": "5.2", "code": "g"}}, (None, "5.2", None, "g")),
        ({"valueQuantity": {"unit": "g"}, "valueString": " >9 "}, (None, ">9", None, None)),
        ({"valueInteger": 0}, (0, None, None, None)),
        ({"valueBoolean": True}, (1, None, None, None)),
        ({"valueBoolean": False}, (0, None, None, None)),
        ({"valueCodeableConcept": concept("pos") | {"text": "Yes"}}, (None, "pos", None, None)),
        ({"valueCodeableConcept": {"text": "a|b"}}, (None, "a|b", None, None)),
        ({"valueQuantity": None, "valueRange": None}, (None, None, None, None)),
    ]
    tables, report = read(ndjson(*(observation(**given) for given, _ in values)))
    found = [(e["number"], e["text"], e["comparator"], e["unit"]) for e in tables["Observation"]]
    assert found == [expected for _, expected in values]
    assert report["unread_values"] == {}


def test_values_that_are_not_read_are_counted():
    tables, report = read(
        ndjson(
            observation(valueRatio={"numerator": {"value": 1}}),
            observation(valueDateTime="2024"),
            observation(0, dataAbsentReason=concept("error")),
            observation(valueString="x" * 1001),
            resource("RiskAssessment", prediction=[{"probabilityRange": {"low": {"value": 0}}}]),
        )
    )
    assert [event["number"] for event in tables["Observation"]] == [None] * 4
    assert [event["text"] for event in tables["Observation"]] == [None] * 3 + ["x" * 1000 + "…"]
    assert report["unread_values"] == dict.fromkeys(
        ["valueRatio", "valueDateTime", "dataAbsentReason", "probabilityRange", "long text"], 1
    )


def test_a_component_has_its_own_code_and_value_and_the_rest_from_its_parent():
    parts = [{"code": concept("high"), "valueInteger": 120}, {"code": concept("low")}]
    panel = observation(component=parts, status="preliminary", effectiveDateTime="2024")
    events = read(ndjson(panel))[0]["Observation"]
    assert {e["codes"][0]: e["number"] for e in events} == {
        "s|c": None,
        "s|high": 120,
        "s|low": None,
    }
    assert {(e["subject"], e["time"], e["status"]) for e in events} == {
        ("a", "2024", "preliminary")
    }


def test_every_coding_is_a_code_and_words_stand_in_for_none():
    several = {"coding": [{"system": "s", "code": " 1 "}, {"code": 2, "display": "Two"}]}
    concepts = [several, {"text": "Sodium"}, {"coding": [{"display": "Urea"}]}, {}, None]
    observations = [observation(code=code) for code in concepts]
    assert column("codes", *observations) == [["s|1", "|2"], ["|Sodium"], ["|Urea"], [], []]
    assert column("meaning", *observations) == ["Two", "Sodium", "Urea", None, None]


def test_encounters_and_risks_have_codes_in_two_fields():
    visit = resource("Encounter", type=[concept("x"), concept("y")], **{"class": {"code": "EMER"}})
    assert column("codes", visit) == [["|EMER", "s|x", "s|y"]]
    predictions = [{}, {"probabilityDecimal": 0}, {"probabilityDecimal": 0.5}]
    risk = resource(
        "RiskAssessment", code=concept("x"), method=concept("y"), prediction=predictions
    )
    assert (column("codes", risk), column("number", risk)) == ([["s|x", "s|y"]], [0])


def test_each_table_takes_the_first_time_that_it_finds():
    period = {"start": "2001", "end": "2002"}
    times = [
        ("Observation", {"effectiveDateTime": "2001-02"}, "2001-02"),
        ("Observation", {"effectiveInstant": "2001-02-03T04:05:06Z"}, "2001-02-03T04:05:06Z"),
        ("Observation", {"effectivePeriod": period}, "2001"),
        ("Observation", {"issued": "2001-02-03T04:05:06Z"}, None),
        ("Condition", {"onsetDateTime": "2000", "recordedDate": "2003"}, "2000"),
        ("Condition", {"onsetPeriod": period, "recordedDate": "2003"}, "2001"),
        ("Condition", {"onsetString": "as a child", "recordedDate": "2003"}, "2003"),
        ("Encounter", {"period": period}, "2001"),
        ("Procedure", {"performedDateTime": "2000"}, "2000"),
        ("Procedure", {"performedPeriod": period}, "2001"),
        ("RiskAssessment", {"occurrenceDateTime": "2000"}, "2000"),
    ]
    tables, _ = read(ndjson(*(resource(kind, **fields) for kind, fields, _ in times)))
    found = [event["time"] for events in tables.values() for event in events]
    assert found == [expected for *_, expected in times]


@pytest.mark.parametrize(
    ("kind", "usual", "unusual"),
    [
        ("Observation", ["final", "amended", "corrected"], ["preliminary", "cancelled", None]),
        ("RiskAssessment", ["final", "Amended"], ["registered", "unknown"]),
        ("Encounter", ["finished", "in-progress", "unknown", None], ["planned", "cancelled"]),
        ("Procedure", ["completed"], ["not-done", "in-progress", None]),
    ],
)
def test_statuses(kind, usual, unusual):
    statuses = [*usual, *unusual, "entered-in-error"]
    tables, report = read(ndjson(*(resource(kind, status=status) for status in statuses)))
    assert [e["is_usual"] for e in tables[kind]] == [True] * len(usual) + [False] * len(unusual)
    assert report["entered_in_error"] == {kind: 1}


def test_a_condition_counts_if_it_is_confirmed_or_does_not_say():
    local_first = {"coding": [{"code": "R"}, {"code": "refuted"}]}
    statuses = [concept("confirmed"), None, local_first, "provisional", concept("entered-in-error")]
    conditions = [
        resource("Condition", verificationStatus=status, clinicalStatus=concept("resolved"))
        for status in statuses
    ]
    events = read(ndjson(*conditions))[0]["Condition"]
    assert [(event["verificationStatus"], event["is_usual"]) for event in events] == [
        ("confirmed", True),
        (None, True),
        ("refuted", False),
        ("provisional", False),
    ]


def test_patients_and_deaths():
    tables, _ = read(
        ndjson(
            patient("a", gender="female", birthDate="1950", deceasedDateTime="2020-01-02"),
            patient("b", deceasedBoolean=True),
            patient("c", deceasedBoolean=False),
        )
    )
    assert {
        name: [(event["subject"], event["time"], event["text"]) for event in events]
        for name, events in tables.items()
    } == {
        "Patient": [("a", "1950", "female"), ("b", None, None), ("c", None, None)],
        "Death": [("a", "2020-01-02", None), ("b", None, None)],
    }


def test_tables_match_in_any_case_and_a_forgotten_file_is_refused():
    upload = ndjson(patient("a"), observation(1))
    tables, _ = read(upload, tables=["OBSERVATION", "death"])
    assert (len(tables["OBSERVATION"]), tables["death"]) == (1, [])
    assert '"Condition" resources, and the upload has none' in refusal(upload, tables=["condition"])
    assert 'Did you mean "Observation"' in refusal(upload, tables=["Observations"])
    assert '"subjects"' in refusal(ndjson(observation(1)), tables=["Patient"])


def test_a_type_that_no_table_needs_is_counted_but_not_checked():
    upload = ndjson(observation(1), resource("Procedure", code="wrong"))
    assert read(upload, tables=["Observation"])[1]["skipped_resources"] == {"Procedure": 1}


def test_runs_can_be_read_again_and_while_the_database_is_written_to(monkeypatch):
    monkeypatch.setattr(export, "EVENTS_PER_RUN", 1000)
    monkeypatch.setattr(staging, "BYTES_PER_INSERT", 1)
    with workspace() as database:
        upload = sources(ndjson(*map(observation, range(5000))))
        table = read_fhir(upload, database, None).table("Observation")
        database.execute("CREATE TABLE seen (n INT)")
        for _ in range(2):
            numbers = []
            for run in table.events(()):
                database.execute("INSERT INTO seen VALUES (1)")
                numbers += run.number.to_pylist()
            assert sorted(numbers) == list(range(5000))
        assert database.execute("SELECT count(*) FROM seen").fetchone()[0] >= 10


def test_the_benchmarks_export_fits_its_recipe(tmp_path):
    paths = write_export(tmp_path, 1000)
    frame = read_table([Upload(path.name, path) for path in paths], RECIPE).frame
    assert len(frame) == len((tmp_path / "Patient.ndjson").read_text().splitlines())
    assert frame["mi"].sum() == (tmp_path / "Condition.ndjson").read_text().count("I21.4")
    assert frame["troponin"].notna().all()
