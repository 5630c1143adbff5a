"""Maturity, verdicts, revisions and episodes."""

from datetime import date, timedelta

import pandas as pd
import pytest

from analyses.jobs import running
from analyses.models import Queue, Unit, Verdict
from analyses.services.monitors.episodes import onsets
from analyses.services.monitors.periods import Period
from tests.service.monitors.watching import BASELINE, BROKEN, DRIFT, month, months, settle, tick


@pytest.mark.parametrize(
    ("label", "last_day"),
    [
        ("2024-02", date(2024, 2, 29)),
        ("202412", date(2024, 12, 31)),
        ("2024-Q3", date(2024, 9, 30)),
        ("2020-W53", date(2021, 1, 3)),
        ("2024", date(2024, 12, 31)),
    ],
)
def test_a_period_is_mature_on_the_day_that_its_wait_ends(label, last_day):
    period, wait = Period.named(label), timedelta(days=30)
    assert period.is_mature(last_day + wait, wait)
    assert not period.is_mature(last_day + wait - timedelta(days=1), wait)


def test_periods_ripen_with_the_data_and_not_with_the_clock(watch):
    watch.create(on_new_data=True, outcome_days=30, lag_days=7)
    watch.deliver("2024-03-07", months("2024-01", "2024-02"))
    assert watch.states == {"2024-01": "provisional", "2024-02": "provisional"}
    watch.at("2025-01-01")
    watch.call("POST", "run/")
    settle()
    assert not Verdict.objects.exists()

    watch.deliver("2025-01-02", month("2024-03"), as_of="2024-04-05")
    assert watch.states == {"2024-01": "ok", "2024-02": "provisional", "2024-03": "provisional"}
    assert (watch.runs[-1]["as_of"], watch.runs[-1]["mature_until"]) == ("2024-04-05", "2024-01")
    assert watch.alerts == []


def test_dates_fall_into_the_baselines_kind_of_period(bare):
    bare.push(months("2023-11-03", "2023-12-30"), append=False)
    bare.create(DRIFT | {"options": {"baseline_until": "2023-Q4"}}, on_new_data=True)
    bare.deliver("2024-04-05", months("2024-01-15", "2024-03-31", "2024-04-01"))
    assert bare.states == {"2024-Q1": "ok", "2024-Q2": "provisional"}


def test_a_correction_is_a_revision_and_no_fresh_look(bare):
    key = {"encounter": "visit"}
    bare.push(months(*BASELINE), append=False, **key)
    bare.create(on_new_data=True)
    bare.deliver("2024-03-05", months("2023-12", "2024-01", "2024-02"), **key)
    bare.deliver("2024-03-06", pd.concat([month("2024-01"), month("2024-02", BROKEN)]), **key)
    january, february = bare.periods.values()
    (revision,) = february["revisions"]
    assert (february["state"], revision["state"], revision["version"]) == ("ok", "alert", 3)
    assert revision["everybody"]["n_cases"] == february["verdict"]["everybody"]["n_cases"] == 60
    assert (january["revisions"], bare.alerts) == ([], [])

    corrected = pd.concat([months(*BASELINE, "2024-01"), month("2024-02", BROKEN)])
    bare.deliver("2024-03-07", corrected[::-1], append=False, **key)
    assert Verdict.objects.count() == 3


def test_a_lasting_fall_is_one_alert_that_says_what_moved(watch):
    watch.create(DRIFT | {"columns": {"period": "month", "group": "site"}}, on_new_data=True)
    watch.deliver("2024-02-05", month("2024-01"))
    for number in (2, 3, 4):
        table, broken = month(f"2024-0{number}"), month(f"2024-0{number}", lead=-0.5)
        watch.deliver(f"2024-0{number + 1}-05", table.where(table.site == "South", broken))
    assert list(watch.states.values()) == ["ok", "alert", "alert", "alert"]
    (alert,) = watch.alerts
    assert (alert["kind"], alert["period"]) == ("drift", "2024-02")
    assert 'in the group "North": the AUC fell by 0.' in alert["message"]
    assert "since 2024-02" in alert["message"]
    assert "South" not in alert["message"]


