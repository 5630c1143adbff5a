"""The forms in which FHIR arrives, whole or damaged."""

import io
import json
import zipfile
from copy import deepcopy
from random import Random

import pytest

from analyses.importing.exports.fhir import reader, streaming
from stats_engine import InputError
from tests.importing.fhir import (
    bundle,
    concept,
    deletion,
    ndjson,
    observation,
    patient,
    read,
    refusal,
    resource,
)

RESOURCES = [patient("a"), observation(1), observation(2), {"resourceType": "Device"}]
BUNDLE = bundle(*RESOURCES)
PRETTY = json.dumps(BUNDLE, indent=1).encode()
FORMS = {
    "lines": ndjson(*RESOURCES),
    "windows": b"\xef\xbb\xbf\r\n" + ndjson(*RESOURCES).replace(b"\n", b"\r\n \r\n").strip(),
    "utf-16": ndjson(*RESOURCES).decode().encode("utf-16"),
    "joined": b"".join(b"\xef\xbb\xbf" + ndjson(each) for each in RESOURCES),
    "one line": ndjson(BUNDLE),
    "pretty": PRETTY,
    "sorted keys": json.dumps(BUNDLE, indent=1, sort_keys=True).encode(),
    "pretty resources": "\n".join(json.dumps(each, indent=1) for each in RESOURCES).encode(),
    "among lines": ndjson(RESOURCES[0], bundle(*RESOURCES[1:3]), RESOURCES[3]),
    "nested": ndjson(bundle(RESOURCES[0], bundle(bundle(*RESOURCES[1:])))),
    "array": json.dumps(RESOURCES, indent=1).encode(),
    "no entries": ndjson(BUNDLE | {"entry": RESOURCES}),
}


@pytest.fixture(params=["held", "streamed"])
def either_way(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(reader, "HELD_BYTES", 50)
        monkeypatch.setattr(reader, "CHUNK_BYTES", 7)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_events(form):
    tables, report = read(FORMS[form], tables=["Observation"])
    assert [(e["subject"], e["number"]) for e in tables["Observation"]] == [("a", 1), ("a", 2)]
    assert report["resources"] == {"Patient": 1, "Observation": 2}
    assert (report["skipped_resources"], report["not_resources"]) == ({"Device": 1}, 0)


def test_what_is_not_fhir_is_skipped_and_counted():
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("README", "An export")
        members.writestr("manifest.json", json.dumps({"output": [{"type": "Patient"}]}, indent=1))
        members.writestr("log.ndjson", ndjson({"eventId": "kickoff"}, None))
        members.writestr("empty.ndjson", "")
        members.writestr("fhir/bundle.json", PRETTY)
    tables, report = read(archive.getvalue())
    assert tables["Observation"][0]["place"] == "bundle.json, line 1, entry 2"
    assert (report["files"], report["skipped_files"], report["not_resources"]) == (4, 1, 3)


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("content", "place"),
    [
        (ndjson(patient("a")) + b"\n" + ndjson(patient("secret"))[:-3], "line 3:"),
        (ndjson(patient("a")) + b'{"resourceType": "Device", "id": "secret', "line 2:"),
        (ndjson(patient("secret"))[:-3] + b"\n" + ndjson(patient("a")), "line 1:"),
        (b"<html>secret</html>", "line 1:"),
        (PRETTY[:-1], "line 1"),
        (ndjson(BUNDLE)[:-3], "line 1"),
        (ndjson(patient("secret?")).replace(b"?", b"\xe9"), "line 1:"),
    ],
)
def test_broken_json_is_refused_by_file_and_line(content, place):
    message = refusal(ndjson(patient("b")), content)
    assert message.startswith(f"2.ndjson, {place}")
    assert "secret" not in message


def test_lines_keep_their_numbers_and_are_read_once_across_chunks(monkeypatch):
    monkeypatch.setattr(reader, "CHUNK_BYTES", 500)
    others = {7: patient("a"), 20: {"resourceType": "Device"}, 33: bundle()}
    content = ndjson(*(others.get(line, observation(line)) for line in range(1, 60)))
    events = read(content)[0]["Observation"]
    assert [(event["number"], event["place"]) for event in events] == [
        (line, f"1.ndjson, line {line}") for line in range(1, 60) if line not in others
    ]
    wrong = ndjson(observation(1), observation(code=[]), observation(2))
    assert refusal(content + wrong).startswith("1.ndjson, line 61: ")


