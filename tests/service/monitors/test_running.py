"""When a monitor runs, and that it runs once."""

from unittest.mock import patch

import pytest

from analyses.models import Analysis, AuditEntry, Membership, Monitor, MonitorRun
from analyses.services.monitors import checking, episodes, runs, ticking
from tests.service.api import Caller, refusal, together, work
from tests.service.holdings import unchanged
from tests.service.monitors.watching import ROC, month, settle, tick

MONTHLY = {"cron": "0 6 5 * *", "timezone": "Europe/Berlin"}


def due_times(watch):
    return [run["due_at"] for run in watch.runs]


def test_a_due_time_makes_one_run_however_many_tend_it(watch):
    watch.create(ROC, **MONTHLY)
    watch.at("2024-01-05T05:00")
    (monitor_id,) = ticking.monitors_with_work()
    together(*[lambda: ticking.tend(monitor_id)] * 4)
    work()
    together(*[lambda: ticking.tend(monitor_id)] * 4)
    (run,), (analysis,) = watch.runs, watch.oldest_first("runs")
    assert (run["due_at"], run["state"]) == ("2024-01-05T05:00:00Z", "done")
    assert (analysis["id"], analysis["purpose"]) == (run["analysis"], "planned")
    assert watch.call("GET").json()["next_due_at"] == "2024-02-05T05:00:00Z"


def test_a_run_that_is_started_twice_at_once_has_one_analysis(watch):
    watch.create(ROC, **MONTHLY)
    watch.at("2024-01-06")
    with patch.object(runs, "start"):
        tick()
    run = MonitorRun.objects.get()
    together(*[lambda: runs.start(run.pk)] * 3)
    assert str(Analysis.objects.get().pk) == watch.runs[0]["analysis"]


def test_an_idle_tick_is_one_query(watch, django_assert_num_queries):
    watch.create(ROC, on_new_data=True, **MONTHLY)
    with unchanged(), django_assert_num_queries(1):
        tick()


def test_downtime_makes_one_run_and_a_clock_set_back_makes_none(watch):
    watch.create(ROC, expects_data=False, **MONTHLY)
    for moment in ("2024-06-20", "2024-01-04", "2024-01-06", "2024-06-21"):
        watch.at(moment)
        settle()
    assert due_times(watch) == ["2024-01-05T05:00:00Z"]

    watch.at("2024-01-04")  # and the schedule is worked out again while it is wrong
    watch.call("POST", "pause/")
    watch.call("POST", "resume/")
    watch.at("2024-01-06")
    settle()
    assert len(watch.runs) == 1


def test_both_changes_of_the_clocks_have_one_run(watch):
    watch.create(ROC, cron="30 2 31,27 3,10 0#5", timezone="Europe/Berlin", expects_data=False)
    for day in ("2024-03-31", "2024-10-27"):
        watch.at(f"{day}T00:00")
        watch.call("PATCH", body={"cron": None})
        watch.call("PATCH", body={"cron": "30 2 * * *"})
        for time in ("00:29", "00:30", "01:00", "01:10", "01:30", "02:30"):
            watch.at(f"{day}T{time}")
            settle()
    assert due_times(watch) == ["2024-03-31T01:00:00Z", "2024-10-27T00:30:00Z"]


def test_a_version_makes_one_run_and_a_retried_push_makes_nothing(watch, anywhere):
    watch.create(on_new_data=True)
    for _ in range(2):
        watch.deliver("2024-02-05", month("2024-01"))
    assert [(run["trigger"], run["state"]) for run in watch.runs] == [("new_data", "done")]
    assert watch.alerts == []


def test_a_due_run_waits_for_an_import_and_answers_for_it_too(watch, on_worker):
    work()
    watch.create(ROC, on_new_data=True, **MONTHLY)
    watch.at("2024-01-06")
    coming = watch.push(month("2024-01"))
    tick()
    assert watch.runs == []
    assert "still importing" in refusal(watch.call("POST", "run/"), 409)
    settle()
    assert [(run["trigger"], run["dataset"]) for run in watch.runs] == [("schedule", coming["id"])]


