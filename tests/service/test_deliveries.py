"""The outbox: webhooks against a real receiver, through faults of both sides."""

import threading
from datetime import timedelta

import pytest
from django.test import override_settings
from django.utils import timezone
from standardwebhooks import WebhookVerificationError

from analyses import outbox, tasks
from analyses.deliveries import lanes, outcomes, sending, upkeep, webhooks
from analyses.jobs import lifecycle
from analyses.jobs.failures import Failure
from analyses.models import (
    Analysis,
    AuditEntry,
    Delivery,
    Lane,
    Membership,
    Queue,
    User,
    Webhook,
    writing,
)
from analyses.services import webhooks as managing
from rocservice import origins
from rocservice.celery import app
from rocservice.monitoring.metrics import of_database
from tests.service.api import refusal, together, work
from tests.service.receivers import answer, hang, let_time_pass, receiving, send_all

ANALYSES = {"events": ["analysis.finished"]}


@pytest.fixture
def hook(owner, study, receiver):
    return owner.create(
        f"studies/{study}/webhooks/", {"url": f"{receiver.url}/in?k=s3cr3t", **ANALYSES}
    )


@pytest.fixture
def queue_test(owner, hook):
    return lambda: owner.create(f"webhooks/{hook['id']}/test/")["id"]


def states():
    return list(Delivery.objects.order_by("created_at").values_list("status", "attempts"))


def seconds_until_next(delivery):
    return (Delivery.objects.get(pk=delivery).next_attempt_at - timezone.now()).total_seconds()


def test_each_final_state_is_announced_once_signed_and_without_results(
    owner, study, dataset, submit, hook, receiver, settings
):
    settings.PUBLIC_URL = "https://roc.test"
    owner.create(f"studies/{study}/webhooks/", {"url": f"{receiver.url}/only-alerts"})
    failed = submit()
    lifecycle.fail(lifecycle.claim_next(Queue.SHORT, "worker"), Failure("invalid", "a cell"))
    cancelled = submit()
    for _ in range(2):
        owner.call("POST", f"analyses/{cancelled}/cancel/")
    succeeded = submit(title="Mrs Smith")
    work()
    send_all()

    told = [request.verified(hook["secret"]) for request in receiver.received]
    assert [(each["data"]["id"], each["data"]["status"]) for each in told] == [
        (failed, "failed"),
        (cancelled, "cancelled"),
        (succeeded, "succeeded"),
    ]
    assert told[2]["type"] == "analysis.finished"
    assert told[2]["data"] == {
        "id": succeeded,
        "study": study,
        "dataset": dataset["id"],
        "method": Analysis.objects.get(pk=succeeded).method,
        "status": "succeeded",
        "links": {
            "page": "https://roc.test" + Analysis.objects.get(pk=succeeded).get_absolute_url(),
            "api": f"https://roc.test/api/v1/analyses/{succeeded}/",
        },
    }
    [logged] = owner.read(f"studies/{study}/deliveries/?subject={succeeded}")["results"]
    assert (logged["id"], logged["status"], logged["payload"]) == (
        receiver.ids[2],
        "delivered",
        told[2],
    )
    assert "not sent twice" in refusal(owner.call("POST", f"deliveries/{logged['id']}/retry/"), 409)


def test_a_delivery_lasts_only_if_its_event_does(submit, hook):
    analysis = Analysis.objects.get(pk=submit())

    def cancel_and_crash():
        with writing():
            lifecycle.cancel(analysis)
            assert states() == [("waiting", 0)]
            raise MemoryError

    with pytest.raises(MemoryError):
        cancel_and_crash()
    assert states() == []


def test_a_secret_is_shown_once_stored_sealed_and_replaced_without_a_gap(
    owner, hook, receiver, queue_test
):
    address, old = f"webhooks/{hook['id']}/", hook["secret"]
    new = owner.call("POST", f"{address}rotate/").json()["secret"]
    kept = str([owner.read(address), *Webhook.objects.values(), *AuditEntry.objects.values()])
    assert not any(secret.removeprefix("whsec_") in kept for secret in (old, new))
    assert "s3cr3t" not in str(list(AuditEntry.objects.values()))
    queue_test()
    send_all()
    Webhook.objects.update(old_secret_until=timezone.now())
    queue_test()
    send_all()
    during, after = receiver.received
    assert during.verified(old) == during.verified(new)
    assert after.verified(new)["type"] == "webhook.test"
    with pytest.raises(WebhookVerificationError):
        after.verified(old)


