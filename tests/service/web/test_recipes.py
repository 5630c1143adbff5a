"""The recipe builder, on each kind of export."""

import json
from importlib.resources import files

import pytest

from analyses.importing import recipe as models
from analyses.models import Dataset, Recipe, Study
from analyses.web.data import wording
from analyses.web.data.recipes.parts import properties
from tests.service.web.desk import Desk, words
from tests.service.web.test_uploads import arrival, cells

FHIR = {file.name: file.read_bytes() for file in (files("rocservice.demo") / "fhir").iterdir()}
LONG = {
    "visits.csv": b"patient_id,date\na,03/04/2024\nb,03/04/2024\n",
    "labs.csv": b"patient_id,date,test,result,unit\n"
    b"a,04/04/2024,crp,5,mg/L\nb,04/04/2024,crp,2,mg/dL\nb,04/05/2024,crp,9,mg/L\n",
}
OMOP = {
    "person.csv": b"person_id,gender_concept_id,year_of_birth\n1,8507,1960\n2,8532,1970\n",
    "measurement.csv": b"person_id,measurement_concept_id,measurement_date,value_as_number\n"
    b"1,3020460,2024-01-02,48\n2,3020460,2024-01-02,3\n2,3000963,2024-01-02,14\n",
}
REDCAP = b"record_id,redcap_event_name,crp,died\n" + b"".join(
    b"%d,baseline,%d,\n%d,day_30,1,%d\n" % (n, 10 * n, n, n % 2) for n in (1, 2, 3)
)
ELABORATE = {
    "format": "omop",
    "read": {"encoding": "koi8-r", "real": [999.5]},
    "missing": {"crp": [-999, "a, b"]},
    "tables": {"measurement": {"midnight": "instant", "value": ["a", "b"]}},
    "index": {"from": "visit_occurrence", "codes": 9203, "where": {"site": ["", 7]}},
    "columns": [
        {
            "name": "crp",
            "from": "measurement",
            "codes": [3020460, "30*"],
            "descendants": True,
            "hours": [None, 0.5],
            "unit": "",
            "convert": {f"unit {n}": n or None for n in range(15)},
        },
        *({"name": f"v{n}", "from": "death", "pick": "exists"} for n in range(45)),
    ],
    "keep": [{"column": "crp", "in": [True, 1.5, "x"]}],
    "timezone": "EST5EDT",
    "as_of": "2024-06-30",
}


@pytest.fixture
def build(visit, study):
    def start(export):
        desk = Desk(visit("analyst"), f"/studies/{study}/recipes/new/", export)
        assert desk.choose().status_code == 200
        return desk

    return start


@pytest.fixture
def edit(visit, owner, study):
    def start(recipe):
        saved = owner.create(f"studies/{study}/recipes/", {"name": "monthly", **recipe})
        return Desk(visit("analyst"), f"/recipes/{saved['id']}/")

    return start


def test_menus_give_the_recipe_of_the_manual(visit):
    desk = Desk(visit("outsider"), "/", FHIR)
    assert "ng/L (123) ng/mL (27)" in words(desk.choose())
    desk.change({"index-from": "Encounter", "cohort-timezone": "America/Chicago"})
    desk.change({"index-search": "EMER"})
    desk.press("Add a variable", {})
    assert "different tests would be mixed" in words(desk.press("Make a version"))
    assert "but chose none" in words(desk.press("Make a version", {"columns-0-search": "tropo"}))
    assert len(desk.controls.offered["columns-0-code"]) == 3  # a prompt, and its two codes
    window = {"columns-0-start": "0", "columns-0-end": "6", "columns-0-scale": "Hours"}
    desk.change({"columns-0-code": "Troponin T", "columns-0-name": "troponin", **window})
    desk.press("Add an outcome")
    desk.press("Add age", {"columns-1-search": "I21*", "columns-1-name": "mi"})
    desk.press("Add a criterion")
    refused = desk.press("See the counts", {"keep-0-column": "age", "keep-0-min": "30"})
    assert '<a href="#id_columns-0-unit">' in refused.text
    desk.change({"columns-0-unit": "ng/L"})
    counts = words(desk.press("See the counts", {"columns-0-factor0": "1000"}))
    assert "Patients in the export 150 No index event 0 150 Not eligible by age 30 120" in counts
    assert not Study.objects.exists()
    page = arrival(desk.client, desk.press("Make a version", {"whole-name": "Chest pain"}))
    assert "27 results converted" in page
    assert (
        Dataset.objects.get().recipe
        == Recipe.objects.get().meaning
        == {
            "format": "fhir",
            "timezone": "America/Chicago",
            "index": {"from": "Encounter", "codes": ["EMER"]},
            "columns": [
                {
                    "name": "troponin",
                    "from": "Observation",
                    "codes": ["http://loinc.org|67151-1"],
                    "hours": [0, 6],
                    "pick": "first",
                    "unit": "ng/L",
                    "convert": {"ng/mL": 1000},
                },
                {
                    "name": "mi",
                    "from": "Condition",
                    "codes": ["I21*"],
                    "days": [0, 30],
                    "pick": "exists",
                },
                {"name": "age", "from": "Patient", "pick": "age"},
            ],
            "keep": [{"column": "age", "min": 30}],
        }
    )


