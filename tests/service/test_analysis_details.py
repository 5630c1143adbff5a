"""Titles, notes and purposes over REST, and what analyses leave in the audit trail."""

import pytest

from analyses import text_index
from analyses.api.analysis_serializers import NO_ANSWER
from analyses.models import Analysis, AuditEntry
from tests.service.api import refusal, work
from tests.service.examples import SPEC


def trail():
    entries = AuditEntry.objects.filter(target_id__in=Analysis.objects.values("pk"))
    return [(e.action, e.created_by.username, e.details) for e in entries.order_by("created_at")]


def test_details_are_given_at_submission_singly_and_in_a_batch(owner, study, dataset):
    details = {"title": "Main", "notes": "As in the protocol", "purpose": "planned"}
    assert owner.create(f"studies/{study}/analyses/", SPEC | details).items() >= details.items()
    address = f"studies/{study}/analyses/batch/"
    said, plain = owner.create(address, {"specs": [SPEC | details, SPEC | {"title": None}]})[
        "results"
    ]
    assert said.items() >= details.items()
    assert (plain["title"], plain["purpose"]) == ("", "exploratory")
    assert said["spec"] == plain["spec"]
    wrong = owner.call("POST", address, {"specs": [SPEC, SPEC | {"purpose": "final"}]})
    assert refusal(wrong, 400).startswith("specs.1: purpose")
    assert trail() == [
        ("analysis.submitted", "owner", {"purpose": "planned"}),
        ("batch.submitted", "owner", {"analyses": 2, "planned": 1}),
    ]


def test_a_lists_rows_are_the_analyses_without_their_results(owner, study, submit):
    original = submit(title="First")
    owner.call("PATCH", f"analyses/{original}/", {"purpose": "planned"})
    work()
    owner.create(f"analyses/{original}/reproduce/")
    work()
    owner.create(f"analyses/{original}/reproduce/")
    rows = owner.read(f"studies/{study}/analyses/")["results"]
    assert [row["reproduces"] and row["reproduces"]["identical"] for row in rows[:2]] == [
        None,
        True,
    ]
    for row in rows:
        whole = owner.read(f"analyses/{row['id']}/")
        assert row == {key: whole[key] for key in whole.keys() - {"rerun_of", *NO_ANSWER}}


def test_a_purpose_is_marked_while_it_differs_from_the_submitted_one(owner, submit):
    address = f"analyses/{submit(title='First')}/"
    work()

    def edit(**changes):
        return owner.call("PATCH", address, changes).json()

    assert edit(notes="Mrs Smith", purpose="exploratory")["purpose_changed_at"] is None
    changed = edit(purpose="planned")
    assert (changed["title"], changed["notes"]) == ("First", "Mrs Smith")
    assert changed["purpose_changed_at"]
    assert owner.create(f"{address}reproduce/")["purpose_changed_at"]
    assert edit(purpose="exploratory")["purpose_changed_at"] is None
    assert "seed" in refusal(owner.call("PATCH", address, {"seed": 2}), 400)
    assert [details for action, _, details in trail() if action == "analysis.edited"] == [
        {"changed": ["notes"]},
        {"changed": ["purpose"], "former_purpose": "exploratory"},
        {"changed": ["purpose"], "former_purpose": "planned"},
    ]


@pytest.mark.parametrize("most_candidates", [0, 100], ids=["common words", "rare words"])
def test_search_covers_titles_notes_markers_and_methods(
    owner, study, submit, monkeypatch, most_candidates
):
    monkeypatch.setattr(text_index, "MOST_CANDIDATES", most_candidates)
    titled = submit(title="Größe 100%", purpose="planned")
    compared = submit(method="compare", markers=["score", {"column": "gcs", "name": "Coma"}])
    owner.call("PATCH", f"analyses/{compared}/", {"notes": 'Étude "NOT" a*b'})

    def found(query):
        return [row["id"] for row in owner.read(f"studies/{study}/analyses/?{query}")["results"]]

    for words in ("étude", "gcs", "COMA", "comparison score", '"not"', "a*b", "tu"):
        assert found(f"search={words}") == [compared]
    assert found("search=GRÖSSE") == found("search=%25") == found("purpose=planned") == [titled]
    assert found("search=higher") == found("search=größe gcs") == []


def test_polling_leaves_one_entry_for_each_reader_of_a_result(cast, submit):
    finished, cancelled = submit(), submit()
    cast.viewer.read(f"analyses/{finished}/")
    cast.analyst.call("POST", f"analyses/{cancelled}/cancel/")
    work()
    for reader in (cast.viewer, cast.viewer, cast.analyst):
        reader.read(f"analyses/{finished}/presentation/")
        reader.read(f"analyses/{finished}/")
    cast.viewer.create(f"analyses/{finished}/reproduce/")
    assert [(action, who) for action, who, _ in trail()[2:]] == [
        ("analysis.cancelled", "analyst"),
        ("analysis.viewed", "viewer"),
        ("analysis.viewed", "analyst"),
        ("analysis.reproduced", "viewer"),
    ]