def test_a_mistyped_filter_of_webhooks_is_refused(owner, study, hook):
    path = f"studies/{study}/webhooks/?enabled="
    assert [len(owner.read(path + word)["results"]) for word in ("true", "false")] == [1, 0]
    assert "enabled" in refusal(owner.call("GET", path + "385"), 400)


def test_a_bad_webhook_is_refused_by_name(owner, study, hook, receiver, monkeypatch):
    def refused(status, **body):
        return refusal(owner.call("POST", f"studies/{study}/webhooks/", body), status)

    assert "may not contact https://other.test." in refused(400, url="https://other.test/x")
    assert "events" in refused(400, url=receiver.url, events=[])
    edit = owner.call("PATCH", f"webhooks/{hook['id']}/", {"url": "https://other.test"})
    assert "may not contact" in refusal(edit, 400)
    monkeypatch.setattr(managing, "MOST_IN_A_STUDY", 1)
    assert "Delete one first" in refused(409, url=receiver.url)


def test_failures_are_retried_ever_later_with_one_id_and_given_up_after_days(
    owner, hook, receiver, queue_test
):
    receiver.script = [answer(500, b"a private page"), answer(302), *[answer(401)] * 11]
    delivery, pauses = queue_test(), []
    for _ in range(12):
        send_all()
        pauses.append(Delivery.objects.get().due_at - Delivery.objects.get().attempted_at)
        let_time_pass()
    expected = [5, 10, 20, 40, 80, 160, 320, 640, 1280, 2560, 3600, 3600]
    assert [pause.total_seconds() for pause in pauses] == pytest.approx(expected, rel=0.4)

    Delivery.objects.update(queued_at=timezone.now() - timedelta(days=3))
    send_all()
    logged = owner.read(f"deliveries/{delivery}/")
    assert (logged["status"], logged["next_attempt_at"]) == ("failed", None)
    assert logged["outcome"] == "Given up after 3 days. The receiver answered 401."

    owner.call("POST", f"webhooks/{hook['id']}/retry/")
    send_all()
    assert states() == [("delivered", 14)]
    assert set(receiver.ids) == {delivery}


def test_one_message_that_is_refused_holds_up_no_other(receiver, queue_test):
    receiver.script = [answer(500), answer(410)]
    for _ in range(3):
        queue_test()
    send_all()
    assert states() == [("waiting", 1), ("failed", 1), ("delivered", 1)]


def test_retry_after_rests_the_whole_receiver(submit, receiver, queue_test):
    receiver.script = [answer(429, headers={"Retry-After": 7200})]
    first, second = queue_test(), queue_test()
    send_all()
    submit()
    work()
    send_all()
    assert states() == [("waiting", 1), ("waiting", 0), ("waiting", 0)]
    assert min(map(seconds_until_next, (first, second))) > 7000
    let_time_pass()
    send_all()
    assert states() == [("delivered", 2), ("delivered", 1), ("delivered", 1)]


def test_an_outage_of_days_gives_up_also_what_never_had_a_turn(receiver, queue_test):
    receiver.script = [answer(503)]
    for _ in range(2):
        queue_test()
    Delivery.objects.update(queued_at=timezone.now() - timedelta(days=3))
    queue_test()
    send_all()
    assert states() == [("failed", 1), ("failed", 0), ("waiting", 0)]


def test_a_receiver_that_hangs_ties_up_one_worker_and_starves_nobody(
    owner, study, receiver, queue_test, settings
):
    is_hanging = threading.Event()
    receiver.script = [lambda handler: is_hanging.set() or hang(handler)]
    for _ in range(3):
        queue_test()
    with receiving() as healthy:
        settings.OUTBOUND_HOSTS |= origins.listed(healthy.url)

        def serve_the_other():
            is_hanging.wait()
            try:
                other = owner.create(f"studies/{study}/webhooks/", {"url": healthy.url})
                owner.create(f"webhooks/{other['id']}/test/")
                send_all()
                return states()
            finally:
                receiver.closing.set()

        _, meanwhile = together(tasks.send_next, serve_the_other)
    assert meanwhile == [*[("waiting", 0)] * 3, ("delivered", 1)]
    assert len(receiver.received) == 1


def test_racing_workers_send_each_message_once(receiver, queue_test, monkeypatch):
    monkeypatch.setattr(sending, "TURN_SECONDS", 0)  # so that they race for every message
    queued = [queue_test() for _ in range(12)]
    together(*[send_all] * 4)
    assert sorted(receiver.ids) == sorted(queued)


