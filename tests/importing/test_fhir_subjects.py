"""Which copy of a FHIR resource stands, and whose it is."""

from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analyses.importing.exports.fhir.subjects import survivors
from tests.importing.fhir import (
    bundle,
    column,
    deletion,
    ndjson,
    observation,
    patient,
    read,
    refusal,
)

MRN = {"system": "urn:mrn", "value": "7"}


def version(value, updated=None, **fields):
    return observation(value, id="o", meta={"lastUpdated": updated}, **fields)


def replaced(id, *targets, **fields):
    links = [{"type": "replaced-by", "other": {"reference": target}} for target in targets]
    return patient(id, link=links, **fields)


def test_the_latest_copy_wins_in_any_order_of_files():
    earlier = version(1, "2024-01-01T11:00:00+02:00", component=[{"valueInteger": 9}])
    for files in permutations(
        map(ndjson, [earlier, version(2, "2024-01-01T10:00:00Z"), version(3)])
    ):
        tables, report = read(*files)
        assert [event["number"] for event in tables["Observation"]] == [2]
        assert report["superseded"] == {"Observation": 2}


def test_the_last_copy_read_wins_a_draw_and_resources_without_ids_are_no_copies():
    assert column("number", version(1), version(2), observation(3), observation(3)) == [2, 3, 3]


def test_an_older_copy_does_not_come_back_when_the_latest_is_withdrawn():
    assert column("number", version(1), version(2, status="entered-in-error")) == []


def test_a_time_of_update_must_be_readable_only_where_it_decides():
    assert column("number", version(1, "yesterday")) == [1]
    message = refusal(ndjson(version(1), version(2, "yesterday")))
    assert message.startswith('1.ndjson, line 2: "meta.lastUpdated"')


@pytest.mark.parametrize("url", ["Observation/ABC", "https://h/Fhir/Observation/ABC/_history/2"])
def test_a_deletion_holds_for_the_whole_upload_and_for_one_type(url):
    kept = ndjson(patient("ABC"), observation(1, id="ABC"), observation(2, id="other"))
    tables, report = read(ndjson(bundle(deletion(url), deletion("Device?identifier=1"))), kept)
    assert [event["number"] for event in tables["Observation"]] == [2]
    assert len(tables["Patient"]) == 1
    assert report["deleted"] == {"Observation": 1}


@pytest.mark.parametrize("url", ["Observation?code=secret", "secret", None])
def test_a_deletion_that_cannot_be_applied_is_refused(url):
    message = refusal(ndjson(bundle(deletion(url))))
    assert message.startswith('1.ndjson, line 1, entry 1: The "request.url"')
    assert "secret" not in message


def test_each_form_of_reference():
    patients = bundle(
        {"fullUrl": "urn:uuid:1", "resource": patient("a", identifier=[MRN])},
        {"fullUrl": "urn:uuid:2", "resource": patient(None)},
        {"fullUrl": "https://h/Patient/c", "resource": patient(None)},
    )
    subjects = [
        ({"reference": "urn:uuid:1"}, "a"),
        ({"reference": "urn:uuid:2"}, "urn:uuid:2"),
        ({"reference": "Patient/c"}, "https://h/Patient/c"),
        ({"reference": "https://h/fhir/Patient/a/_history/3"}, "a"),
        ({"reference": "Patient/not-uploaded"}, "not-uploaded"),
        ({"reference": "Patient?identifier=urn:mrn|7"}, "a"),
        ({"reference": "Patient?identifier=urn%3Amrn%7C7"}, "a"),
        ({"reference": "Patient?identifier=7"}, "a"),
        ({"identifier": MRN}, "a"),
        ({"reference": "urn:uuid:9", "identifier": MRN}, "a"),
        ({"identifier": MRN | {"system": "urn:other"}}, None),
        ({"identifier": MRN, "type": "Device"}, None),
        ({"reference": "Group/a", "identifier": MRN}, None),
        ({"reference": "Patient?identifier=%ff"}, None),
        ({"reference": "NotAPatient/a"}, None),
        ({"reference": "#contained"}, None),
        (None, None),
    ]
    tables, report = read(ndjson(*(observation(subject=s) for s, _ in subjects)), ndjson(patients))
    assert [event["subject"] for event in tables["Observation"]] == [who for _, who in subjects]
    assert report["unresolved_subjects"] == {"Observation": 7}


def test_an_identifier_that_two_people_bear_means_nobody_unless_they_are_merged():
    first, event = patient("a", identifier=[MRN]), observation(subject={"identifier": MRN})
    assert column("subject", first, patient("b", identifier=[MRN]), event) == [None]
    assert column("subject", first, replaced("b", "Patient/a", identifier=[MRN]), event) == ["a"]


def test_events_follow_merged_patients():
    patients = [
        replaced("a", "Patient/b", deceasedBoolean=True),
        replaced("b", "Patient/c"),
        patient("c", link=[{"type": "replaces", "other": {"reference": "Patient/b"}}]),
        replaced("e", "Patient/d"),
        replaced("d", "Patient/e"),
        replaced("f", "Patient/elsewhere"),
        replaced("g", "urn:uuid:lost"),
        replaced("h", "Patient/c", "Patient/d"),
    ]
    events = [observation(of=f"Patient/{id}") for id in "abcdefgh"]
    tables, report = read(ndjson(*patients), ndjson(*events))
    assert {name: [event["subject"] for event in events] for name, events in tables.items()} == {
        "Patient": ["c", "d"],
        "Death": ["c"],
        "Observation": ["c", "c", "c", "d", "d", "elsewhere", None, None],
    }
    assert report["merged_patients"] == 6


def test_only_the_latest_copy_of_a_patient_says_whether_it_was_replaced():
    copies = replaced("a", "Patient/b"), patient("a"), patient("b")
    assert column("subject", *copies, observation(of="Patient/a")) == ["a"]


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from("abcdef"), st.sampled_from([*"abcdefg", None])))
def test_survivors_are_where_following_the_links_ends(links):
    def end(key):
        walk = [key := links.get(key, key) for _ in range(20)]
        return key and min(walk[10:])

    assert survivors(links) == {key: end(key) for key in links if end(key) != key}