def test_a_lasting_change_of_another_measure_does_not_hide_a_later_fall_in_the_auc(watch):
    watch.create(DRIFT | {"options": DRIFT["options"] | {"cutoff": 11}}, on_new_data=True)
    watch.deliver("2024-03-05", months("2024-01", "2024-02").eval("score = score + 1"))
    watch.deliver("2024-05-05", months("2024-03", "2024-04", lead=BROKEN).eval("score = score + 1"))
    watch.deliver("2024-06-05", month("2024-05", BROKEN).eval("score = score + 1"))
    assert set(watch.states.values()) == {"alert"}
    told = [(alert["period"], "the AUC fell" in alert["message"]) for alert in watch.alerts]
    assert told == [("2024-01", False), ("2024-03", True)]


def test_a_monitor_on_old_data_raises_one_alert(bare):
    later = months("2024-01", "2024-02", "2024-05", "2024-06", lead=BROKEN)
    bare.at("2026-01-01")
    bare.push(pd.concat([months(*BASELINE), later]), append=False)
    bare.create()
    bare.call("POST", "run/")
    settle()
    assert bare.kinds == ["drift"]
    assert list(bare.states.values()) == ["alert"] * 2 + ["missing"] * 2 + ["alert"] * 2


def test_a_missing_month_is_one_alert_and_is_judged_when_it_comes(watch):
    watch.create(on_new_data=True)
    watch.deliver("2024-03-05", month("2024-02"))
    watch.deliver("2024-04-05", month("2024-03"))
    assert [(alert["kind"], alert["period"]) for alert in watch.alerts] == [("no_data", "2024-01")]
    assert watch.states["2024-01"] == "missing"
    watch.deliver("2024-04-06", month("2024-01"))
    assert (set(watch.states.values()), len(watch.alerts)) == ({"ok"}, 1)


def test_runs_that_finish_out_of_order_are_judged_in_order(watch):
    watch.create()
    watch.at("2024-02-05")
    watch.push(month("2024-01"))
    first = watch.caller.create(watch.path + "run/")
    watch.push(pd.concat([months(*BASELINE), month("2024-01", BROKEN)]), append=False)
    watch.caller.create(watch.path + "run/")
    Unit.objects.filter(analysis=first["id"]).update(turn=10**9)
    running.run_next(Queue.SHORT, "worker")
    tick()
    assert [each["status"] for each in watch.oldest_first("runs")] == ["queued", "succeeded"]
    assert not Verdict.objects.exists()
    settle()
    january = watch.periods["2024-01"]
    assert (january["verdict"]["version"], january["revisions"][0]["version"]) == (2, 3)


STATES = {"!": "alert", "w": "watch", ".": "ok", "?": "insufficient"}


@pytest.mark.parametrize(
    ("everybody", "north", "south", "expected"),
    [
        (".!!w!..!", "........", "........", [(1, None)]),
        ("!...!...", "........", "........", [(0, None), (4, None)]),
        ("!.?..!..", "........", "........", [(0, None), (5, None)]),
        ("!..w..!.", "........", "........", [(0, None)]),
        ("!!!!!!!!", "..!!!!!!", "....!!!!", [(0, None)]),
        ("..!!!!!!", "!!!!!!!!", "......!!", [(0, "north"), (6, "south")]),
    ],
)
def test_where_episodes_begin(everybody, north, south, expected, monkeypatch):
    monkeypatch.setattr("analyses.services.monitors.episodes.Period.model_validate", dict)
    history = [
        Verdict(
            everybody={"state": STATES[all_], "signals": []},
            groups={
                "north": {"state": STATES[one], "signals": []},
                "south": {"state": STATES[other], "signals": []},
            },
        )
        for all_, one, other in zip(everybody, north, south, strict=True)
    ]
    begun = [
        (place, onset.group)
        for place, verdict in enumerate(history)
        for onset in onsets(history[:place], [verdict])
    ]
    assert begun == expected
