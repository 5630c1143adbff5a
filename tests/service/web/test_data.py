"""Studies, versions, their columns, and the definitions that are picked from them."""

import re
from html import escape

import numpy as np
import pandas as pd
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analyses.models import Dataset, Marker, ReferenceStandard, Study
from analyses.services import sizes
from analyses.web.data import versions
from analyses.web.data.by_outcome import Axis
from analyses.web.data.choices import column_choice, column_choices
from tests.service.api import work
from tests.service.examples import GCS_AUC
from tests.service.web.desk import Controls, words

UNTIDY = b"""Sepsis study

mrn;name;status;crp;seen
1;Ann;ill;12,5;2024-01-01
2;Bob;ill;<3;2024-01-02
3;Cy;ill;48;2024-01-03
3;Cy;ill;48;2024-01-03
4;Di;well;<3;2024-01-04
5;Ed;well;;2024-01-05
6;Flo;unclear;7;2024-01-06
7;Gus;;9;2024-01-07
"""
HOSTILE = "<img src=x>\"'{{7}}&"


@pytest.fixture
def untidy(owner, study):
    return owner.upload(study, UNTIDY, recipe='{"subject": "mrn"}').json()["id"]


def submit(client, address, *steps):
    """Each step but the last is a choice after which the form is drawn again."""
    reply = client.get(address)
    for step in steps:
        headers = {} if step is steps[-1] else {"HX-Request": "true"}
        reply = client.post(address, Controls(reply.text).filled(step), headers=headers)
    return reply


def queries(client, address):
    client.get(address)
    with CaptureQueriesContext(connection) as captured:
        assert client.get(address).status_code == 200
    return len(captured)


def test_studies_are_listed_by_group_paged_and_searched(visit, owner, group, dataset):
    client = visit("viewer")
    few = queries(client, "/")
    assert "Neurology Stroke 8 rows, version 1" in words(client.get("/"))
    Study.objects.bulk_create(
        Study(group_id=group, name=f"Trial {n}", created_by=owner.user) for n in range(40)
    )
    assert queries(client, "/") == few
    assert "31 to 41 of 41" in words(client.get("/?page=2"))
    assert "Trial" not in words(client.get("/?q=stro"))
    assert "Stroke" not in words(visit("outsider").get("/"))


def test_a_study_is_made_by_name_and_described(visit, group):
    client = visit("analyst")
    overview = submit(client, "/studies/new/", {"name": "Planned"}).url
    assert "Next: add the study's data" in words(client.get(overview))
    refused = submit(client, f"{overview}edit/", {"description": "x" * 10_001})
    assert (refused.status_code, "x" * 10_001 in refused.text) == (400, True)
    submit(client, f"{overview}edit/", {"description": "Of troponin"})
    assert "Of troponin" in words(visit("viewer").get(overview))


def test_viewers_are_shown_no_control_that_changes_anything(visit, study, dataset):
    pages = [f"/studies/{study}/{page}" for page in ("", "data/", "markers/")]
    for address in [*pages, f"/datasets/{dataset['id']}/", f"/datasets/{dataset['id']}/column/"]:
        main = visit("viewer").get(address).text.partition("<main")[2]
        assert not re.search(r'hx-post|method="post"|/(new|edit|erase|delete|ask)/', main), address


def test_what_was_read_is_told_in_words(visit, untidy):
    page = words(visit("viewer").get(f"/datasets/{untidy}/"))
    for told in [
        "Column names on row 3",
        "Rows skipped 2 above the column names",
        "Left out, as they identify people name",
        "Stored as pseudonyms mrn",
        "Rows of data in the file 8 Copies of another row 1 7 Rows in the table 7",
        "1 missing (14.3%) 2 below 3",
    ]:
        assert told in page
    assert not re.search("Ann|2024-01", page)


def test_a_word_among_numbers_is_named_but_codes_are_left_alone(visit, owner, study):
    table = b"crp,code\n1,1\n2,2\n3,3\n4,4\nclot,007\n"
    page = words(visit("viewer").get(f"/datasets/{owner.upload(study, table).json()['id']}/"))
    assert re.findall(r"Read as text It holds numbers, but also (\S+)\.", page) == ['"clot"']


def test_many_columns_are_paged_and_searched(visit, owner, study, dataset):
    frame = pd.DataFrame(np.eye(3, 500), columns=[f"gene{n}" for n in range(500)])
    address = f"/datasets/{owner.upload(study, frame.to_csv(index=False).encode()).json()['id']}/"
    client = visit("viewer")
    assert queries(client, address) == queries(client, f"/datasets/{dataset['id']}/")
    assert "25 to 48 of 500" in words(client.get(f"{address}?page=2"))
    found = words(client.get(f"{address}columns/?q=GENE49"))
    assert re.findall(r"gene\d+", found) == ["gene49", *(f"gene49{n}" for n in range(10))]


