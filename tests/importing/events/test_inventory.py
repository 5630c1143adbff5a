import json

import pytest

from analyses.importing import Upload, read_table, take_inventory
from tests.importing.events.exports import values
from tests.importing.events.test_omop import FILES

LABS = b"""Monthly export

MRN;Patient name;Collected;Test;Result;Units;Ward
P1;Ada;25.03.2024;TNT;12,5;ng/L;ER
P2;Ben;25.03.2024;TNT;<0,01;ng/mL;ER
P3;Cy;25.03.2024;TNT;cancelled;;ER
P1;Ada;25.03.2024;TNT;cancelled;;ICU
P2;Ben;25.03.2024;TNT;cancelled;;ER
P3;Cy;25.03.2024;TNT;phoned Mrs Cy;;ER
P1;Ada;25.03.2024;TNT;;ng/L;ER
P1;Ada;25.03.2024;NA;140;mmol/L;ER
"""


def tallies(listed):
    return {tally.value: tally.n for tally in listed}


def test_a_lab_table_is_listed_by_code_with_a_recipe_to_start_from():
    files = [Upload("labs.csv", LABS), Upload("guide.pdf", b"%PDF-1.7")]
    inventory = take_inventory(files)
    (table,) = inventory.tables
    assert (table.n_events, table.n_subjects, table.n_codes) == (8, 3, 2)
    troponin = table.codes[0]
    assert (troponin.code, troponin.n_events, troponin.n_subjects) == ("TNT", 7, 3)
    assert (troponin.n_numbers, troponin.n_beyond_limit, troponin.n_texts) == (1, 1, 4)
    assert tallies(troponin.units) == {"": 4, "ng/L": 1, "ng/mL": 1}
    assert tallies(troponin.texts) == {"cancelled": 3}
    assert tallies(inventory.files[0].columns[-1].values) == {"ER": 7, "ICU": 1}
    assert "PDF" in inventory.files[1].problem

    sodium = {"columns": [{"name": "x", "from": "labs", "codes": ["NA"]}]}
    assert values(read_table(files, inventory.recipe | sodium)) == [140, None, None]


def test_an_inventory_shows_no_id_name_or_date():
    listing = take_inventory([Upload("labs.csv", LABS)]).model_dump_json()
    assert [text for text in ("P1", "Ada", "Cy", "2024") if text in listing] == []


def test_given_roles_replace_the_suggested_ones():
    roles = {"file": "labs.csv", "subject": "MRN", "code": "Ward"}
    (table,) = take_inventory([Upload("labs.csv", LABS)], {"tables": {"wards": roles}}).tables
    assert [code.code for code in table.codes] == ["ER", "ICU"]


def test_omop_is_recognised_and_its_concepts_named():
    files = FILES | {"concept.csv": "concept_id,concept_name\n30,Creatinine\n31,Urea\n"}
    inventory = take_inventory([Upload(name, text.encode()) for name, text in files.items()])
    assert inventory.recipe == {"format": "omop"}
    (creatinine,) = next(table.codes for table in inventory.tables if table.name == "measurement")
    assert (creatinine.meaning, creatinine.n_beyond_limit) == ("Creatinine", 1)
    assert tallies(creatinine.units) == {"8840": 2, "umol/L": 1}


def test_a_fhir_event_is_listed_under_each_coding_and_counted_once():
    codings = [{"system": "http://loinc.org", "code": "1-8", "display": "Acyclovir"}, {"code": "A"}]
    observation = {"resourceType": "Observation", "subject": {"reference": "Patient/1"}}
    resources = [
        observation | {"id": "1", "status": "final", "code": {"coding": codings}},
        observation | {"id": "2", "status": "cancelled", "code": {"coding": codings[:1]}},
        observation | {"id": "3", "status": "final"},
    ]
    content = "\n".join(map(json.dumps, resources)).encode()
    (table,) = take_inventory([Upload("Observation.ndjson", content)]).tables
    assert table.n_events == 3
    assert {code.code: code.n_events for code in table.codes} == {
        "http://loinc.org|1-8": 2,
        "A": 1,
        "": 1,
    }
    assert table.codes[0].meaning == "Acyclovir"
    assert tallies(table.codes[0].statuses) == {"final": 1, "cancelled": 1}


@pytest.mark.parametrize(
    "header",
    [
        "patient_id,hadm_id,test,result",
        "patient_id,Fallnummer,test,result",
        "Patient,EncounterID,a,b",
        "screening,redcap_event_name,a,b",
    ],
)
def test_ids_and_dates_stay_hidden_where_they_repeat_like_labels(header):
    second = "visit" if "redcap" in header else "X{}"
    rows = [f"X{n % 3},{second.format(n % 3)},LMP,2024-01-05" for n in range(9)]
    listing = take_inventory([Upload("a.csv", "\n".join([header, *rows]).encode())])
    assert [text for text in ("X1", "2024") if text in listing.model_dump_json()] == []
    assert tallies(listing.files[0].columns[2].values) == {"LMP": 9}
