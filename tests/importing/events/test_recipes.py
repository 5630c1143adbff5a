"""Recipes that cannot work, and what a table built from events gives away."""

import json

import pytest

from analyses.importing import Upload, check_recipe, read_table
from stats_engine import InputError
from tests.importing.events.exports import TABLES, build, refusal, uploads, values

LABS = ["a,2024-03-10,T,1"]
X = {"name": "x", "from": "labs"}
SEARCH = X | {"pick": "exists"}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"columns": [X | {"dayz": [0, 1]}]}, ['"dayz"', '"days"']),
        ({"columns": [X | {"days": [1, 0]}]}, ["[0, 1]"]),
        ({"columns": [X | {"days": [0, 1]}]}, ['"index"']),
        ({"columns": [X | {"days": [0, 1], "hours": [0, 1]}]}, ["not both"]),
        ({"columns": [X | {"convert": {"g": 2}}]}, ['"unit"']),
        ({"columns": [X | {"unit": "g", "convert": {"mg": 0}}]}, ["convert.mg"]),
        ({"columns": [SEARCH | {"unit": "g"}]}, ['"exists"']),
        ({"columns": [X, X | {"name": "X"}]}, ["taken"]),
        ({"columns": [X | {"name": "subject"}]}, ["taken"]),
        ({"columns": [X | {"before": "mi"}]}, ['"mi"']),
        ({"columns": [SEARCH | {"before": "x"}]}, ["circle"]),
        ({"columns": [X | {"descendants": True}]}, ["omop"]),
        ({"index": {"date": "2024-01-01", "from": "visits"}}, ['"date" alone']),
        ({"as_of": 20240101}, ["as_of"]),
        ({"timezone": "America/Chicgo"}, ["America/Chicago"]),
        ({"drop": ["name"]}, ['"drop"']),
        ({"columns": []}, ['"tables"', '"columns"']),
        ({"tables": {}}, ['"tables"']),
        ({"format": "fhir"}, ["ready-made"]),
    ],
)
def test_a_faulty_recipe_is_refused_without_its_files(change, words):
    with pytest.raises(InputError) as caught:
        check_recipe({"tables": TABLES, "columns": [X], **change})
    assert [word for word in words if word not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("column", "recipe", "words"),
    [
        ({"from": "lab"}, {}, ['"lab"', '"labs"']),
        ({"value": "reslt"}, {}, ['"reslt"', '"result"']),
        ({"where": {"unt": ["g"]}}, {}, ['"unt"']),
        ({}, {"missing": {"reslt": [9]}}, ['"reslt"']),
        ({"from": "dx"}, {}, ['"dx.csv"']),
        ({"from": "visits"}, {}, ["`tables.visits.value`"]),
        ({}, {"subjects": None}, ["`subjects`"]),
        ({}, {"index": {"from": "visits", "codes": ["ER"]}}, ['"ER"']),
        ({}, {"as_of": "2020-01-01"}, ["No subject has an index", "after_as_of"]),
        (
            {"pick": "first"},
            {"tables": TABLES | {"labs": TABLES["labs"] | {"time": None}}},
            ["`tables.labs.time`"],
        ),
    ],
)
def test_what_the_files_lack_is_refused_by_name(column, recipe, words):
    message = refusal(column, labs=LABS, **recipe)
    assert [word for word in words if word not in message] == []


def test_several_files_need_a_recipe():
    with pytest.raises(InputError, match="`recipe`"):
        read_table(uploads(visits=["a,2024-03-10", "b,2024-03-10"], labs=LABS))


def test_dates_with_two_readings_are_refused_unless_any_row_settles_them():
    labs = ["P1,03/04/2024,T,1", "P1,04/03/2024,T,2"]
    column, visits = {"codes": ["T"], "pick": "last"}, ["P1,2024-03-10"]
    message = refusal(column, visits=visits, labs=labs)
    assert all(word in message for word in ("labs.csv, line 2", '"at"', "read.date_format"))
    assert "2024" not in message
    assert "P1" not in message
    assert values(build(column, visits=visits, labs=[*labs, "P1,25/03/2024,NA,140"])) == [1]


def test_neither_table_nor_report_holds_an_id_or_a_day():
    table = build({}, visits=["MRN-4711,2024-03-10"], labs=["MRN-4711,2024-03-10,T,1"])
    everything = table.frame.to_csv() + json.dumps(table.report) + table.traits.model_dump_json()
    assert list(table.frame) == ["subject", "encounter", "index_month", "x"]
    assert "MRN-4711" not in everything
    assert "03-10" not in everything


def test_overlapping_exports_share_their_pseudonyms():
    index = {"from": "visits", "pick": "each"}
    march = build({}, visits=["a,2024-02-01", "a,2024-03-10"], labs=LABS, index=index)
    april = build({}, visits=["a,10.03.2024", "a,20.04.2024"], labs=LABS, index=index)
    assert len({*march.frame["subject"], *april.frame["subject"]}) == 1
    assert len({*march.frame["encounter"], *april.frame["encounter"]}) == 3


REDCAP = b"""record_id,redcap_event_name,lactate,dx___1,outcome_complete
1,baseline_arm_1,2.5,0,
1,day_30_arm_1,9,1,2
2,baseline_arm_1,UNK,0,
2,day_30_arm_1,,0,0
"""


def test_redcap_records_on_several_rows_are_refused_with_a_recipe_that_works():
    files = [Upload("trial.csv", REDCAP)]
    with pytest.raises(InputError, match="REDCap") as caught:
        read_table(files)
    recipe = json.loads(str(caught.value).partition("Start from this one: ")[2])
    marker, outcome = recipe["columns"]
    marker.update(value="lactate", where={"redcap_event_name": ["baseline_arm_1"]})
    outcome.update(value="dx___1", where={"outcome_complete": [2]})
    table = read_table(files, recipe | {"missing": ["UNK"]})
    assert (values(table, "marker"), values(table, "outcome")) == ([2.5, None], [1, None])
