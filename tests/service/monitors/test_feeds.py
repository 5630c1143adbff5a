"""The checks of a feed, before the model."""

import numpy as np
import pandas as pd
import pytest

from analyses.models import Verdict
from tests.service.api import refusal
from tests.service.monitors.watching import BASELINE, DRIFT, ROC, month, months, settle

BY_SITE = DRIFT | {"columns": {"period": "month", "group": "site"}}
JANUARY = month("2024-01")
HALF = np.arange(len(JANUARY)) < 150

FAULTS = {
    "lacks the plan's column": JANUARY.rename(columns={"score": "score_v2"}),
    "about 300 are usual": JANUARY[:140],
    "missing far more often": JANUARY.assign(score=JANUARY.score.mask(HALF)),
    "another scale": JANUARY.assign(score=JANUARY.score * 18),
    "now holds text": JANUARY.assign(score="Jane Roe"),
    "labels that it never had": JANUARY.assign(site=JANUARY.site.mask(HALF, "Jane Roe")),
    "lacks a label": JANUARY.assign(sepsis=0),
    "neither a date nor a period": JANUARY.assign(month=JANUARY.month.mask(HALF, "Jane Roe")),
    "is empty in 150 rows": JANUARY.assign(month=JANUARY.month.mask(HALF)),
    "cannot mature": pd.concat([JANUARY, month("2024-05")]),
}


def test_each_fault_is_named_and_held_until_sound_data_come(watch):
    watch.create(BY_SITE, on_new_data=True)
    for number, (words, table) in enumerate(FAULTS.items(), start=1):
        baseline = months(*BASELINE).set_axis(table.columns, axis=1)
        watch.deliver(f"2024-02-05T{number:02}:00", pd.concat([baseline, table]), append=False)
        alerts = watch.alerts
        assert [alert["kind"] for alert in alerts] == ["feed"] * number, words
        assert words in alerts[-1]["message"]
    assert "jane" not in str([watch.alerts, watch.runs]).lower()
    assert not Verdict.objects.exists()
    watch.deliver("2024-02-06", months(*BASELINE, "2024-01"), append=False)
    assert (watch.states, len(watch.alerts)) == ({"2024-01": "ok"}, len(FAULTS))


def test_a_whole_upload_that_loses_history_is_no_verdict(watch):
    watch.create(on_new_data=True)
    watch.deliver("2024-02-05", JANUARY)
    watch.deliver("2024-03-05", months("2024-01", "2024-02"), append=False)
    watch.deliver("2024-03-06", months(*BASELINE, "2024-02"), append=False)
    without_baseline, without_january = watch.alerts
    assert (
        "4 periods from 2023-09 to 2023-12, and so of the baseline" in without_baseline["message"]
    )
    assert "2024-01, and so of what was already judged" in without_january["message"]
    assert watch.states == {"2024-01": "ok", "2024-02": "held"}
    assert Verdict.objects.count() == 1


def test_an_accepted_change_is_judged_and_not_found_again(watch):
    watch.create(on_new_data=True)
    watch.deliver("2024-02-05", month("2024-01", n=150))
    held = watch.runs[0]
    shown = watch.caller.read(f"analyses/{held['analysis']}/")
    assert [period["state"] for period in shown["result"]["periods"]] == ["provisional"]

    path, decision = f"monitor-runs/{held['id']}/accept/", {"reason": "One ward has closed"}
    assert watch.caller.call("POST", path, decision).json()["accepted_by"] == "analyst"
    assert "not being held" in refusal(watch.caller.call("POST", path, decision), 409)
    settle()
    watch.deliver("2024-03-05", month("2024-02", n=150))
    assert watch.states == {"2024-01": "ok", "2024-02": "ok"}
    assert [alert["reason"] for alert in watch.alerts] == [decision["reason"]]


def test_a_fault_that_stays_is_not_told_again_while_its_alert_is_open(watch):
    watch.create(on_new_data=True)
    watch.deliver("2024-02-05", JANUARY[:100])
    watch.deliver("2024-03-05", month("2024-02"))
    assert (watch.kinds, set(watch.states.values())) == (["feed"], {"held"})
    reply = watch.caller.call(
        "POST", f"monitor-runs/{watch.runs[0]['id']}/accept/", {"reason": "x"}
    )
    assert "latest run" in refusal(reply, 409)


@pytest.mark.parametrize("spec", [DRIFT, ROC], ids=["drift", "roc"])
def test_overlapping_exports_without_an_encounter_are_held(watch, spec):
    watch.create(spec, on_new_data=True)
    corrected = month("2023-12")[-12:].assign(sepsis=1)
    watch.deliver("2024-02-05", pd.concat([corrected, JANUARY]))
    (alert,) = watch.alerts
    assert "counted twice" in alert["message"]


def test_copies_from_before_the_monitor_are_found_too(watch):
    watch.at("2024-02-05")
    watch.push(months("2023-12", "2024-01"))
    watch.create()
    watch.call("POST", "run/")
    assert "counted twice" in watch.alerts[0]["message"]


def test_coarse_scores_that_come_late_are_no_copies(bare):
    def coarse(table):
        return table.drop(columns="visit").assign(score=table.score.round())

    bare.push(coarse(months(*BASELINE)), append=False)
    bare.create(on_new_data=True)
    bare.deliver("2024-01-20", coarse(JANUARY[:200]))
    bare.deliver("2024-02-05", coarse(JANUARY[200:]))
    assert (bare.alerts, bare.states) == ([], {"2024-01": "ok"})


def test_any_method_has_its_new_rows_checked(watch):
    watch.create(ROC, on_new_data=True)
    watch.deliver("2024-02-05", JANUARY)
    watch.deliver("2024-03-05", month("2024-02", n=100).assign(score=lambda rows: rows.score / 88))
    (alert,) = watch.alerts
    assert 'In version 3, column "score" is on quite another scale' in alert["message"]