def test_a_long_tables_pictures_follow_its_page(visit, dataset, monkeypatch):
    monkeypatch.setattr(versions, "MOST_CELLS_AT_ONCE", 10)
    page = visit("viewer").get(f"/datasets/{dataset['id']}/").text
    assert "<rect" not in page
    assert f'hx-get="/datasets/{dataset["id"]}/columns/' in page


def test_a_marker_is_shown_by_the_reference_standard(visit, owner, study, untidy):
    reference = {"name": "sepsis", "column": "status", "positive": "ILL", "negative": "well"}
    owner.create(f"studies/{study}/reference-standards/", reference)
    page = words(visit("viewer").get(f"/datasets/{untidy}/column/?name=crp"))
    # Rows, missing, below the limit, then from lowest to highest. Of <3, 12.5 and 48:
    assert "With the condition (ill) 3 0 1 below 3 below 12.5 12.5 30.25 48" in page
    assert "Without it (well) 2 1 1 below 3" in page
    assert "Other labels 1 0 0 7" in page
    assert "No outcome 1 0 0 9" in page


def test_labels_are_counted_by_outcome(visit, dataset):
    address = f"/datasets/{dataset['id']}/column/?name=grade&by=column:outcome"
    assert "Label good poor low 3 (75.0%) 1 (25.0%)" in words(visit("viewer").get(address))


@pytest.mark.parametrize("query", ["name=seen", "name=crp&by=column:seen", "name=mrn"])
def test_dates_and_identifiers_are_never_shown(visit, untidy, query):
    page = words(visit("viewer").get(f"/datasets/{untidy}/column/?{query}"))
    assert not re.search("2024-01|[0-9a-f]{20}", page)


def test_odd_columns_are_drawn(visit, owner, study):
    table = b"y,same,empty,huge,limits,endless\n0,1,,-1e308,<1,Inf\n1,1,,1e308,<1,Inf\n1,1,,0,2,1\n"
    version = owner.upload(study, table).json()
    for name in version["columns"]:
        address = f"/datasets/{version['id']}/column/?name={name}&by=column:y&scale=log"
        assert "nan" not in visit("viewer").get(address).text.partition("<main")[2]


def test_an_axis_has_round_ticks():
    assert Axis(3, 43, is_logarithmic=False).ticks == [((v - 3) / 40, v) for v in (10, 20, 30, 40)]
    assert [value for _, value in Axis(2, 200, is_logarithmic=True).ticks] == [3, 10, 30, 100]


def test_an_owner_erases_a_version_after_confirming(visit, dataset):
    address = f"/datasets/{dataset['id']}/"
    assert visit("analyst").post(f"{address}erase/").status_code == 403
    assert "cannot be undone" in words(visit("owner").get(f"{address}erase/"))
    assert Dataset.objects.get().status == "ready"
    page = words(visit("owner").post(f"{address}erase/", follow=True))
    assert "owner erased these data" in page
    assert visit("owner").get(f"{address}column/").status_code == 409


def test_an_import_is_followed_from_its_own_page(visit, owner, study, on_worker):
    address, client = f"/datasets/{owner.upload(study, b'1,2').json()['id']}/", visit("viewer")
    assert "Waiting for its turn" in words(client.get(address))
    assert "HX-Refresh" not in client.get(f"{address}progress/")
    work()
    assert "HX-Refresh" in client.get(f"{address}progress/")
    assert "No version was made" in words(client.get(address))


def test_choices_are_loaded_once_and_only_as_far_as_is_quick(owner, study, monkeypatch):
    owner.upload(study, b"mrn,nodes,grade\n1,0,a\n2,>=3,b\n3,1,a\n")
    version = Dataset.objects.get()
    monkeypatch.setattr(sizes, "MOST_CELLS", 6)
    ids, nodes, grade = column_choices(version)
    assert (ids.kind, ids.labels, grade.kind) == ("identifier", (), "unknown")
    assert [each.label for each in nodes.labels] == ["0", "1", ">=3"]
    assert [(each.label, each.count) for each in column_choice(version, "GRADE").labels] == [
        ("a", 2),
        ("b", 1),
    ]
    with CaptureQueriesContext(connection) as captured:
        column_choices(version)
    assert not captured


