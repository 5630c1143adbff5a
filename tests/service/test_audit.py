"""What the trail holds, and how it is read. test_access.py checks that every write reaches it."""

import csv
import io
from urllib.parse import quote

import pytest
from django.db import IntegrityError, connection
from django.test.utils import CaptureQueriesContext

from analyses.append_only import TABLE as AUDIT_TABLE
from analyses.models import AuditEntry, Dataset, ResearchGroup, Study, writing
from analyses.services import audit, audit_export, audit_wording
from analyses.services.datasets import hand_out_summaries
from analyses.services.users import issue_token
from tests.service.api import refusal
from tests.service.examples import TABLE
from tests.service.holdings import unchanged

SQLITE_ONLY = pytest.mark.skipif(connection.vendor != "sqlite", reason="in SQLite's own words")


def entries(caller, group, query=""):
    return caller.read(f"groups/{group}/audit/?{query}")["results"]


def rows_of(caller, group, query=""):
    reply = caller.call("GET", f"groups/{group}/audit/csv/?{query}", Accept="text/csv")
    assert reply.status_code == 200, reply.content
    return list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"))))


def test_the_trail_says_who_did_what_in_plain_words(cast, group, study, dataset):
    owner = cast.owner
    marker = cast.analyst.create(f"studies/{study}/markers/", {"name": "GCS", "column": "gcs"})
    for _ in range(2):  # the second time changes nothing, and is no deed
        cast.analyst.call("PATCH", f"markers/{marker['id']}/", {"direction": "lower"})
        owner.call(
            "PATCH", f"members/{cast.viewer.user.memberships.get().pk}/", {"role": "analyst"}
        )
    hand_out_summaries(actor=cast.viewer.user, dataset=Dataset.objects.get(), names=["gcs"])
    cast.viewer.call("DELETE", f"members/{cast.viewer.user.memberships.get().pk}/")

    assert [entry["description"] for entry in reversed(entries(owner, group))] == [
        "owner created the group “Neurology”.",
        "owner created the study “Stroke”.",
        f"owner uploaded data (files: 1, bytes: {len(TABLE)}).",
        "analyst defined the marker “GCS”.",
        "analyst edited the marker “GCS” (changed: direction).",
        "owner changed the role of viewer (role: analyst, was: viewer).",
        "viewer read a summary of the columns in version 1 of the data (columns: 1).",
        "viewer left the group (was: analyst).",
    ]


def test_an_unknown_action_and_the_operators_deeds_read_well(owner, group, study):
    audit.record(owner.user, "data_sheet.printed", Study.objects.get(), in_colour=True)
    issue_token(owner.user)
    by_operator, unknown, *_ = entries(owner, group)
    assert unknown["description"] == "owner printed the data sheet “Stroke” (in colour: yes)."
    assert by_operator["description"].startswith("The operator issued the token")
    assert (by_operator["created_by"], by_operator["token"]) == (None, None)
    ours = ResearchGroup.objects.get()
    labels = map(audit_wording.action_label, audit.actions_in(actor=owner.user, group=ours))
    assert list(labels) == ["Data sheet printed", "Group created", "Study created", "Token issued"]


def test_a_deed_and_its_entry_stand_or_fall_together(owner, group, study, anywhere, monkeypatch):
    def fail(*_, **__):
        raise RuntimeError

    monkeypatch.setattr(audit, "record_in", fail)
    with unchanged():
        with pytest.raises(RuntimeError):
            owner.upload(study, TABLE)
        with pytest.raises(RuntimeError):
            owner.call("PATCH", f"studies/{study}/", {"name": "New"})


