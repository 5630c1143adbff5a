"""Schemathesis's hooks. Made-up ids and columns would only be refused, so these lend real ones.

Each operation has objects of its own, so that one which erases or deletes spoils no other.
"""

import gzip
import os
import re
from functools import cache, cached_property
from itertools import count
from pathlib import Path

import pandas as pd
import schemathesis
from schemathesis.generation.meta import TestPhase

from benchmarks.client import Client
from stats_engine import METHODS
from stats_engine.example import REFERENCE, example_table
from tests.service.examples import ENDLESS, FHIR_SOURCE, UUID, large_table

TABLE = example_table().to_csv(index=False).encode()
ROWS = example_table().dropna().head(10).to_dict("records")
KEY = "Idempotency-Key"
COLLEAGUE = os.environ["FUZZING_COLLEAGUE"]
LISTED_HOST = os.environ["FUZZING_LISTED_HOST"]
SOURCE = FHIR_SOURCE | {"base_url": LISTED_HOST}

serial = count()
client = Client(os.environ["FUZZING_URL"], os.environ["FUZZING_TOKEN"])


def create(path, **body):
    return client.call("POST", path, json=body)["id"]


def upload(study, name, content):
    return client.call("POST", f"studies/{study}/datasets/", files={"file": (name, content)})["id"]


class Objects:
    """Ids by the first word of their address, each made when it is first needed."""

    @cached_property
    def groups(self):
        return create("groups/", name="Group")

    @cached_property
    def members(self):
        return create(f"groups/{self.groups}/members/", user=COLLEAGUE)

    @cached_property
    def invitations(self):
        return create(f"groups/{self.groups}/invitations/", role="viewer")

    @cached_property
    def service_accounts(self):
        return create(f"groups/{self.groups}/service-accounts/", name="robot")

    @cached_property
    def tokens(self):
        return create("tokens/", name="token")

    @cached_property
    def studies(self):
        study = create("studies/", group=self.groups, name="Study")
        upload(study, "table.csv", TABLE)
        return study

    @cached_property
    def datasets(self):
        return client.call("GET", f"studies/{self.studies}/datasets/")["results"][0]["id"]

    @cached_property
    def source(self):
        """With a next key. Its id is its study's."""
        study = create("studies/", group=self.groups, name="Study")
        client.call("PUT", f"studies/{study}/source/", json=SOURCE)
        create(f"studies/{study}/source/keys/")
        return study

    @cached_property
    def pulls(self):
        return create(f"studies/{self.source}/pulls/")

    @cached_property
    def recipes(self):
        return create(f"studies/{self.studies}/recipes/", name="recipe")

    @cached_property
    def markers(self):
        return create(f"studies/{self.studies}/markers/", name="marker", column="assay")

    @cached_property
    def reference_standards(self):
        return create(f"studies/{self.studies}/reference-standards/", name="truth", **REFERENCE)

    @cached_property
    def webhooks(self):
        return create(f"studies/{self.studies}/webhooks/", url=LISTED_HOST)

    @cached_property
    def deliveries(self):
        return create(f"webhooks/{self.webhooks}/test/")

    @cached_property
    def analyses(self):
        return client.finish(client.submit(self.studies, METHODS["roc"].examples[0]))["id"]

    @cached_property
    def monitors(self):
        spec = METHODS["roc"].examples[0]
        return create(f"studies/{self.studies}/monitors/", name="monitor", spec=spec)

    @cached_property
    def monitor_runs(self):
        """Held, since its marker has gone missing in most rows."""
        monitor, marker = self.monitors, METHODS["roc"].examples[0]["markers"][0]
        column = marker if isinstance(marker, str) else marker["column"]
        table = pd.concat([example_table()] * 20, ignore_index=True)
        table[column] = table[column].where(table.index < len(example_table()))
        upload(self.studies, "gaps.csv", table.to_csv(index=False).encode())
        create(f"monitors/{monitor}/run/")
        return client.call("GET", f"monitors/{monitor}/history/")["results"][0]["id"]

    @cached_property
    def alerts(self):
        monitor = client.call("GET", f"monitor-runs/{self.monitor_runs}/")["monitor"]
        return client.call("GET", f"monitors/{monitor}/alerts/")["results"][0]["id"]

    @cached_property
    def notes(self):
        return create(f"monitors/{self.monitors}/notes/", period="2024-03", text="New assay")


