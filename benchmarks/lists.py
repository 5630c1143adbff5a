"""Lists and pages with 10 analyses and runs, and with 10,000: `python -m benchmarks.lists`.

Requests go to the application in this process, so that no web server's time hides a difference.
"""

import json
import logging
import re
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from typing import Any
from uuid import uuid4

import django
import pandas as pd
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from benchmarks.processes import BIN, environment
from benchmarks.race import TWO, spec
from benchmarks.stack import Stack
from benchmarks.timing import duration, study

FEW, MANY, MOST_RATIO = 10, 10_000, 1.5
N_TIMINGS = 40


def furnish(http: Client) -> tuple[str, list[str]]:
    """A study with one analysis. Returns its id, and the addresses to time."""
    from analyses.jobs.running import run_next
    from analyses.models import Queue

    def create(path: str, **body: Any) -> str:
        return str(http.post(f"/api/v1/{path}", body, "application/json").json()["id"])

    group = create("groups/", name="G")
    within = f"studies/{create('studies/', group=group, name='S')}/"
    dataset = create(f"{within}datasets/", rows=study(200).to_dict("records"))
    analysis = create(f"{within}analyses/", **spec("compare", TWO, {}))
    run_next(Queue.SHORT, worker="benchmark")
    http.get(f"/api/v1/analyses/{analysis}/?wait=60")
    queries = ["", "limit=10", f"limit=10&dataset={dataset}", f"reproduces={analysis}"]
    queries += ["status=running", "method=roc", "created_by=nobody", "search=nothing"]
    queries += [
        "search=no.00007",
        "search=cutoff",
        "status=succeeded&method=roc",
        "method=compare&purpose=planned",
    ]
    calls = [f"{within}analyses/?{query}" for query in queries]
    calls += ["groups/", "studies/", f"{within}datasets/", f"analyses/{analysis}/"]
    pages = ["", "groups/", f"groups/{group}/", f"datasets/{dataset}/", f"analyses/{analysis}/"]
    tabs = ["", "data/", "markers/", "ask/compare/", "report/", "analyses/"]
    searches = ["search=compare", "search=nothing", "status=failed", "status=succeeded&method=roc"]
    tabs += [f"analyses/?{query}" for query in searches]
    pages += [within + tab for tab in tabs] + monitor_pages(http, group)
    return analysis, [*(f"/api/v1/{call}" for call in calls), *(f"/{page}" for page in pages)]


def monitor_pages(http: Client, group: str) -> list[str]:
    """Of a monitor like the demo's, run once on its whole history."""
    from analyses.jobs.running import run_next
    from analyses.models import Monitor, Queue
    from analyses.services.monitors.ticking import tend
    from rocservice.demo.feed import Feed

    def create(path: str, **body: Any) -> str:
        return str(http.post(f"/api/v1/{path}", body, "application/json").json()["id"])

    feed = Feed(first_month=pd.Period("2020-01"), seed=1, fallen={"South": (27, 0.6)})
    within = f"studies/{create('studies/', group=group, name='M')}/"
    files = [SimpleUploadedFile(*each) for each in feed.export(30, first=0).items()]
    http.post(f"/api/v1/{within}datasets/", {"file": files, "recipe": json.dumps(feed.recipe(30))})
    monitor = create(f"{within}monitors/", name="M", spec=feed.spec(5, cutoff=0.2, risks=True))
    analysis = create(f"monitors/{monitor}/run/")
    run_next(Queue.SHORT, worker="benchmark")
    http.get(f"/api/v1/analyses/{analysis}/?wait=60")
    tend(Monitor.objects.get().pk)
    return [within, f"{within}monitors/", f"monitors/{monitor}/", f"monitors/{monitor}/alerts/"]


def copy_runs_until(total: int) -> None:
    """Each with an alert, of each kind in turn. One in ten is open."""
    from analyses.models import Alert, MonitorRun

    run = dict(MonitorRun.objects.values().get(number=1))
    alert = dict(Alert.objects.values().earliest("created_at"))
    numbers = range(MonitorRun.objects.count() + 1, total + 1)
    analysis = MonitorRun.objects.exclude(analysis=None).get().analysis_id
    MonitorRun.objects.update(analysis=None)  # it is the newest run's that a page reads
    runs = (run | {"id": uuid4(), "number": n, "analysis_id": None} for n in numbers)
    MonitorRun.objects.bulk_create((MonitorRun(**each) for each in runs), 100)
    MonitorRun.objects.filter(number=total).update(analysis=analysis)
    closed = {"acknowledged_at": alert["created_at"], "acknowledged_by_id": run["created_by_id"]}
    alerts = (
        alert | {"id": uuid4(), "key": str(n), "kind": kind} | (closed if n % 10 else {})
        for n, kind in zip(numbers, cycle(Alert.Kind.values))
    )
    Alert.objects.bulk_create((Alert(**each) for each in alerts), 500)


def copy_until(total: int, analysis: str) -> None:
    from analyses.models import Analysis

    fields = dict(Analysis.objects.values().get(pk=analysis))
    copies = [
        Analysis(**fields | {"id": uuid4(), "title": f"Screen of the markers, no.{number:05}"})
        for number in range(Analysis.objects.count(), total)
    ]
    for copy in copies:
        copy.index_for_search()
    Analysis.objects.bulk_create(copies, 500)
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # as it would by itself within a minute


def cost(http: Client, path: str) -> tuple[float, int]:
    """The best time, and the number of queries."""
    times = []
    for _ in range(N_TIMINGS):
        start = time.perf_counter()
        http.get(path)
        times.append(time.perf_counter() - start)
    with CaptureQueriesContext(connection) as queries:
        if (reply := http.get(path)).status_code != 200:
            raise RuntimeError(reply.text)
    return min(times), len(queries)


def measure(token: str) -> bool:
    django.setup()
    from analyses.models import User

    logging.disable(logging.INFO)  # a line for each request
    http = Client(headers={"Authorization": f"Token {token}", "Host": "localhost"})
    http.force_login(User.objects.get())
    analysis, paths = furnish(http)
    costs = []
    for total in (FEW, MANY):
        copy_runs_until(total)
        copy_until(total, analysis)
        costs.append([cost(http, path) for path in paths])
    print(f"\n| On {connection.display_name} | {FEW} | {MANY:,} | Ratio | Queries |")
    print("| --- | ---: | ---: | ---: | ---: |")
    outcomes = []
    for path, (few, n_few), (many, n_many) in zip(paths, *costs, strict=True):
        cells = [duration(few), duration(many), f"{many / few:.1f}×", f"{n_few} and {n_many}"]
        title = re.sub("[0-9a-f-]{36}", "ID", path).rstrip("?")
        print(f"| `{title}` | {' | '.join(cells)} |")
        outcomes.append(many <= MOST_RATIO * few and n_many == n_few)
    return all(outcomes)


def measure_with(**settings: str) -> bool:
    """In a new process, since Django reads its settings once."""
    given = environment(**settings, DJANGO_SETTINGS_MODULE="rocservice.settings")
    token = subprocess.check_output([BIN / "rocservice", "token", "ada"], env=given, text=True)
    command = [sys.executable, "-m", "benchmarks.lists", token.strip()]
    return subprocess.run(command, env=given).returncode == 0


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        on_sqlite = measure_with(ROCSERVICE_DATA_DIR=f"{folder}/data")
        with Stack(Path(folder)) as stack:
            return measure_with(**stack.settings()) and on_sqlite


if __name__ == "__main__":
    sys.exit(not (measure(sys.argv[1]) if sys.argv[1:] else main()))