def test_no_file_name_column_or_cell_is_ever_on_the_trail(owner, group, study, anywhere):
    table, name = b"Smith_outcome,Smith_score\nSmith,1\nJones,2\n", "Smith.csv"
    owner.upload(study, table, name, to="inventory")
    dataset = owner.send(study, table, name=name)["id"]
    owner.send(study, table, name=name)
    truth = {"name": "truth", "column": "Smith_outcome", "positive": "Smith"}
    defined = owner.create(f"studies/{study}/reference-standards/", truth)["id"]
    owner.call("PATCH", f"reference-standards/{defined}/", {"positive": "Jones"})
    owner.read(f"datasets/{dataset}/summary/?column=Smith_score")
    for _ in range(2):
        owner.call("POST", f"datasets/{dataset}/erase/", {"results": "keep"})

    actions = [entry["action"] for entry in entries(owner, group)]
    for once in (
        "dataset.uploaded",
        "dataset.uploaded_again",
        "dataset.summarised",
        "dataset.erased",
    ):
        assert actions.count(once) == 1
    stored = str(list(AuditEntry.objects.values()))
    assert "Smith" not in stored
    assert "Jones" not in stored


def test_the_database_itself_refuses_to_change_the_trail(group):
    statements = [f"UPDATE {AUDIT_TABLE} SET action = 'x'", f"DELETE FROM {AUDIT_TABLE}"]
    if connection.vendor == "sqlite":
        statements.append(f"INSERT OR REPLACE INTO {AUDIT_TABLE} SELECT * FROM {AUDIT_TABLE}")
    else:
        statements.append(f"TRUNCATE {AUDIT_TABLE}")
    for statement in statements:
        with pytest.raises(IntegrityError, match="append-only"), writing():
            connection.cursor().execute(statement)
    assert AuditEntry.objects.get().action == "group.created"


def test_filters_narrow_the_list_and_the_file_alike(cast, group, study, theirs):
    script = cast.analyst.limited(study=study)
    script.call("PATCH", f"studies/{study}/", {"name": "Renamed"})
    edited, issued, created, _ = entries(cast.owner, group)
    assert edited["token_name"] == "Limited"
    middle = f"since={quote(created['created_at'])}&until={quote(edited['created_at'])}"
    for query, expected in {
        f"study={study}&user=owner": [created],
        f"study={theirs['studies']}": [],
        "user=analyst": [edited, issued],
        "user=nobody": [],
        f"token={edited['token']}": [edited],
        "action=study.created": [created],
        middle: [issued, created],
        "until=2020-01-01": [],
    }.items():
        assert entries(cast.owner, group, query) == expected, query
        in_file = [row["description"] for row in rows_of(cast.owner, group, query)]
        assert in_file == [entry["description"] for entry in expected], query
    assert entries(cast.owner, group)[0]["action"] == "trail.downloaded"


def test_a_bad_filter_or_too_long_a_file_is_refused(owner, group, study, monkeypatch):
    for query in ["since=Monday", "since=0001-01-01T00:00%2B05:00", "user=", "who=a", "user=%00"]:
        for path in ("audit/", "audit/csv/"):
            refusal(owner.call("GET", f"groups/{group}/{path}?{query}"), 400)
    monkeypatch.setattr(audit_export, "MOST_ENTRIES", 1)
    assert "shorter period" in refusal(owner.call("GET", f"groups/{group}/audit/csv/"), 400)
    assert len(rows_of(owner, group, f"study={study}")) == 1


def test_a_name_is_no_formula_in_the_file(owner, group):
    owner.create("studies/", {"group": group, "name": '=HYPERLINK("x"),\nGröße'})
    row = rows_of(owner, group)[0]
    assert row["study"] == row["target"] == '\'=HYPERLINK("x"),\nGröße'


@SQLITE_ONLY
def test_a_page_is_read_off_an_index_whatever_the_filter(owner, group, study):
    for query, index in {
        "since=2020-01-01": "audit_newest_first",
        f"study={study}": "audit_by_study",
        "user=owner": "audit_by_user",
        f"token={study}": "audit_by_token",
        "action=study.created": "audit_by_action",
    }.items():
        with CaptureQueriesContext(connection) as queries:
            entries(owner, group, query)
        plan = str(
            connection.cursor().execute(f"EXPLAIN QUERY PLAN {queries[-1]['sql']}").fetchall()
        )
        assert index in plan, plan
        assert "TEMP B-TREE" not in plan, plan