def test_definitions_that_were_picked_run_as_they_were_meant(visit, owner, study, dataset):
    client, new = visit("analyst"), f"/studies/{study}/%ss/new/"
    submit(client, new % "reference", {"column": "outcome"}, {"positive": ["poor"], "name": "bad"})
    refused = submit(client, new % "marker", {"column": "gcs"}, {"name": "coma"})
    assert "Say which values suggest the condition" in words(refused)
    assert Controls(refused.text).values["direction"] == []
    submit(client, new % "marker", {"column": "gcs"}, {"name": "coma", "direction": "Lower"})
    spec = {"method": "roc", "reference": "bad", "markers": ["coma"]}
    analysis = owner.create(f"studies/{study}/analyses/", spec)["id"]
    work()
    (marker,) = owner.read(f"analyses/{analysis}/")["result"]["markers"]
    assert marker["auc"]["estimate"] == GCS_AUC


def test_each_label_of_a_graded_marker_needs_a_place(visit, study, dataset):
    client, address = visit("analyst"), f"/studies/{study}/markers/new/?column=grade"
    two = {"direction": "Higher", "level0": "low", "level1": "middle"}
    assert "“high” has no grade" in words(submit(client, address, two))
    assert "“low” has two grades" in words(submit(client, address, two | {"level2": "low"}))
    submit(client, address, two | {"level2": "high"})
    assert Marker.objects.get().meaning["levels"] == ["low", "middle", "high"]


def test_a_third_label_is_never_taken_for_a_control(visit, study, untidy):
    client, address = visit("analyst"), f"/studies/{study}/references/new/?column=status"
    assert "say which are controls" in words(submit(client, address, {"positive": ["ill"]}))
    both = {"positive": ["ill"], "negative": ["ill"]}
    assert "and its absence" in words(submit(client, address, both))
    submit(client, address, both | {"negative": ["well"]})
    assert ReferenceStandard.objects.get().meaning["negative"] == ["well"]


@pytest.mark.parametrize(
    ("kind", "details"),
    [
        (Marker, {"column": "score", "direction": "both", "limits": [0.5, None]}),
        (Marker, {"column": "gone", "levels": ["b", "a"]}),
        (Marker, {"column": "grade", "levels": ["none", "low", "middle", "high"]}),
        (
            ReferenceStandard,
            {"column": "outcome", "positive": ["poor", "dead"], "negative": ["good"]},
        ),
        (
            ReferenceStandard,
            {"column": "outcome", "kind": "survival", "positive": ["poor"], "time": "gcs"},
        ),
        (
            ReferenceStandard,
            {"column": "grade", "kind": "ordinal", "levels": ["low", "middle", "high"]},
        ),
    ],
)
def test_renaming_a_definition_changes_nothing_else(visit, owner, study, dataset, kind, details):
    path, page = ("markers", "markers") if kind is Marker else ("reference-standards", "references")
    address = (
        f"/{page}/{owner.create(f'studies/{study}/{path}/', {'name': 'old', **details})['id']}/"
    )
    before = kind.objects.get().meaning
    assert submit(visit("analyst"), address, {"name": "new"}).status_code == 302
    assert kind.objects.values_list("name", "meaning").get() == ("new", before)
    visit("analyst").post(f"{address}delete/")
    assert not kind.objects.exists()


def test_hostile_names_stay_text(visit, owner, study):
    table = pd.DataFrame({HOSTILE: [HOSTILE, HOSTILE, "b", "b"], "x": [1, 2, 3, 4]})
    version = owner.upload(study, table.to_csv(index=False).encode(), name=HOSTILE).json()["id"]
    details = {"name": HOSTILE, "description": HOSTILE, "column": HOSTILE, "positive": HOSTILE}
    reference = owner.create(f"studies/{study}/reference-standards/", details)["id"]
    owner.create(f"studies/{study}/recipes/", {"name": HOSTILE})
    for address in [
        *(f"/datasets/{version}/{page}" for page in ("", "column/", "column/?name=x")),
        *(f"/studies/{study}/{page}" for page in ("data/", "markers/", "markers/new/")),
        *(f"/references/{reference}/{page}" for page in ("", "delete/")),
    ]:
        page = visit("analyst").get(address).text
        assert (escape(HOSTILE) in page, "<img src=x" in page) == (True, False), address


def test_a_grade_beyond_a_limit_keeps_its_name_as_a_group(visit, owner, study):
    version = owner.upload(study, b"nodes,crp\n0,1\n>=3,2\n1,3\n>=3,4\n").json()["id"]
    page = words(visit("viewer").get(f"/datasets/{version}/column/?name=crp&by=column:nodes"))
    assert "0 n = 1 1 n = 1 >=3 n = 2" in page
    assert "4.5" not in page
    assert "nodes 0 1 1 1 >=3 2" in words(visit("viewer").get(f"/datasets/{version}/"))
