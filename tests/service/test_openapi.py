import json
import re

import jsonschema
import pytest
from django.core.management import call_command
from django.test import Client

from stats_engine import METHODS
from tests.service.api import work
from tests.service.examples import REFERENCE, SPEC


@pytest.fixture
def document(client):
    return client.get("/api/v1/schema/").json()


def check(document, schema, value):
    jsonschema.validate(value, schema | {"components": document["components"]})


def test_the_document_is_valid_openapi_3_1_and_nothing_in_it_is_guessed(document, tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "openapi.yaml")
    assert document["openapi"] == "3.1.0"
    referenced = re.findall(r'"\$ref": "#/components/schemas/(.*?)"', json.dumps(document))
    assert set(referenced) <= document["components"]["schemas"].keys()
    for schema in document["components"]["schemas"].values():
        jsonschema.Draft202012Validator.check_schema(schema)


def test_each_methods_options_and_result_are_described(document):
    schemas = document["components"]["schemas"]
    assert [variant["title"] for variant in schemas["Submission"]["oneOf"]] == list(METHODS)
    assert len(schemas["AnyResult"]["anyOf"]) == len(METHODS)
    check(document, schemas["Submission"], SPEC | {"options": {"level": 0.9}})
    with pytest.raises(jsonschema.ValidationError):
        check(document, schemas["Submission"], SPEC | {"options": {"levle": 0.9}})


def test_every_reply_to_a_get_fits_the_document(document, owner, group, study, dataset, submit):
    original = submit(method="compare", markers=["score", "gcs"])
    work()
    ids = {
        "groups": group,
        "members": owner.read(f"groups/{group}/members/")["results"][0]["id"],
        "studies": study,
        "datasets": dataset["id"],
        "analyses": owner.create(f"analyses/{original}/reproduce/")["id"],
        "methods": "roc",
    }
    work()
    submit()
    for kind, body in [("markers", {"column": "gcs"}), ("reference-standards", REFERENCE)]:
        ids[kind] = owner.create(f"studies/{study}/{kind}/", {"name": "a", **body})["id"]

    for path, operations in document["paths"].items():
        if "get" in operations:
            address = re.sub("{.*}", ids[path.split("/")[3]], path)
            replies = operations["get"]["responses"]
            for status, http in [("200", owner.http), ("4XX", Client())]:
                schema = replies[status]["content"]["application/json"]["schema"]
                check(document, schema, http.get(address).json())
