import json
import re
import uuid

import jsonschema
import pytest
from django.core.management import call_command

from stats_engine import METHODS
from tests.service.api import work
from tests.service.examples import REFERENCE, SPEC, TABLE


@pytest.fixture
def document(client):
    return client.get("/api/v1/schema/").json()


def check(document, schema, value):
    whole = schema | {"components": document["components"]}
    jsonschema.Draft202012Validator(whole).validate(value)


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


@pytest.mark.parametrize("status", [401, 429])
def test_a_refusal_at_the_door_fits_every_operation(document, cast, settings, status):
    """Generated requests never meet the rate limit. They cover all other replies."""
    settings.REQUESTS_PER_MINUTE = 0
    caller = cast.owner if status == 429 else cast.anonymous
    for path, operations in document["paths"].items():
        for verb, operation in operations.items():
            reply = caller.http.generic(verb, re.sub("{.*}", str(uuid.uuid4()), path))
            assert reply.status_code == status
            promised = operation["responses"].get(str(status), operation["responses"]["4XX"])
            check(document, promised["content"][reply["Content-Type"]]["schema"], reply.json())
            if status == 429:
                seconds = int(reply["Retry-After"])
                check(document, promised["headers"]["Retry-After"]["schema"], seconds)
