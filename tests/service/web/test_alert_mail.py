"""Alerts by mail, to a real SMTP server, and by webhook."""

import pytest

from analyses import outbox
from analyses.models import Delivery, Membership, Study, User, writing
from analyses.services.monitors.alerts import raise_alert
from analyses.services.monitors.managing import NewMonitor, create_monitor
from benchmarks.processes import eventually
from tests.service.examples import SPEC, TABLE
from tests.service.holdings import LISTED_HOST
from tests.service.receivers import answer, hang, let_time_pass, send_all, taking_mail

MESSAGE = "No new data <since> March & April."


@pytest.fixture
def alert_to(owner, study, dataset):
    def raised(*recipients, name="Sepsis"):
        for user in recipients:
            User.objects.filter(username=user).update(email=f"{user}@hospital.test")
        details = NewMonitor(name=name, spec=SPEC, recipients=list(recipients))
        monitor = create_monitor(actor=owner.user, study=Study.objects.get(), details=details)
        return raise_alert(monitor, "no_data", key="1", message=MESSAGE, period="2026-04")

    return raised


def outcomes():
    rows = Delivery.objects.values_list("recipient__username", "status", "outcome")
    return {name: f"{status}: {outcome}" for name, status, outcome in rows}


def test_an_alert_reaches_each_recipient_and_webhook_once(
    owner, study, alert_to, mailbox, receiver, settings, visit
):
    settings.PUBLIC_URL = "https://roc.test"
    hook = owner.create(f"studies/{study}/webhooks/", {"url": receiver.url})
    alert = alert_to("analyst", "viewer")
    send_all()
    with writing():
        outbox.announce_alert(alert)
    send_all()

    [request] = receiver.received
    told = request.verified(hook["secret"])["data"]
    assert (told["id"], told["kind"], told["message"]) == (str(alert.pk), "no_data", MESSAGE)
    letters = {to: letter for (to,), letter in mailbox.letters}
    assert (len(mailbox.letters), set(letters)) == (
        2,
        {"analyst@hospital.test", "viewer@hospital.test"},
    )
    letter = letters["viewer@hospital.test"]
    assert letter["Subject"] == "Alert from the monitor Sepsis"
    assert MESSAGE in letter.get_content()
    assert told["links"]["page"] in letter.get_content()
    for kind, client in [("page", visit("owner")), ("api", owner.http)]:
        assert client.get(told["links"][kind].removeprefix("https://roc.test")).status_code == 200


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("Säpsis\r\nBcc: eve@other.test\u2028", "Säpsis Bcc: eve@other.test"),
        ("=?utf-8?q?=0ABcc:_eve?=", "= ?utf-8?q?=0ABcc:_eve?="),
    ],
)
def test_a_name_stays_text_in_the_subject(alert_to, mailbox, name, shown):
    alert_to("viewer", name=name)
    send_all()
    [(to, letter)] = mailbox.letters
    assert (to, letter["Bcc"]) == (["viewer@hospital.test"], None)
    assert letter["Subject"].strip() == f"Alert from the monitor {shown}"
    assert "/monitors/" not in letter.get_content()  # a server with no address gives no link


def test_what_cannot_be_mailed_is_never_called_sent(cast, alert_to, mailbox, settings, visit):
    alert_to("owner", "analyst", "viewer")
    Membership.objects.filter(user=cast.viewer.user).delete()
    visit("analyst").post("/account/email/", {"email": ""})
    mailbox.script = ["550 No owner@hospital.test here"]
    send_all()
    assert outcomes() == {
        "owner": "failed: The mail server refused the address (550).",
        "analyst": (
            "undeliverable: analyst has no email address, and can give one on the Account page."
        ),
        "viewer": "undeliverable: viewer is no longer a member of the group.",
    }

    visit("analyst").post("/account/email/", {"email": "new@hospital.test"})
    retry = f"deliveries/{Delivery.objects.get(recipient=cast.analyst.user).pk}/retry/"
    for settings.SENDS_MAIL, outcome in [
        (False, "undeliverable: This server"),
        (True, "delivered"),
    ]:
        cast.owner.call("POST", retry)
        send_all()
        assert outcomes()["analyst"].startswith(outcome)
    assert [to for to, _ in mailbox.letters] == [["new@hospital.test"]]


def test_mail_outlasts_a_server_that_is_away_or_busy(alert_to, mailbox, settings):
    alert_to("viewer")
    mailbox.script = ["451 Later"]
    closed = int(LISTED_HOST.rpartition(":")[2])
    steps = [(closed, "not be reached"), (mailbox.port, "put off"), (mailbox.port, "took it")]
    for settings.EMAIL_PORT, words in steps:
        send_all()
        assert words in outcomes()["viewer"]
        let_time_pass()
    [(_, letter)] = mailbox.letters
    assert letter["Message-ID"] == f"<{Delivery.objects.get().pk}@hospital.test>"


@pytest.mark.long
def test_serve_delivers_through_a_crash_and_a_busy_receiver(embedded, receiver):
    with taking_mail() as mailbox:
        embedded.settings |= {
            "ROCSERVICE_OUTBOUND_HOSTS": receiver.url,
            "ROCSERVICE_MAIL_URL": f"smtp://127.0.0.1:{mailbox.port}",
            "ROCSERVICE_MAIL_FROM": "roc@hospital.test",
            "ROCSERVICE_LEASE_SECONDS": "1",  # so that beat ticks often
        }
        embedded.start()
        client = embedded.client()
        study = client.study_of(TABLE)
        embedded.query("UPDATE analyses_user SET email = 'ada@hospital.test'")
        hook = client.call(
            "POST", f"studies/{study}/webhooks/", json={"url": f"{receiver.url}/s3cr3t"}
        )
        monitor = {"name": "Sepsis", "spec": SPEC, "on_new_data": True}
        client.call("POST", f"studies/{study}/monitors/", json=monitor)

        def delivered():
            return client.call("GET", f"studies/{study}/deliveries/?status=delivered")["results"]

        receiver.script = [hang, answer(503)]
        misshapen = {"file": ("table.csv", TABLE.replace(b"score", b"points"))}
        client.call("POST", f"studies/{study}/datasets/?wait=60", files=misshapen)
        eventually(lambda: receiver.received and delivered())
        embedded.kill()
        embedded.start()
        eventually(lambda: embedded.query("SELECT id FROM analyses_lane WHERE n_outages"))
        # This skips the pause, and wakes nobody: beat must notice.
        embedded.query("UPDATE analyses_lane SET free_at = '2000-01-01' WHERE n_outages")
        embedded.query("UPDATE analyses_delivery SET due_at = '2000-01-01'")
        eventually(lambda: len(delivered()) == 2)

    assert len(mailbox.letters) == 1
    assert (len(receiver.ids), len(set(receiver.ids))) == (3, 1)
    assert {it.verified(hook["secret"])["type"] for it in receiver.received} == {"alert.raised"}
    assert "s3cr3t" not in embedded.output
    assert "Traceback" not in embedded.output
