"""Webhooks, their log, and a person's email address, on the pages."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from analyses.models import AuditEntry, Delivery, Lane, User, Webhook
from analyses.web.webhooks import log
from tests.service.receivers import answer, send_all


@pytest.fixture
def hook(owner, study, receiver):
    made = owner.create(f"studies/{study}/webhooks/", {"url": f"{receiver.url}/<i>"})
    return f"/webhooks/{made['id']}/"


def test_an_owner_makes_tests_retries_and_deletes_a_webhook(visit, study, receiver):
    owner, form = visit("owner"), {"url": receiver.url, "events": "alert.raised"}
    [secret] = re.findall(r"whsec_[^<]+", owner.post(f"/studies/{study}/webhooks/new/", form).text)
    hook = Webhook.objects.get().get_absolute_url()
    waiting = owner.post(f"{hook}test/", follow=True).text
    assert "hx-trigger" in waiting
    assert secret not in waiting

    receiver.script = [answer(500)]
    send_all()
    refused = owner.get(hook).text
    assert "The receiver answered 500." in refused
    assert "hx-trigger" not in refused
    owner.post(f"/deliveries/{Delivery.objects.get().pk}/retry/")
    send_all()
    assert receiver.received[1].verified(secret)["type"] == "webhook.test"
    assert "Retry" not in owner.get(hook).text

    assert secret not in owner.post(f"{hook}secret/").text
    assert "Signs too" in owner.get(hook).text
    assert "Send a test" not in owner.post(f"{hook}edit/", form, follow=True).text  # now off
    assert "is deleted" in owner.post(f"{hook}delete/", follow=True).text
    assert owner.get(hook).status_code == 404


def test_a_refused_address_is_kept_and_explained(visit, study):
    form = {"url": "https://other.test/in", "events": "analysis.finished"}
    reply = visit("owner").post(f"/studies/{study}/webhooks/new/", form)
    assert reply.status_code == 400
    assert "may not contact https://other.test." in reply.text
    assert 'value="https://other.test/in"' in reply.text


def test_only_owners_see_an_address_and_it_stays_text(visit, study, hook):
    for path in (hook, f"/studies/{study}/notifications/"):
        assert "/&lt;i&gt;" in visit("owner").get(path).text
        assert visit("analyst").get(path).status_code == 403
    assert "Notifications" not in visit("analyst").get(f"/studies/{study}/").text


def test_a_missing_worker_shows(visit, study, hook):
    owner, page = visit("owner"), f"/studies/{study}/notifications/"
    owner.post(f"{hook}test/")
    assert "Nothing is being sent" not in owner.get(page).text
    a_while_ago = timezone.now() - timedelta(minutes=3)
    Delivery.objects.update(due_at=a_while_ago)
    Lane.objects.update(free_at=a_while_ago)
    assert "Nothing is being sent" in owner.get(page).text


def test_the_log_pages_through_one_moment_with_a_fixed_number_of_queries(
    visit, owner, study, hook, receiver, monkeypatch
):
    monkeypatch.setattr(log, "PAGE", 3)
    client, page = visit("owner"), f"/studies/{study}/notifications/"

    def n_queries():
        with CaptureQueriesContext(connection) as queries:
            client.get(page)
        return len(queries)

    client.post(f"{hook}test/")
    with_one = n_queries()
    for _ in range(4):
        other = owner.create(f"studies/{study}/webhooks/", {"url": receiver.url})
        owner.create(f"webhooks/{other['id']}/test/")
    assert n_queries() == with_one

    Delivery.objects.update(created_at=timezone.now())
    first = client.get(page, {"status": "waiting"}).context
    second = client.get(page, {"status": "waiting", "before": first["older"]}).context
    assert {*first["deliveries"], *second["deliveries"]} == set(Delivery.objects.all())
    assert (len(second["deliveries"]), second["older"]) == (2, None)
    for bad in ({"status": "lost"}, {"before": "1"}):
        assert client.get(page, bad).status_code == 404


def test_a_person_gives_an_address_which_the_trail_does_not_quote(visit, group):
    viewer = visit("viewer")
    assert viewer.post("/account/email/", {"email": "a@b.test\nBcc: e@f.test"}).status_code == 400
    assert "ada@b.test" in viewer.post("/account/email/", {"email": "ada@b.test"}, follow=True).text
    assert User.objects.get(username="viewer").email == "ada@b.test"
    assert AuditEntry.objects.get(action="account.address_changed").details == {}