class Unfinished(Objects):
    """Jobs that last until they are cancelled."""

    @cached_property
    def datasets(self):
        return upload(self.studies, "long.csv.gz", gzip.compress(b"a\n" + b"1\n" * 20_000_000, 1))

    @cached_property
    def analyses(self):
        upload(self.studies, "large.csv", large_table())
        return client.submit(self.studies, ENDLESS)


@cache
def objects_for(operation, is_valid):
    return Unfinished() if is_valid and operation.endswith("/cancel/") else Objects()


@cache
def own_token():
    return client.call("POST", "tokens/", json={"name": "child"})["parent"]


def dataset_in(body):
    return body.get("dataset") if isinstance(body, dict) else None


def runnable(spec):
    """The generated options and seed, on columns that the method can use."""
    generated = {key: spec[key] for key in ("options", "seed") if spec.get(key) is not None}
    return METHODS[spec.get("method", "roc")].examples[0] | generated


@schemathesis.hook
def before_call(context, case, kwargs):
    operation = case.operation
    if operation.path.endswith("/revoke/") and case.path_parameters.get("id") == own_token():
        case.path_parameters["id"] = Objects().tokens  # or all later requests would get 401
    if case.meta.phase.name == TestPhase.STATEFUL or case.method != operation.method.upper():
        return  # it follows the ids in replies by itself, or tries a verb that is not there
    is_valid = case.meta.generation.mode.is_positive
    objects, kind = objects_for(operation.label, is_valid), operation.path.split("/")[3]
    if re.search("}/(source|pulls)/", operation.path):
        kind = "source"
    if is_valid and (kind, case.method) == ("source", "PUT"):
        case.body = SOURCE
    for name, value in case.path_parameters.items():
        if re.fullmatch(UUID, str(value)):
            case.path_parameters[name] = getattr(objects, kind.replace("-", "_"))
    if kind == "studies" and re.fullmatch(UUID, str(dataset_in(case.body))):
        case.body["dataset"] = objects.datasets
    if is_valid and kind == "studies" and operation.path.endswith("/report/"):
        case.query = (case.query or {}) | {"analyses": objects.analyses}
    if is_valid and (key := case.headers.get(KEY)):  # one key for all bodies would only get 409
        case.headers[KEY] = f"{next(serial)}{key}"[: max(len(key), 10)]
    if is_valid and case.method == "POST":
        lend_to_body(case, objects)
    if is_valid and (kind, case.method) == ("webhooks", "PATCH") and isinstance(case.body, dict):
        case.body["url"] = LISTED_HOST


def lend_to_body(case, objects):
    match case.operation.path.split("/")[-2]:
        case "studies":
            case.body["group"] = objects.groups
        case "members":
            case.body["user"] = COLLEAGUE
        case "tokens" if case.body.get("study"):
            case.body["study"] = objects.studies
        case "analyses":
            case.body = runnable(case.body)
        case "webhooks":
            case.body["url"] = LISTED_HOST
        case "monitors":
            case.body |= {"spec": runnable({}), "cron": None, "timezone": "UTC", "recipients": []}
        case "plans":
            case.body |= {"spec": None, "baseline_until": None, "lag_days": next(serial) % 1000 + 1}
        case "notes":
            case.body["period"] = "2024-03"
        case "reruns":
            case.body = {}
        case "batch":
            case.body["specs"] = [runnable(spec) for spec in case.body["specs"]]
        case "datasets" | "inventory" if case.body.get("rows") in ([], [{}]):
            case.body["rows"] = ROWS


@schemathesis.hook
def after_call(context, case, response):
    with Path("replies.log").open("a") as log:
        print(response.status_code, case.operation.label, file=log)
