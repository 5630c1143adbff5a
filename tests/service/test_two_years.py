"""Two years of a deployed risk score, through the API, with all that goes wrong in two years.

Months are numbered from 0, which is January 2040. Each month's export is pushed on the 2nd of the
next and holds three months of visits, the last two weeks of them without an outcome. The monitor
is due on the 5th. It waits 14 days for an outcome and 7 for its coding, so the export of one month
is the first by which the month before it can be judged.

What is expected follows from the story alone. The budget of false alarms is 1 in 1,000, and South's
AUC falls from 0.80 to 0.40, some eight standard errors, so that nothing hangs on the seed.
"""

import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pandas as pd
import pytest
import time_machine
from django.core.files.uploadedfile import SimpleUploadedFile

from analyses import tasks
from analyses.deliveries import lanes
from analyses.jobs import lifecycle, recovery
from analyses.models import Queue, User
from rocservice.celery import app
from rocservice.demo.feed import SITES, Feed
from tests.service.api import ROOT, Caller, together
from tests.service.receivers import let_time_pass, send_all

LAST_OF_BASELINE, FIRST_EXPORT, LAST_EXPORT = 5, 6, 30
MISCODED, N_MISCODED = 10, 6  # diagnoses that are coded only after their month has been judged
MISSED = 14
RESTARTED = 20
FALLEN = 26
ZONE = ZoneInfo("Europe/Berlin")
FEED = Feed(first_month=pd.Period("2040-01"), seed=7, fallen={"South": (FALLEN, 0.40)})
JUDGED = range(LAST_OF_BASELINE + 1, LAST_EXPORT)

EXPECTED_ALERTS = [
    # The export of March 2041 never comes, which shows on 5 April.
    ("no_data", None, datetime(2041, 4, 5, 6, tzinfo=ZONE)),
    # March 2042 is judged on April's export. The fall lasts, and is told of once.
    ("drift", "2042-03", datetime(2042, 5, 5, 6, tzinfo=ZONE)),
]
MONITOR = {
    "name": "Sepsis risk",
    "spec": FEED.spec(LAST_OF_BASELINE, false_alarm=0.001),
    "cron": "0 6 5 * *",
    "timezone": ZONE.key,
    "lag_days": 7,
    "recipients": ["analyst"],
}


def after(month, day, hour=6):
    """A time in the month that follows."""
    following = FEED.month(month + 1)
    return datetime(following.year, following.month, day, hour, tzinfo=ZONE).astimezone(UTC)


def messages():
    """Take all that the broker holds for the short queue."""
    with app.connection_for_read() as broker:
        while message := broker.default_channel.basic_get(Queue.SHORT.value, no_ack=True):
            yield app.tasks[message.headers["task"]], message.decode()[0]


def beat():
    """Two beats tick at once, and workers take each pair of messages at once, until all is done."""
    while True:
        tasks.look_for_monitors()
        tasks.look_for_monitors()
        waiting = list(messages())
        if not waiting:
            break
        together(*(lambda task=task, args=args: task(*args) for task, args in waiting))
    send_all()


class Hospital:
    """Its export job, which never hears the answer to its first try."""

    def __init__(self, owner, group, study):
        account = owner.create(
            f"groups/{group}/service-accounts/", {"name": "x", "role": "analyst"}
        )
        self.account, self.owner, self.study = account["id"], owner, study

    def renew_token(self):
        admin = Caller(self.owner.user)
        token = admin.create(f"service-accounts/{self.account}/tokens/", {"name": "Exports"})
        self.robot = Caller(User.objects.get(username=token["user"]), token["secret"])

    def push(self, month, first=None):
        unrecorded = {MISCODED: N_MISCODED} if month <= MISCODED + 1 else {}
        files = FEED.export(month, first=first, unrecorded=unrecorded)
        # Every other month the job has lost its key, and only the content shows the repeat.
        headers = {"Idempotency-Key": f"export {month}"} if month % 2 else {}
        replies = [self._send(files, month, headers) for _ in range(2)]
        assert replies[0].status_code == 201, replies[0].content
        assert replies[1].json()["id"] == replies[0].json()["id"]

    def _send(self, files, month, headers):
        form = {
            "file": [SimpleUploadedFile(name, content) for name, content in files.items()],
            "recipe": json.dumps(FEED.recipe(month)),
            "append": "true",
        }
        return self.robot.http.post(f"{ROOT}studies/{self.study}/datasets/", form, headers=headers)


@pytest.fixture
def clock():
    with time_machine.travel(after(FIRST_EXPORT, 2)) as traveller:
        yield traveller


