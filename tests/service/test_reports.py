"""Reports over REST."""

import io
import json
import uuid

import docx
import pytest

from analyses.jobs import waiting
from analyses.models import Analysis, AuditEntry
from analyses.reports.documents import CHECKLISTS
from analyses.reports.documents.composing import compose
from analyses.services import report_material, reports
from tests.reports.documents.reading import CLINIC, RECIPE, REFERENCE, all_text, rows_in
from tests.service.api import refusal, work


@pytest.fixture
def documents(monkeypatch):
    """What each report would hold, without the time that its figures take."""
    composed = []

    def write(material, file_format, checklist, deadline):
        composed.append(compose(material, CHECKLISTS[checklist]))
        return b"report"

    monkeypatch.setattr(reports, "write", write)
    return composed


def headings(document):
    return [block.text for block in document.blocks if getattr(block, "level", None) == 2]


def test_a_viewer_downloads_a_study_and_the_trail_says_so(cast, study, submit):
    analysis = submit(title="Main", purpose="planned", notes="As in the protocol.")
    work()
    reply = cast.viewer.call("GET", f"studies/{study}/report/?checklist=tripod", Accept="text/html")
    assert reply["Content-Disposition"] == 'attachment; filename="report-stroke.docx"'
    file = docx.Document(io.BytesIO(reply.content))
    text = "\n".join(paragraph.text for paragraph in file.paragraphs)
    for words in ("Analysis 1 (planned)", "As in the protocol.", analysis, "TRIPOD+AI checklist"):
        assert words in text
    assert (file.core_properties.title, file.core_properties.author) == ("Stroke", "viewer")
    entry = AuditEntry.objects.get(action="report.downloaded")
    assert (entry.created_by.username, str(entry.target_id)) == ("viewer", study)
    assert entry.details == {"format": "docx", "checklist": "tripod", "analyses": 1}


def test_the_appendix_accounts_for_all_and_lists_the_latest(
    owner, study, submit, documents, monkeypatch
):
    first, second = submit(title="First", purpose="planned"), submit(title="Second")
    owner.call("POST", f"analyses/{submit(title='Third')}/cancel/")
    failed = submit(title="Fourth")
    work()
    Analysis.objects.filter(pk=failed).update(status="failed")
    again = owner.create(f"analyses/{first}/reproduce/")["id"]
    work()
    owner.call("PATCH", f"analyses/{second}/", {"purpose": "planned"})
    monkeypatch.setattr(report_material, "MOST_LISTED", 4)
    owner.call("GET", f"studies/{study}/report/")
    owner.call("GET", f"studies/{study}/report/?analyses={again},{second}")
    whole, chosen = documents
    assert headings(whole) == ["Analysis 1. First", "Analysis 2. Second"]
    assert rows_in(whole, "by state and kind") == [
        ["Succeeded", "2", "0", "1", "3"],
        ["Cancelled", "0", "1", "0", "1"],
        ["Failed", "0", "1", "0", "1"],
        ["All", "2", "2", "1", "5"],
    ]
    assert [row[-3:] for row in rows_in(whole, "The latest 4 analyses")] == [
        ["planned*", "succeeded", "2"],
        ["exploratory", "cancelled", "–"],
        ["exploratory", "failed", "–"],
        ["reproduction", "succeeded", "–"],
    ]
    assert headings(chosen)[1] == "Analysis 2. Second"
    assert f"It repeats analysis {first}, and its result is identical." in all_text(chosen)


def test_an_erased_version_still_gives_a_report_that_says_less(owner, study, documents):
    dataset = owner.upload(study, CLINIC, name="clinic.csv", recipe=json.dumps(RECIPE)).json()
    spec = {"method": "roc", "reference": REFERENCE, "markers": ["a"]}
    analysis = owner.create(f"studies/{study}/analyses/", spec)["id"]
    work()
    owner.call("GET", f"analyses/{analysis}/report/")
    owner.call("POST", f"datasets/{dataset['id']}/erase/", {"results": "keep"})
    owner.call("GET", f"analyses/{analysis}/report/")
    before, after = documents
    assert rows_in(before, "Numbers analysed") == [["a", "1", "1", "8", "4", "4"]]
    assert rows_in(after, "Numbers analysed") == [["a", "1", "3", "8", "4", "4"]]
    for words in ("clinic.csv", "age of at least 18", "Characteristics"):
        assert words in all_text(before)
        assert words not in all_text(after)
    assert "because the data have been erased" in all_text(after)
    assert dataset["sha256"] in all_text(after)


def test_what_cannot_be_reported_is_refused_and_leaves_no_entry(
    owner, group, study, submit, monkeypatch
):
    def refused(path, status):
        return refusal(owner.call("GET", path), status)

    whole, queued = f"studies/{study}/report/", submit()
    assert "nothing to report" in refused(whole, 409)
    assert "is queued" in refused(f"analyses/{queued}/report/", 409)
    assert "is queued" in refused(f"{whole}?analyses={queued}", 409)
    submit()
    work()
    other = owner.create("studies/", {"group": group, "name": "Other"})["id"]
    assert "no analysis with the id" in refused(f"studies/{other}/report/?analyses={queued}", 404)
    assert "analyses" in refused(f"{whole}?analyses=first", 400)
    assert "docx" in refused(f"{whole}?format=odt", 400)
    many = ",".join(str(uuid.uuid4()) for _ in range(51))
    assert "from 1 to 50 analyses for one report, not 51" in refused(
        f"{whole}?analyses={many}", 400
    )
    for limit, value, words in [
        ("MOST_ANALYSES", 1, "this study has more"),
        ("MOST_RESULT_BYTES", 100, "rocservice export"),
        ("LONGEST", 0, "stopped after 0 seconds"),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(reports, limit, value)
            assert words in refused(whole, 400)
    monkeypatch.setattr(waiting._places, "acquire", lambda blocking: False)
    with reports.SHORT_REPORTS.take():
        assert "writing as many reports" in refused(whole, 429)
    assert not AuditEntry.objects.filter(action="report.downloaded").exists()