@pytest.mark.parametrize("step", [(checking, "check"), (runs, "_record")])
def test_a_crash_on_the_way_loses_and_doubles_nothing(watch, step):
    watch.create(ROC, **MONTHLY)
    watch.at("2024-01-06")
    with patch.object(*step, side_effect=SystemExit), pytest.raises(SystemExit):
        tick()
    watch.at("2024-01-09")
    settle()
    assert [run["state"] for run in watch.runs] == ["done"]
    assert Analysis.objects.count() == 1


def test_a_run_that_cannot_be_started_says_so_after_an_hour(watch):
    watch.create(ROC, **MONTHLY)
    with patch.object(checking, "check", side_effect=RuntimeError):
        for moment, kinds in [("06:00", []), ("06:30", []), ("07:30", ["failed"])]:
            watch.at(f"2024-01-05T{moment}")
            tick()
            assert watch.kinds == kinds


def test_a_fault_in_judging_is_an_alert_and_the_next_run_makes_up_for_it(watch):
    watch.create(on_new_data=True)
    with patch.object(episodes, "onsets", side_effect=RuntimeError):
        watch.deliver("2024-02-05", month("2024-01"))
    assert (watch.kinds, watch.periods["2024-01"]["verdict"]) == (["failed"], None)
    watch.deliver("2024-03-05", month("2024-02"))
    assert watch.states == {"2024-01": "ok", "2024-02": "ok"}


def test_a_silent_feed_is_one_alert_a_month(watch):
    watch.create(ROC, cron="0 6 * * *")
    for day in ("01-06", "01-07", "01-08", "02-02", "02-03"):
        watch.at(f"2024-{day}")
        settle()
    assert watch.kinds == ["no_data", "no_data"]
    assert "by 6 January 2024, 06:00 (UTC)" in watch.alerts[0]["message"]
    watch.deliver("2024-03-05", month("2024-01"))
    assert len(watch.alerts) == 2


def test_a_paused_monitor_starts_nothing_and_then_runs_what_arrived(watch):
    watch.create(ROC, on_new_data=True, **MONTHLY)
    assert watch.call("POST", "pause/").json()["next_due_at"] is None
    watch.deliver("2024-03-01", month("2024-01"))
    assert watch.runs == []
    assert watch.call("POST", "resume/").json()["next_due_at"] == "2024-03-05T05:00:00Z"
    settle()
    assert [run["trigger"] for run in watch.runs] == ["new_data"]


def test_a_monitor_stops_with_its_owners_rights_and_says_so(watch, cast):
    watch.create(ROC, **MONTHLY)
    Membership.objects.filter(user=cast.analyst.user).update(role="viewer")
    watch.at("2024-01-06")
    settle()
    assert (watch.runs, watch.kinds) == ([], ["failed"])
    assert "on behalf of analyst" in watch.alerts[0]["message"]
    assert cast.owner.call("POST", watch.path + "resume/").json()["runs_as"] == "owner"
    watch.at("2024-02-06")
    settle()
    assert [analysis["created_by"] for analysis in watch.oldest_first("runs")] == ["owner"]


def test_a_run_by_hand_is_made_once_for_a_key(watch):
    watch.create(ROC)
    key = {"Idempotency-Key": "march"}
    first, second = (watch.caller.create(watch.path + "run/", **key) for _ in range(2))
    assert first["id"] == second["id"] == watch.runs[0]["analysis"]


