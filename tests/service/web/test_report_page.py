"""The Report page."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analyses.models import Analysis
from analyses.services import reports
from analyses.web.manuscript import reports as page
from tests.service.api import work

CHOICES = {"format": "pdf", "checklist": "tripod"}


def boxes(reply):
    found = re.findall(r'name="analyses" value="([^"]+)"([^>]*)>', reply.text)
    return [(pk, "checked" in rest) for pk, rest in found]


@pytest.fixture
def three(submit):
    """Newest first."""
    ids = [submit(title=title) for title in ("<i>First</i>", "Second", "Third")]
    work()
    return ids[::-1]


def test_a_study_with_no_result_has_nothing_to_tick(visit, study, submit):
    submit()
    assert "nothing to report" in visit("viewer").get(f"/studies/{study}/report/").text


def test_results_are_ticked_but_not_their_reproductions(visit, owner, study, three):
    owner.create(f"analyses/{three[0]}/reproduce/")
    work()
    reply = visit("viewer").get(f"/studies/{study}/report/")
    assert boxes(reply) == [(pk, True) for pk in three]
    assert "&lt;i&gt;First" in reply.text


def test_the_ticked_ones_are_reported_oldest_first(visit, study, three, monkeypatch):
    def titles(material, *_):
        return "|".join(finding.title for finding in material.findings).encode()

    monkeypatch.setattr(reports, "write", titles)
    reply = visit("viewer").post(f"/studies/{study}/report/", CHOICES | {"analyses": three[:2]})
    assert (reply["Content-Type"], reply.content) == ("application/pdf", b"Second|Third")


def test_past_the_limit_the_page_says_so_and_a_refusal_keeps_every_tick(
    visit, study, three, monkeypatch
):
    monkeypatch.setattr(page, "PAGE_SIZE", 2)
    monkeypatch.setattr(reports, "MOST_ANALYSES", 1)
    Analysis.objects.update(created_at="2026-01-01T00:00Z")  # as in one batch
    three.sort(reverse=True)
    client, address = visit("viewer"), f"/studies/{study}/report/"
    first = client.get(address)
    assert "this study has more" in first.text
    assert boxes(client.get(re.search(r'hx-get="([^"]+)"', first.text)[1])) == [(three[2], False)]
    refused = client.post(address, CHOICES | {"analyses": three[1:]})
    assert (refused.status_code, "for one report, not 2" in refused.text) == (400, True)
    assert boxes(refused) == list(zip(three, [False, True, True], strict=True))
    assert re.findall(r'value="(\w+)" required checked', refused.text) == ["pdf", "tripod"]
    assert "Tick at least one" in client.post(address, CHOICES).text


def test_its_queries_do_not_grow_and_count_nothing(visit, study, submit):
    client, counts = visit("viewer"), []
    for _ in range(2):
        submit(), submit()
        work()
        with CaptureQueriesContext(connection) as queries:
            client.get(f"/studies/{study}/report/")
        counts.append(len(queries))
        assert not any("COUNT(" in query["sql"] for query in queries)
    assert counts[0] == counts[1]


def test_one_analysis_downloads_from_its_page(visit, submit):
    analysis, client = submit(), visit("viewer")
    work()
    assert f'action="/analyses/{analysis}/report/"' in client.get(f"/analyses/{analysis}/").text
    assert client.get(f"/analyses/{analysis}/report/", CHOICES).content.startswith(b"%PDF")