def test_long_tables_with_unclear_dates(build):
    desk = build(LONG)
    desk.change({"index-from": "visits", "cohort-subjects": "visits"})
    desk.press("Add a variable")
    desk.change({"columns-0-from": "labs"})
    desk.change({"columns-0-code": "crp", "columns-0-pick": "The highest", "columns-0-end": "7"})
    desk.change({"columns-0-unit": "mg/L"})
    asked = desk.press("Make a version", {"columns-0-factor0": "10"})
    assert '<a href="#id_read-date_format">' in asked.text
    arrival(
        desk.client, desk.press("Make a version", {"read-date_format": "Day first: 25/04/2024"})
    )
    assert cells("crp") == [5, 20]


def test_omop(build):
    desk = build(OMOP)
    desk.press("Add a variable")
    desk.change({"columns-0-code": "3020460", "columns-0-name": "crp"})
    arrival(desk.client, desk.press("Make a version"))
    assert cells("crp") == [48, 3]


def test_a_longitudinal_redcap_export_leads_to_the_builder(visit, study):
    desk = Desk(visit("analyst"), f"/studies/{study}/data/", {"redcap.csv": REDCAP})
    desk.choose()
    desk.press("Add a variable")
    assert "Choose the column to read it from" in words(desk.press("See the counts"))
    desk.change({"columns-0-value": "crp", "columns-0-where": "redcap_event_name"})
    arrival(desk.client, desk.press("Make a version", {"columns-0-where0": ["baseline"]}))
    assert cells("crp") == [10, 20, 30]


def test_all_that_was_not_touched_survives_an_edit(edit):
    desk = edit(ELABORATE)
    assert "Saved" in words(desk.press("Save the recipe"))
    assert Recipe.objects.get().meaning == ELABORATE
    desk.press(
        "Save the recipe", {"columns-0-start": "-2", "cohort-as_of": "", "whole-name": "new"}
    )
    expected = json.loads(json.dumps(ELABORATE))
    expected["columns"][0]["hours"] = [-2, 0.5]
    del expected["as_of"]
    assert Recipe.objects.values_list("name", "meaning").get() == ("new", expected)


def test_a_wide_files_recipe_survives_too(edit):
    recipe = {
        "recode": {"snp": {"Aa": 1, "?": ""}},
        "drop": ["a,b"],
        "subject": "id",
        "repeats": True,
    }
    edit(recipe).press("Save the recipe", {"read-delimiter": "Tab"})
    assert Recipe.objects.get().meaning == recipe | {"read": {"delimiter": "\t"}}


def test_a_wide_table_names_its_encounters_and_its_last_day(edit):
    edit({"encounter": "visit"}).press("Save the recipe", {"read-as_of": "2024-06-30"})
    assert Recipe.objects.get().meaning == {"encounter": "visit", "as_of": "2024-06-30"}


def test_factors_do_not_outlive_their_unit(edit):
    column = {"name": "t", "from": "Observation", "unit": "ng/L", "convert": {"ng/mL": 1000}}
    desk = edit({"format": "fhir", "columns": [column]})
    desk.change({"columns-0-unit": "pg/L"})
    assert "convert" not in desk.controls.values["whole-json"][0]


def test_json_takes_the_place_of_the_controls_once_it_is_valid(edit):
    desk = edit({"subject": "id"})
    assert 'Did you mean "drop"?' in words(desk.change({"whole-json": '{"drp": ["a"]}'}))
    assert desk.controls.values["whole-json"] == ['{"drp": ["a"]}']
    desk.press("Save the recipe", {"whole-json": '{"drop": ["a"]}'})
    assert Recipe.objects.get().meaning == {"drop": ["a"]}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"columns-0-start": "3", "columns-0-end": "1"}, "ends before it starts"),
        ({"columns-0-end": "1.5"}, "Give whole days"),
        ({"columns-0-name": "subject"}, 'The name "subject" is taken'),
        ({"index-date": ""}, 'Variable "x": It is measured from the index'),
        ({"keep-0-in": "a"}, "Criterion 1: Give either limits or labels"),
        ({"columns-0-end": "9999999"}, 'Variable "x": Input should be less'),
        ({"whole-name": ""}, "Give the recipe a name"),
    ],
)
def test_what_is_amiss_is_said_in_the_pages_words(edit, changes, message):
    column = {"name": "x", "from": "Observation", "days": [0, 1]}
    recipe = {"format": "fhir", "index": {"date": "2024-01-01"}, "columns": [column]}
    recipe["keep"] = [{"column": "x", "min": 0}]
    assert message in words(edit(recipe).press("Save the recipe", changes))
    assert Recipe.objects.get().meaning == recipe


def test_a_part_is_removed(edit):
    desk = edit({"keep": [{"column": "a", "min": 0}, {"column": "b", "max": 1}]})
    desk.press("Remove")
    desk.press("Save the recipe")
    assert Recipe.objects.get().meaning == {"keep": [{"column": "b", "max": 1}]}


def test_every_key_of_a_recipe_has_words_for_the_page():
    parts = (models.Recipe, models.Index, models.OutputColumn, models.Criterion)
    keys = {key for part in parts for key in properties(part)} - {"format", "read", "columns"}
    keys |= {f"read.{key}" for key in properties(models.ReadOptions)}
    keys |= {f"readings.{key}" for key in properties(models.Readings)}
    assert keys - {"readings"} == wording.KEYS.keys()
    assert properties(models.TableRoles).keys() == wording.ROLES.keys()
