import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from analyses.api.urls import urlpatterns
from analyses.models import Monitor
from analyses.services.monitors.alerts import raise_alert
from analyses.services.users import ensure_user
from tests.service.api import work
from tests.service.examples import FHIR_SOURCE, REFERENCE, SPEC, TABLE
from tests.service.holdings import LISTED_HOST


@pytest.fixture
def account(owner, group):
    return owner.create(f"groups/{group}/service-accounts/", {"name": "robot"})["id"]


@pytest.fixture
def monitor(owner, study, dataset):
    return owner.create(f"studies/{study}/monitors/", {"name": "Watch", "spec": SPEC})["id"]


@pytest.fixture
def add_one_of_each(owner, group, study, account, monitor, submit):
    def add(name):
        ensure_user(name)
        owner.create("groups/", {"name": name})
        owner.create(f"groups/{group}/members/", {"user": name})
        owner.create(f"groups/{group}/invitations/", {})
        owner.create(f"groups/{group}/service-accounts/", {"name": name})
        owner.create(f"service-accounts/{account}/tokens/", {"name": name})
        owner.create("tokens/", {"name": name})
        owner.create("studies/", {"group": group, "name": name})
        owner.upload(study, TABLE + f"good,0,15,low,{name}\n".encode())
        owner.create(f"studies/{study}/recipes/", {"name": name})
        owner.create(f"studies/{study}/markers/", {"name": name, "column": "gcs"})
        owner.create(f"studies/{study}/reference-standards/", {"name": name, **REFERENCE})
        owner.create(f"studies/{study}/monitors/", {"name": name, "spec": SPEC})
        owner.create(f"monitors/{monitor}/plans/", {"reason": name, "lag_days": ord(name)})
        owner.create(f"monitors/{monitor}/notes/", {"period": "2024-03", "text": name})
        owner.create(f"monitors/{monitor}/run/")
        raise_alert(Monitor.objects.get(pk=monitor), "no_data", key=name, message="Late")
        webhook = owner.create(f"studies/{study}/webhooks/", {"url": f"{LISTED_HOST}/{name}"})
        owner.create(f"webhooks/{webhook['id']}/test/")
        owner.call("PUT", f"studies/{study}/source/", FHIR_SOURCE | {"base_url": LISTED_HOST})
        owner.call("POST", f"pulls/{owner.create(f'studies/{study}/pulls/')['id']}/cancel/")
        analysis = submit()
        work()
        owner.create(f"analyses/{analysis}/reproduce/")
        work()

    return add


def read_with_queries(caller, path):
    with CaptureQueriesContext(connection) as queries:
        rows = caller.read(path)["results"]
    return len(rows), [query["sql"] for query in queries]


def test_a_longer_list_takes_no_more_queries_and_loads_nothing_bulky(
    owner, group, study, account, monitor, add_one_of_each
):
    ids = {"group": group, "study": study, "account": account, "monitor": monitor}
    paths = [
        re.sub("<uuid:(.*)>", lambda match: ids[match[1]], str(route.pattern))
        for route in urlpatterns
        if "list" in getattr(route.callback, "actions", {}).values()
        and "/reruns/" not in str(route.pattern)  # it shows results; see test_provenance.py
    ]
    assert f"studies/{study}/analyses/" in paths
    add_one_of_each("a")
    short = {path: read_with_queries(owner, path) for path in paths}
    for name in "bcd":
        add_one_of_each(name)

    for path, (few_rows, few_queries) in short.items():
        rows, queries = read_with_queries(owner, path)
        assert rows > few_rows, path
        assert len(queries) == len(few_queries), path
        assert not any(word in " ".join(queries) for word in ("answer", "columnpiece", "report"))


def test_pages_run_from_the_newest_and_skip_nothing_while_the_list_grows(owner):
    for name in "abcde":
        owner.create("groups/", {"name": name})
    pages, link = [], "/api/v1/groups/?limit=2"
    while link:
        page = owner.http.get(link).json()
        pages.append("".join(group["name"] for group in page["results"]))
        owner.create("groups/", {"name": "newer"})
        link = page["next"]
    assert pages == ["ed", "cb", "a"]


def test_filters_narrow_a_list(owner, group, study, dataset, submit):
    def found(path):
        return [row["id"] for row in owner.read(path)["results"]]

    finished = submit()
    work()
    again = owner.create(f"analyses/{finished}/reproduce/")["id"]
    second = owner.upload(study, TABLE + b"good,0,15,low,i\n").json()
    comparison = submit(method="compare", markers=["score", "gcs"])
    owner.create("studies/", {"group": owner.create("groups/", {"name": "B"})["id"], "name": "B"})

    analyses = f"studies/{study}/analyses/"
    assert found(f"{analyses}?status=succeeded") == [finished]
    assert found(f"{analyses}?method=compare") == [comparison]
    assert found(f"{analyses}?dataset={dataset['id']}") == [again, finished]
    assert found(f"{analyses}?reproduces={finished}") == [again]
    assert found(f"{analyses}?created_by=viewer") == []
    assert found(f"studies/{study}/datasets/?version=1") == [dataset["id"]]
    assert found(f"studies/{study}/datasets/?sha256={second['sha256']}") == [second["id"]]
    assert found("studies/?name=TROK") == found(f"studies/?group={group}") == [study]
    assert len(found(f"groups/{group}/members/?role=viewer")) == 1
