import pytest

from stats_engine import METHODS, complete_spec
from tests.service.api import refusal, work
from tests.service.examples import GCS_AUC, REFERENCE, SCORE_AUC, SPEC


@pytest.fixture
def marker(owner, study):
    body = {"name": "gcs", "column": "gcs", "direction": "lower"}
    return owner.create(f"studies/{study}/markers/", body)


@pytest.fixture
def reference(owner, study):
    return owner.create(f"studies/{study}/reference-standards/", {"name": "truth", **REFERENCE})


def aucs(owner, analysis):
    work()
    entries = owner.read(f"analyses/{analysis}/")["result"]["markers"]
    return {entry["name"]: entry["auc"]["estimate"] for entry in entries}


@pytest.mark.parametrize("name", ["gcs", "GCS "])
def test_a_name_means_the_studys_definition_and_else_a_column(
    owner, submit, marker, reference, name
):
    analysis = submit(reference="truth", markers=[name, "score"])
    assert aucs(owner, analysis) == {"gcs": GCS_AUC, "score": SCORE_AUC}


@pytest.mark.parametrize(
    ("typo", "nearest"),
    [
        ({"markers": ["Glasgwo"]}, "Glasgow"),
        ({"markers": ["scoer"]}, "score"),
        ({"reference": "turth"}, "truth"),
        ({"reference": "outcom"}, "outcome"),
    ],
)
def test_a_mistyped_name_is_told_the_nearest_definition_or_column(
    owner, study, dataset, reference, typo, nearest
):
    owner.create(f"studies/{study}/markers/", {"name": "Glasgow", "column": "gcs"})
    reply = owner.call("POST", f"studies/{study}/analyses/", SPEC | typo)
    assert f'Did you mean "{nearest}"' in refusal(reply, 400)


@pytest.mark.parametrize("name", ["multiclass", "concordance", "fuzzy"])
def test_a_standard_that_is_not_binary_is_used_by_name(owner, study, name):
    table, spec = METHODS[name].example_table(), METHODS[name].examples[0]
    owner.upload(study, table.to_csv(index=False).encode())
    owner.create(f"studies/{study}/reference-standards/", {"name": "T", **spec["reference"]})
    by_name = spec | {"reference": "T"}
    analysis = owner.create(f"studies/{study}/analyses/", by_name)
    assert analysis["spec"] == complete_spec(spec, list(table)).to_dict()
    refused = owner.call(
        "POST", f"studies/{study}/analyses/", by_name | {"method": "roc", "options": {}}
    )
    assert 'of kind "binary"' in refusal(refused, 400)


def test_another_studys_definitions_do_not_apply(owner, group, submit):
    other = owner.create("studies/", {"group": group, "name": "Other"})["id"]
    owner.create(f"studies/{other}/markers/", {"name": "score", "column": "gcs"})
    assert aucs(owner, submit()) == {"score": SCORE_AUC}


def test_edits_change_new_analyses_and_leave_frozen_ones(owner, submit, marker, reference):
    frozen = submit(reference="truth", markers=["gcs"])
    edited = owner.call("PATCH", f"markers/{marker['id']}/", {"direction": "higher"}).json()
    assert (edited["column"], edited["direction"]) == ("gcs", "higher")
    later = submit(reference="truth", markers=["gcs"])
    owner.call("DELETE", f"reference-standards/{reference['id']}/")

    assert aucs(owner, frozen) == {"gcs": GCS_AUC}
    assert aucs(owner, later) == {"gcs": 1 - GCS_AUC}
    assert aucs(owner, owner.create(f"analyses/{frozen}/reproduce/")["id"]) == {"gcs": GCS_AUC}


def test_a_name_is_used_once_in_a_study(owner, study, marker):
    reply = owner.call("POST", f"studies/{study}/markers/", {"name": "GCS", "column": "score"})
    assert 'already has a marker "gcs"' in refusal(reply, 409)


@pytest.mark.parametrize(
    ("kind", "body", "cause"),
    [
        ("markers", {"name": "a", "column": "a", "directoin": "lower"}, '"direction"'),
        ("markers", {"name": "a", "column": "a", "direction": "up"}, "higher"),
        ("markers", {"name": "a"}, "column is required"),
        ("reference-standards", {"column": "a"}, "name is required"),
        ("reference-standards", {"name": "a", "column": "a", "kind": "survival"}, '"time"'),
    ],
)
def test_the_engines_rules_apply(owner, study, kind, body, cause):
    assert cause in refusal(owner.call("POST", f"studies/{study}/{kind}/", body), 400)


def test_an_edit_is_judged_together_with_what_stays(owner, reference):
    path = f"reference-standards/{reference['id']}/"
    assert "cannot be both" in refusal(owner.call("PATCH", path, {"negative": "poor"}), 400)
    assert owner.read(path) == reference
