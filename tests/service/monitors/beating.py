"""Real beat fires a monitor, in whichever set-up."""

import pandas as pd

from benchmarks.processes import eventually
from tests.service.monitors.watching import BASELINE, BROKEN, DRIFT, month, months


def fire_by_schedule_and_by_new_data(client, query):
    def listed(what):
        return client.call("GET", f"monitors/{monitor['id']}/{what}/")["results"][::-1]

    study = client.study_of(months(*BASELINE).to_csv(index=False).encode())
    body = {"name": "Score", "spec": DRIFT, "cron": "0 6 29 2 *", "on_new_data": True}
    monitor = client.call("POST", f"studies/{study}/monitors/", json=body)
    query("UPDATE analyses_monitor SET next_due_at = '2024-02-29 06:00:00'")
    eventually(lambda: [run["state"] for run in listed("history")] == ["done"])

    table = pd.concat([months(*BASELINE), month("2024-01", BROKEN)]).to_csv(index=False)
    client.call("POST", f"studies/{study}/datasets/", files={"file": ("table.csv", table)})
    (alert,) = eventually(lambda: listed("alerts"))
    assert (alert["kind"], alert["period"]) == ("drift", "2024-01")
    assert [run["trigger"] for run in listed("history")] == ["schedule", "new_data"]
    assert [analysis["status"] for analysis in listed("runs")] == ["succeeded"] * 2