def test_failures_are_alerts_that_quote_nothing(watch, on_worker):
    work()
    watch.create(ROC | {"options": {}}, on_new_data=True)
    analysis = watch.caller.create(watch.path + "run/")
    watch.caller.call("POST", f"analyses/{analysis['id']}/cancel/")
    settle()
    unreadable = watch.push(month("2024-01").assign(Jane_Roe=1))
    cancelled = watch.push(month("2024-02"))
    watch.caller.call("POST", f"datasets/{cancelled['id']}/cancel/")
    settle()
    assert "Jane_Roe" in watch.caller.read(f"datasets/{unreadable['id']}/")["error"]["message"]
    assert watch.kinds == ["failed", "failed"]
    assert "cancelled" in watch.alerts[0]["message"]
    assert "could not be imported" in watch.alerts[1]["message"]
    assert "Jane" not in str(watch.alerts)


def test_a_programs_refused_push_is_an_alert_and_a_persons_is_not(watch, owner, group):
    watch.create(ROC)
    account = owner.create(f"groups/{group}/service-accounts/", {"name": "ehr", "role": "analyst"})
    token = owner.create(f"service-accounts/{account['id']}/tokens/", {"name": "ehr"})
    robot = Caller(None, token["secret"])
    for sender, kinds in [(owner, []), (robot, ["failed"]), (robot, ["failed"])]:
        refusal(sender.upload(watch.study, b"other\n1\n", append="true"), 400)
        assert watch.kinds == kinds


def test_a_refused_run_tells_the_cause_only_to_whoever_runs_it(watch):
    watch.create(ROC, on_new_data=True)
    table = month("2024-01")
    table.loc[0, "score"] = -999
    watch.deliver("2024-02-05", table)
    assert (watch.kinds, watch.runs[0]["state"]) == (["failed"], "failed")
    assert "-999" in refusal(watch.call("POST", "run/"), 400)
    assert len(watch.alerts) == 1
    assert "999" not in watch.alerts[0]["message"]


def test_erased_versions_leave_the_verdicts_and_the_checks(watch, cast):
    watch.create(on_new_data=True, cron="0 6 20 * *", expects_data=False)
    watch.deliver("2024-02-05", month("2024-01"))
    for dataset in watch.caller.read(f"studies/{watch.study}/datasets/")["results"]:
        reply = cast.owner.call("POST", f"datasets/{dataset['id']}/erase/", {"results": "keep"})
        assert reply.status_code == 200
    watch.at("2024-02-21")
    settle()
    assert "erased" in watch.alerts[0]["message"]
    watch.deliver("2024-03-05", month("2024-02"), append=False)
    assert (watch.kinds, watch.states["2024-01"]) == (["failed", "feed"], "ok")


def test_a_result_that_is_erased_before_it_is_judged_gives_no_verdict(watch, cast):
    watch.create()
    watch.at("2024-02-05")
    newest = watch.push(month("2024-01"))
    watch.caller.create(watch.path + "run/")
    work()
    cast.owner.call("POST", f"datasets/{newest['id']}/erase/", {"results": "erase"})
    settle()
    assert (watch.kinds, watch.periods["2024-01"]["verdict"]) == (["failed"], None)
    assert "erased" in watch.alerts[0]["message"]


def test_an_alert_is_acknowledged_once_with_a_reason_that_stays_off_the_trail(watch):
    watch.create(ROC)
    alert = Monitor.objects.get().alerts.create(kind="no_data", key="quiet", message="Nothing.")
    path = f"alerts/{alert.pk}/acknowledge/"
    assert "reason" in refusal(watch.caller.call("POST", path, {"reason": " "}), 400)
    assert watch.call("GET").json()["open_alerts"] == 1
    replies = together(*[lambda: watch.caller.call("POST", path, {"reason": "Holiday"})] * 2)
    assert sorted(reply.status_code for reply in replies) == [200, 409]
    (shown,) = watch.call("GET", "alerts/?acknowledged=true").json()["results"]
    assert (shown["acknowledged_by"], shown["reason"]) == ("analyst", "Holiday")
    assert watch.call("GET", "alerts/?acknowledged=false").json()["results"] == []
    assert AuditEntry.objects.get(action="alert.acknowledged").details == {}
