"""A source and a monitor in one study."""

from datetime import UTC, datetime, timedelta

import pytest

from analyses.models import Alert, MonitorRun, Pull, Token
from analyses.services.monitors.ticking import monitors_with_work, tend
from analyses.services.sources import pulls
from tests.service.monitors.watching import settle
from tests.service.pulling.server import outcome

SPEC = {"method": "roc", "reference": {"column": "mi", "positive": 1}, "markers": ["tnt"]}
DAILY = {"cron": "0 2 * * *"}
DUE = datetime(2024, 7, 2, 2, tzinfo=UTC)


@pytest.fixture
def monitor(puller, server, owner, study):
    """It has run on the first pull, and the server has since lost a record."""
    Token.objects.update(expires_at=DUE + timedelta(days=9))
    puller.pull()
    body = {"name": "Troponin", "spec": SPEC, **DAILY}
    made = owner.create(f"studies/{study}/monitors/", body)["id"]
    owner.create(f"monitors/{made}/run/")
    settle()
    server.resources.remove(next(r for r in server.resources if r["resourceType"] == "Condition"))
    return made


def test_a_scheduled_run_waits_for_a_pull_of_the_same_time(puller, monitor, clock):
    puller.set_up(**DAILY)
    clock.move_to(DUE)
    for step in (lambda: None, pulls.begin_due):
        step()
        tend(monitor)
        assert (monitors_with_work(), MonitorRun.objects.count()) == ([], 1)
    puller.id = str(Pull.objects.get(finished_at=None).pk)
    puller.finish()
    settle()
    assert MonitorRun.objects.get(due_at=DUE).dataset.version == 2
    assert not Alert.objects.exists()


def test_a_pull_that_never_ends_does_not_silence_a_monitor(puller, monitor, clock):
    puller.start()
    clock.move_to(DUE + timedelta(hours=49))
    settle()
    assert Alert.objects.get().kind == "no_data"


def test_a_partial_pull_is_one_alert_which_accepting_closes(puller, server, owner, monitor, clock):
    server.outcomes = [outcome("exception")]
    puller.pull()
    assert Alert.objects.get().kind == "feed"
    clock.move_to(DUE)
    settle()
    held = MonitorRun.objects.get(state="held")
    owner.call("POST", f"monitor-runs/{held.pk}/accept/", {"reason": "Nothing was lost"})
    assert Alert.objects.get().reason == "Nothing was lost"