def test_a_worker_lost_after_sending_causes_one_repeat_with_the_same_id(receiver, queue_test):
    delivery = queue_test()
    frozen = lanes.claim_next()
    webhooks.send(Delivery.objects.get())
    send_all()
    assert receiver.ids == [delivery]

    let_time_pass()
    successor = lanes.claim_next()
    assert not lanes.settle(frozen, Delivery.objects.get(), outcomes.refused("Late."))
    lanes.release(frozen)
    assert successor.fenced().exists()
    assert states() == [("waiting", 0)]

    lanes.resume()
    send_all()
    assert receiver.ids == [delivery, delivery]


def test_a_broken_row_does_not_block_its_lane(queue_test, monkeypatch):
    broken, send = queue_test(), webhooks.send
    queue_test()
    monkeypatch.setattr(webhooks, "send", lambda it: 1 / 0 if str(it.pk) == broken else send(it))
    send_all()
    assert states() == [("waiting", 1), ("delivered", 1)]


def test_what_may_no_longer_be_sent_is_not_and_says_why(cast, hook, receiver, queue_test):
    delivery, address = queue_test(), f"webhooks/{hook['id']}/"
    Membership.objects.filter(user=cast.analyst.user).update(role="owner")

    def why():
        cast.analyst.call("POST", f"deliveries/{delivery}/retry/")
        send_all()
        assert (states(), receiver.n_connections) == ([("undeliverable", 0)], 0)
        return Delivery.objects.get().outcome

    with override_settings(OUTBOUND_HOSTS=frozenset()):
        assert "may not contact" in why()
        assert "may not contact" in refusal(cast.owner.call("POST", f"{address}test/"), 409)
    with override_settings(SECRET_KEY="another"):
        assert "Replace the secret" in why()
    User.objects.filter(pk=cast.owner.user.pk).update(is_active=False)
    assert "no longer an owner" in why()
    User.objects.update(is_active=True)
    Membership.objects.filter(user=cast.owner.user).update(role="analyst")
    assert "no longer an owner" in why()
    assert cast.analyst.call("PATCH", address, {"enabled": False}).json()["kept_by"] == "analyst"
    assert "switched off" in why()

    cast.analyst.call("PATCH", address, {"enabled": True})
    cast.analyst.call("POST", f"{address}retry/")
    send_all()
    assert receiver.ids == [delivery]


def test_a_deleted_webhook_is_sent_nothing_and_leaves_nothing(owner, submit, hook, queue_test):
    queue_test()
    assert owner.call("DELETE", f"webhooks/{hook['id']}/").status_code == 204
    submit()
    work()
    refusal(owner.call("GET", f"webhooks/{hook['id']}/"), 404)
    assert states() == []
    assert list(Webhook.objects.values_list("url", "sealed_secret")) == [("", "")]
    Webhook.objects.update(deleted_at=timezone.now() - timedelta(days=2))
    tasks.prune_deliveries()
    assert (Webhook.objects.count(), Lane.objects.count()) == (0, 0)


def test_only_old_deliveries_that_have_ended_are_pruned(queue_test):
    old, recent = queue_test(), queue_test()
    send_all()
    waiting = queue_test()
    month_ago = timezone.now() - timedelta(days=30)
    Delivery.objects.filter(pk__in=[old, waiting]).update(queued_at=month_ago)
    tasks.prune_deliveries()
    assert {str(pk) for pk in Delivery.objects.values_list("pk", flat=True)} == {recent, waiting}


def test_a_tick_makes_up_for_lost_messages_and_is_one_query_when_idle(
    hook, queue_test, monkeypatch, django_assert_num_queries
):
    queue_test()
    published = []
    monkeypatch.setattr(app, "send_task", lambda name, queue, **_: published.append((name, queue)))
    tasks.look_for_deliveries()
    send_all()
    with django_assert_num_queries(1):
        tasks.look_for_deliveries()
    assert published == [(outbox.SEND_NEXT, "outbound")]


def test_a_missing_worker_shows_in_the_metrics_and_a_resting_receiver_does_not(queue_test):
    def overdue():
        [metric] = [it for it in of_database() if it.name.endswith("deliveries_overdue_seconds")]
        return metric.samples[0].value

    queue_test()
    hour = timedelta(hours=1)
    Delivery.objects.update(due_at=timezone.now() - hour)
    Lane.objects.update(free_at=timezone.now() + hour)
    assert (overdue(), upkeep.is_stalled()) == (0, False)
    Lane.objects.update(free_at=timezone.now() - 2 * hour)
    assert (overdue(), upkeep.is_stalled()) == (pytest.approx(3600, rel=0.1), True)
