import json
import re

import jsonschema
import pytest
from django.core.management import call_command
from django.test import Client

from stats_engine import METHODS
from tests.service.api import work
from tests.service.examples import REFERENCE, SPEC, TABLE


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


@pytest.mark.parametrize("query", ["version=%00", "version=2", "lang=%00"])
def test_the_query_does_not_change_the_document(client, document, query):
    assert client.get(f"/api/v1/schema/?{query}").json() == document


def test_a_submission_may_give_null_for_what_it_leaves_out(document, submit):
    nulls = dict.fromkeys(["dataset", "seed", "options", "columns"])
    assert submit(**nulls)
    check(document, document["components"]["schemas"]["Submission"], SPEC | nulls)


def test_all_that_a_reply_holds_is_required(document, owner, study, dataset, submit):
    analysis_id = submit()
    work()
    analysis = owner.read(f"analyses/{analysis_id}/")
    path = f"studies/{study}/"
    replies = {
        "Study": owner.read(path),
        "Dataset": dataset,
        "Analysis": analysis,
        "Provenance": analysis["provenance"],
        "StudyMarker": owner.create(f"{path}markers/", {"name": "a", "column": "gcs"}),
        "StudyRecipe": owner.create(f"{path}recipes/", {"name": "a"}),
        "StudyReference": owner.create(f"{path}reference-standards/", {"name": "a", **REFERENCE}),
    }
    for name, reply in replies.items():
        assert set(document["components"]["schemas"][name]["required"]) == reply.keys(), name


def test_an_inventory_and_an_import_in_progress_fit_the_document(document, owner, study, on_worker):
    schemas = document["components"]["schemas"]
    check(document, schemas["Inventory"], owner.upload(study, TABLE, to="inventory").json())
    check(
        document, schemas["Dataset"], owner.upload(study, TABLE, recipe='{"drop": ["note"]}').json()
    )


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
    for kind, body in [
        ("markers", {"column": "gcs"}),
        ("reference-standards", REFERENCE),
        ("recipes", {"missing": [-999]}),
    ]:
        ids[kind] = owner.create(f"studies/{study}/{kind}/", {"name": "a", **body})["id"]

    for path, operations in document["paths"].items():
        if "get" in operations:
            address = re.sub("{.*}", ids[path.split("/")[3]], path)
            replies = operations["get"]["responses"]
            for status, http in [("200", owner.http), ("4XX", Client())]:
                schema = replies[status]["content"]["application/json"]["schema"]
                check(document, schema, http.get(address).json())
