"""A hospital's monthly exports, and a monitor on them under a clock that the test moves."""

import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from analyses.services.monitors import ticking
from tests.service.api import work

BASELINE = ["2023-09", "2023-10", "2023-11", "2023-12"]
DRIFT = {
    "method": "drift",
    "reference": "sepsis",
    "markers": ["score"],
    "columns": {"period": "month"},
    "options": {"baseline_until": BASELINE[-1]},
}
ROC = {"method": "roc", "reference": "sepsis", "markers": ["score"]}
SOUND, BROKEN = 1.5, 0.0  # the cases' lead in standard deviations: AUC 0.86 and 0.5


def month(label, lead=SOUND, n=300):
    """The same patients whenever it is asked for, and little noise in its AUC."""
    random = np.random.default_rng(list(label.encode()))
    ill = np.arange(n) % 5 == 0
    noise = random.normal(size=n)
    for rows in (ill, ~ill):
        noise[rows] = (noise[rows] - noise[rows].mean()) / noise[rows].std()
    return pd.DataFrame(
        {
            "visit": [f"{label}/{i}" for i in range(n)],
            "month": label,
            "site": np.where(np.arange(n) % 2, "North", "South"),
            "sepsis": ill.astype(int),
            "score": (10 + lead * ill + noise).round(4),
        }
    )


def months(*labels, **how):
    return pd.concat([month(label, **how) for label in labels], ignore_index=True)


def tick():
    for monitor_id in ticking.monitors_with_work():
        ticking.tend(monitor_id)


def settle():
    """Play beat and the workers until they have nothing left to do."""
    for _ in range(3):
        work()
        tick()
    assert ticking.monitors_with_work() == []


class Watch:
    def __init__(self, caller, study, clock):
        self.caller, self.study, self.clock = caller, study, clock

    def at(self, moment):
        self.clock.move_to(datetime.fromisoformat(moment).replace(tzinfo=UTC))

    def create(self, spec=DRIFT, **settings):
        body = {"name": "Sepsis score", "spec": spec, **settings}
        monitor = self.caller.create(f"studies/{self.study}/monitors/", body)
        self.path = f"monitors/{monitor['id']}/"
        return monitor

    def push(self, table, *, append=True, headers=None, **recipe):
        fields = {"append": json.dumps(append)} | ({"recipe": json.dumps(recipe)} if recipe else {})
        content = table.to_csv(index=False).encode()
        reply = self.caller.upload(self.study, content, headers=headers, **fields)
        assert reply.status_code in (200, 201), reply.content
        return reply.json()

    def deliver(self, day, table, **how):
        self.at(day)
        self.push(table, **how)
        settle()

    def call(self, verb, path="", body=None, **headers):
        return self.caller.call(verb, self.path + path, body, **headers)

    def oldest_first(self, what):
        return self.caller.read(f"{self.path}{what}/?limit=200")["results"][::-1]

    @property
    def runs(self):
        return self.oldest_first("history")

    @property
    def alerts(self):
        return self.oldest_first("alerts")

    @property
    def kinds(self):
        return [alert["kind"] for alert in self.alerts]

    @property
    def periods(self):
        return {
            each["period"]: each for each in self.caller.read(self.path + "periods/")["results"]
        }

    @property
    def states(self):
        return {label: period["state"] for label, period in self.periods.items()}