def test_a_fault_in_a_pretty_bundle_is_placed_on_its_own_line():
    lines = PRETTY.splitlines()
    assert "breaks off at line 12." in refusal(b"\n".join(lines[:12]))
    assert "breaks off at line 7." in refusal(b"\n".join([*lines[:6], b"?", *lines[6:]]))


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    ("wrong", "field"),
    [
        (observation(code={"coding": "secret"}), "$.code.coding"),
        (observation(subject="Patient/secret"), "$.subject"),
        (observation(component=[{"valueQuantity": 5}]), "$.component[0].valueQuantity"),
        (observation(id="secret" * 200), "$.id"),
        (patient("a", deceasedBoolean="secret"), "$.deceasedBoolean"),
        ({"resourceType": "secret"}, "$.resourceType"),
        ({"resourceType": "Bundle", "entry": {"resource": patient("secret")}}, "$.entry"),
    ],
)
def test_a_wrong_shape_is_refused_by_place_and_field(wrong, field):
    message = refusal(ndjson(patient("b"), bundle(patient("c"), wrong)))
    assert message.startswith("1.ndjson, line 2, entry 2:")
    assert f"`{field}`" in message
    assert "secret" not in message


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize(
    "opening", [b"[", b'{"a":', b'{"resourceType":"Bundle","entry":[{"resource":']
)
def test_endless_nesting_is_refused(opening):
    assert "nested too deeply" in refusal(opening * 100_000)


@pytest.mark.parametrize("limit", ["MAX_RESOURCE_BYTES", "MAX_RESOURCE_PARTS"])
def test_the_limits_are_on_a_resource_and_not_on_its_bundle(limit, monkeypatch):
    monkeypatch.setattr(reader, "HELD_BYTES", 50)
    monkeypatch.setattr(reader, "CHUNK_BYTES", 50)
    monkeypatch.setattr(streaming, limit, 500)
    assert read(ndjson(bundle(*[observation(1)] * 100)))[1]["resources"] == {"Observation": 100}
    assert "more than 500" in refusal(ndjson(observation(note=[{}] * 1000)))


IDENTIFIER = {"system": "s", "value": "secret"}
RICH = bundle(
    {"fullUrl": "urn:uuid:secret", "resource": patient("secret", identifier=[IDENTIFIER])},
    patient("old", link=[{"type": "replaced-by", "other": {"identifier": IDENTIFIER}}]),
    observation(id="o", meta={"lastUpdated": "2024-01-01T00:00:00Z"}, valueCodeableConcept={}),
    observation(id="o", component=[{"valueQuantity": {"value": 1, "code": "g"}}]),
    resource("Condition", of="Patient/old", verificationStatus=concept("confirmed")),
    resource("Encounter", type=[concept("x")], period={"start": "2024"}, **{"class": {"code": 1}}),
    resource("RiskAssessment", prediction=[{"probabilityDecimal": 0.5}]),
    deletion("Condition/secret"),
)
ODD_VALUES = [None, True, 0, -1.5, 10**400, "", " ", "secret", "\0", "\ud800", [], [None], {}, [{}]]


def slots(node):
    """Each place in JSON that holds a value."""
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from slots(node[key])


def mutated(random):
    document = deepcopy(RICH)
    node, key = random.choice(list(slots(document)))
    node[key] = random.choice([*ODD_VALUES, [node[key]]])
    lines = ndjson(RESOURCES[0], *(e for e, key in slots(document) if key == "resourceType"))
    pretty = json.dumps(document, indent=1).encode()
    content = bytearray(
        random.choice([ndjson(document), pretty, lines.replace(ndjson(document), b"")])
    )
    if random.random() < 0.3:
        at = random.randrange(len(content))
        content[at : at + random.choice([0, 1, 10, 10_000])] = random.randbytes(random.randrange(2))
    return bytes(content)


@pytest.mark.usefixtures("either_way")
def test_a_mutated_upload_is_read_or_refused_without_quoting_it():
    random, reports, refusals = Random(0), [], []
    for _ in range(40):
        try:
            reports.append(read(mutated(random))[1])
        except InputError as error:
            refusals.append(str(error))
    assert reports
    assert refusals
    assert all(message.startswith("1.ndjson, line ") for message in refusals)
    assert "secret" not in json.dumps([reports, refusals])


def test_a_wanted_type_in_the_wrong_case_is_not_passed_over():
    with pytest.raises(InputError, match=r"line 2.*resourceType"):
        read(ndjson(observation(), observation(resourceType="OBSERVATION")))
