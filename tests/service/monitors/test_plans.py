"""Making a monitor, and what is frozen with it."""

import pytest

from analyses.models import Dataset, Membership, Monitor
from tests.service.api import refusal
from tests.service.monitors.watching import BROKEN, DRIFT, ROC, month, months


def test_the_definitions_defaults_and_seed_are_frozen(watch):
    within = f"studies/{watch.study}"
    marker = watch.caller.create(f"{within}/markers/", {"name": "risk", "column": "score"})
    monitor = watch.create(ROC | {"markers": ["risk"]})
    watch.caller.call("PATCH", f"markers/{marker['id']}/", {"direction": "lower"})
    assert watch.caller.create(watch.path + "run/")["spec"] == monitor["spec"]
    assert monitor["spec"]["markers"][0]["direction"] == "higher"
    assert "frozen" in refusal(watch.call("PATCH", body={"spec": ROC}), 409)


def test_bad_monitors_are_refused(watch):
    matured = DRIFT | {"options": DRIFT["options"] | {"mature_until": "2023-12"}}
    for changes, words in [
        ({"spec": ROC | {"markers": ["scor"]}}, "Did you mean"),
        ({"spec": matured}, "A monitor works it out"),
        ({"cron": "0 6 31 2 *"}, "impossible day"),
        ({"timezone": "Mars"}, "time zone"),
        ({"recipients": ["outsider"]}, "in the group"),
        ({"lag_days": -1}, "lag_days"),
    ]:
        body = {"name": "Score", "spec": DRIFT} | changes
        reply = watch.caller.call("POST", f"studies/{watch.study}/monitors/", body)
        assert words in refusal(reply, 400)
    assert not Monitor.objects.exists()


def test_periods_that_are_not_on_the_calendar_are_refused(bare):
    bare.push(months("1", "2"), append=False)
    body = {"name": "Score", "spec": DRIFT | {"options": {"baseline_until": "1"}}}
    reply = bare.caller.call("POST", f"studies/{bare.study}/monitors/", body)
    assert "when each period ends" in refusal(reply, 400)


@pytest.mark.parametrize(("window", "days"), [({"days": [0, 30]}, 30), ({"hours": [0, 50]}, 3)])
def test_the_outcome_window_is_by_default_the_recipes(watch, window, days):
    column = {"name": "sepsis", "from": "Condition", "pick": "exists", **window}
    recipe = {"format": "fhir", "index": {"from": "Encounter"}, "columns": [column]}
    Dataset.objects.update(recipe=recipe)
    assert watch.create()["outcome_days"] == days
    assert watch.create(outcome_days=0)["outcome_days"] == 0


def test_recipients_are_the_creator_or_chosen_members(watch, cast):
    assert watch.create(ROC)["recipients"] == ["analyst"]
    edited = watch.call("PATCH", body={"recipients": ["viewer", "owner"]}).json()
    assert sorted(edited["recipients"]) == ["owner", "viewer"]
    Membership.objects.filter(user=cast.viewer.user).delete()
    assert list(Monitor.objects.get().current_recipients()) == [cast.owner.user]


def test_a_new_baseline_is_a_decision_and_keeps_the_old_verdicts(watch):
    first = watch.create(on_new_data=True)
    watch.deliver("2024-03-05", months("2024-01", "2024-02", lead=BROKEN))
    assert "reason" in refusal(watch.call("POST", "plans/", {"baseline_until": "2024-01"}), 400)
    assert "the plan that" in refusal(watch.call("POST", "plans/", {"reason": "None"}), 400)
    change = {"baseline_until": "2024-02", "reason": "The score was refitted"}
    plan = watch.caller.create(watch.path + "plans/", change)
    assert (plan["number"], plan["reason"]) == (2, change["reason"])
    assert plan["spec"]["seed"] == first["spec"]["seed"]

    watch.deliver("2024-04-05", month("2024-03"))
    assert list(watch.states) == ["2024-03"]
    former = watch.call("GET", "periods/?plan=1").json()["results"]
    assert [period["state"] for period in former] == ["alert", "alert"]
    refusal(watch.call("GET", "periods/?plan=3"), 404)


def test_a_note_stays_with_its_period(watch):
    watch.create()
    note = watch.caller.create(watch.path + "notes/", {"period": "2024/3", "text": "New assay"})
    assert watch.periods["2024-03"]["notes"] == [note]
    reply = watch.call("POST", "notes/", {"period": "2024-Q1", "text": "New assay"})
    assert "like 2023-12" in refusal(reply, 400)
    watch.caller.call("DELETE", f"notes/{note['id']}/")
    assert watch.periods == {}