def die_in_a_run_and_return_late(robot, monitor, clock):
    clock.move_to(after(RESTARTED, 4))
    robot.create(f"monitors/{monitor}/run/")
    assert lifecycle.claim_next(Queue.SHORT, "a worker that is about to be killed")
    list(messages())  # lost with the server
    clock.move_to(after(RESTARTED, 8))
    recovery.resume()
    lanes.resume()


def play(hospital, monitor, clock, receiver, secret):
    """Returns what the webhook was told, verified when it came, since a signature grows old."""
    told = []
    for month in range(FIRST_EXPORT, LAST_EXPORT + 1):
        clock.move_to(after(month, 2, hour=9))
        hospital.renew_token()
        if month not in (FIRST_EXPORT, MISSED):
            hospital.push(month)
        beat()
        if month == RESTARTED:
            die_in_a_run_and_return_late(hospital.robot, monitor, clock)
        else:
            clock.move_to(after(month, 5))
        beat()
        told += [request.verified(secret) for request in receiver.received[len(told) :]]
    let_time_pass()
    beat()
    return told


def test_two_years_bring_exactly_the_right_alerts_each_told_once(
    owner, group, study, clock, receiver, mailbox
):
    User.objects.filter(username="analyst").update(email="analyst@hospital.test")
    owner = Caller(owner.user)
    hook = owner.create(
        f"studies/{study}/webhooks/", {"url": receiver.url, "events": ["alert.raised"]}
    )
    hospital = Hospital(owner, group, study)
    hospital.renew_token()
    hospital.push(FIRST_EXPORT, first=0)
    monitor = hospital.robot.create(f"studies/{study}/monitors/", MONITOR)["id"]

    told = play(hospital, monitor, clock, receiver, hook["secret"])

    def read(what):
        return hospital.robot.read(f"monitors/{monitor}/{what}")["results"]

    alerts = read("alerts/")[::-1]
    assert [(each["kind"], each["period"], to_the_hour(each["created_at"])) for each in alerts] == (
        EXPECTED_ALERTS
    )
    assert "South" in alerts[1]["message"]
    assert "North" not in alerts[1]["message"]
    assert [each["data"]["id"] for each in told] == [each["id"] for each in alerts]
    assert len(receiver.received) == len(mailbox.letters) == len(alerts)
    for alert, (to, letter) in zip(alerts, mailbox.letters, strict=True):
        assert to == ["analyst@hospital.test"]
        assert alert["message"] in letter.get_content()
    check_runs(read("history/?limit=100")[::-1])
    check_periods(read("periods/"))
    check_versions(hospital.robot.read(f"studies/{study}/datasets/?limit=100")["results"])


def to_the_hour(text):
    return datetime.fromisoformat(text).replace(minute=0, second=0, microsecond=0)


def check_runs(runs):
    """One for each due time, through summer time and downtime, and the one that was cut short."""
    due = [datetime.fromisoformat(run["due_at"]) for run in runs if run["due_at"]]
    assert due == [after(month, 5) for month in range(FIRST_EXPORT, LAST_EXPORT + 1)]
    assert [run["trigger"] for run in runs if not run["due_at"]] == ["by_hand"]
    assert {run["state"] for run in runs} == {"done"}


def check_periods(periods):
    """Each visit counts once, with its outcome, in a verdict that is never rewritten."""
    *judged, last = periods
    assert [each["period"] for each in judged] == [str(FEED.month(month)) for month in JUDGED]
    assert (last["period"], last["state"]) == (str(FEED.month(LAST_EXPORT)), "provisional")
    cases, controls = len(SITES) * FEED.cases, len(SITES) * FEED.controls

    def counts(verdict):
        return [verdict["everybody"][key] for key in ("n_cases", "n_controls", "n_unknown")]

    for month, period in zip(JUDGED, judged, strict=True):
        unrecorded = N_MISCODED if month == MISCODED else 0
        assert counts(period["verdict"]) == [cases - unrecorded, controls + unrecorded, 0]
        assert [*map(counts, period["revisions"])] == ([[cases, controls, 0]] if unrecorded else [])
        assert (period["state"] == "alert") == (month >= FALLEN)


def check_versions(versions):
    n_exports = len(range(FIRST_EXPORT, LAST_EXPORT + 1)) - 1  # but for the missed one
    assert [each["version"] for each in versions] == list(range(n_exports, 0, -1))
    assert versions[0]["rows"] == (LAST_EXPORT + 1) * len(SITES) * (FEED.cases + FEED.controls)
