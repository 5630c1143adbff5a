"""Which uploads make a version, what a version shows, and erasing one."""

import json
from functools import partial

import pytest

from analyses import storage, versions
from analyses.jobs import work as working
from analyses.models import ColumnPiece, Dataset, Study, UploadPiece
from tests.service.api import refusal, together, work
from tests.service.examples import SPEC, TABLE

OTHER = TABLE + b"good,0,15,low,i\n"
EYES = b"mrn,outcome,score\nA1,poor,>9\nA1,poor,7\nB2,good,<1\nC3,good,8\n"


def rows_of(*numbers):
    return b"x\n" + b"".join(b"%d\n" % number for number in numbers)


def stored(dataset, column):
    return storage.load_columns(Dataset.objects.get(pk=dataset["id"]), [column])[column].tolist()


def listed(owner, study):
    return owner.read(f"studies/{study}/datasets/")["results"]


def test_the_same_table_in_another_file_is_the_same_version(owner, study, anywhere):
    first = owner.send(study, TABLE)
    assert owner.send(study, TABLE.replace(b",", b"\t")) == first
    assert [each["id"] for each in listed(owner, study)] == [first["id"]]
    assert ColumnPiece.objects.count() == len(first["columns"])


def test_the_id_of_a_repeat_stands_for_the_version_everywhere(owner, study, dataset, on_worker):
    repeat = owner.upload(study, TABLE + b"\n").json()["id"]
    work()
    analysis = owner.create(f"studies/{study}/analyses/", SPEC | {"dataset": repeat})
    assert (repeat != dataset["id"], analysis["dataset"]) == (True, dataset["id"])
    assert len(owner.read(f"datasets/{repeat}/summary/")["results"]) == 5
    erased = owner.call("POST", f"datasets/{repeat}/erase/", {"results": "keep"})
    assert erased.json()["id"] == dataset["id"]


def test_a_large_upload_sent_again_is_not_read_again(owner, study, on_worker, monkeypatch):
    first = owner.upload(study, TABLE)
    while_importing = owner.upload(study, TABLE)
    work()
    monkeypatch.setattr(working, "read_table", None)
    afterwards = owner.upload(study, TABLE)
    replies = [(r.status_code, r.json()["id"]) for r in (first, while_importing, afterwards)]
    assert replies == [(code, str(Dataset.objects.get().pk)) for code in (201, 200, 200)]


def test_identical_uploads_that_race_make_one_version(owner, study, anywhere):
    replies = together(*[partial(owner.upload, study, TABLE)] * 4)
    work()
    assert sorted(reply.status_code for reply in replies) == [200, 200, 200, 201]
    assert {reply.json()["id"] for reply in replies} == {str(Dataset.objects.get().pk)}
    assert not UploadPiece.objects.exists()


def test_the_newest_version_is_what_was_sent_last(owner, study, anywhere):
    for table in (TABLE, OTHER, TABLE):
        owner.upload(study, table)
    work()
    assert [(d["version"], d["rows"]) for d in listed(owner, study)] == [(3, 8), (2, 9), (1, 8)]


def test_the_same_cells_with_other_traits_are_a_new_version(owner, study):
    doubted = TABLE.replace(b"good,1,", b"good,-999,")
    first = owner.send(study, doubted)
    second = owner.send(study, doubted, recipe='{"read": {"real": [-999]}}')
    assert (second["sha256"], second["version"]) == (first["sha256"], 2)
    assert (list(first["unusable"]), second["unusable"]) == (["score"], {})


def test_appended_rows_extend_the_newest_version_once(owner, study, anywhere):
    append = partial(owner.send, study, append="true")
    first, second, third = (append(rows_of(n, n)) for n in (1, 2, 3))
    assert [each["extends"] for each in (first, second, third)] == [None, first["id"], second["id"]]
    assert stored(third, "x") == [1, 1, 2, 2, 3, 3]
    for n in (2, 1):
        reply = owner.upload(study, rows_of(n, n), append="true")
        work()
        is_known = reply.status_code == 200
        repeat = reply.json() if is_known else owner.read(f"datasets/{reply.json()['id']}/")
        assert [each["code"] for each in repeat["warnings"]] == ["nothing_added"]
        assert repeat | {"warnings": []} == third

    owner.send(study, rows_of(9))
    assert stored(append(rows_of(2, 2)), "x") == [9, 2, 2]


def test_equal_batches_with_keys_of_their_own_are_each_added_once(owner, study, anywhere):
    def append(key):
        return owner.upload(study, rows_of(1), append="true", headers={"Idempotency-Key": key})

    together(*[partial(append, key) for key in "aabbc"])
    work()
    assert sorted(each["rows"] for each in listed(owner, study)) == [1, 2, 3]
    assert append("a").status_code == 201
    assert owner.send(study, rows_of(1), append="true")["rows"] == 3


def test_an_append_sent_twice_running_says_that_nothing_was_added(owner, study, anywhere):
    first, second = (owner.upload(study, rows_of(1), append="true").json() for _ in range(2))
    assert (first["warnings"], second["warnings"][0]["code"]) == ([], "nothing_added")


def test_a_result_beyond_a_limit_is_no_repeat_of_its_stand_in(owner, study):
    owner.send(study, b"x\n0.5\n7\n")
    assert owner.send(study, b"x\n<1\n7\n", append="true")["rows"] == 4


def test_appends_that_race_all_reach_the_newest_version(owner, study, anywhere):
    together(*[partial(owner.upload, study, rows_of(n), append="true") for n in range(5)])
    work()
    newest = max(listed(owner, study), key=lambda each: each["version"])
    assert sorted(stored(newest, "x")) == [0, 1, 2, 3, 4]


def test_an_append_that_is_overtaken_starts_again(owner, study, monkeypatch):
    def overtaken(earlier, added, append=versions.append):
        monkeypatch.setattr(versions, "append", append)
        owner.upload(study, rows_of(2), append="true")
        return append(earlier, added)

    owner.upload(study, rows_of(1))
    monkeypatch.setattr(versions, "append", overtaken)
    last = owner.create(f"studies/{study}/datasets/", {"rows": [{"x": 3}], "append": True})
    assert (last["version"], stored(last, "x")) == (3, [1, 2, 3])


def test_rows_that_do_not_fit_are_refused(owner, study, dataset):
    assert '"outcome"' in refusal(owner.upload(study, rows_of(1), append="true"), 400)
    assert Dataset.objects.count() == 1


def test_what_the_import_learned_is_shown_and_reaches_the_spec(owner, study):
    dataset = owner.send(study, EYES)
    assert (dataset["subject"], dataset["repeats"]) == ("mrn", True)
    assert dataset["warnings"] == dataset["report"]["warnings"] != []
    assert [dataset["limits"]["score"][side]["value"] for side in ("low", "high")] == [1, 9]
    spec = owner.create(f"studies/{study}/analyses/", SPEC | {"columns": {"cluster": None}})["spec"]
    assert spec["markers"][0]["limits"] == [1, 9]


def test_pseudonyms_hold_within_a_study_and_differ_between_studies(owner, group, study, anywhere):
    other = owner.create("studies/", {"group": group, "name": "Other"})["id"]
    first, later, elsewhere = (
        stored(owner.send(where, table), "mrn")
        for where, table in [(study, EYES), (study, EYES + b"D4,good,2\n"), (other, EYES)]
    )
    assert later[:4] == first
    assert not {"A1", *elsewhere} & set(first)
    assert "key" not in json.dumps(owner.read(f"studies/{study}/"))
    assert len({bytes(each.pseudonym_key) for each in Study.objects.all()}) == 2


def test_an_upload_can_name_a_recipe_and_keeps_it_as_it_was(owner, study):
    path = f"studies/{study}/recipes/"
    recipe = owner.create(path, {"name": "Monthly", "drop": ["note"], "missing": [15]})
    first = owner.send(study, TABLE, recipe="monthly")
    edited = owner.call("PATCH", f"recipes/{recipe['id']}/", {"drop": None}).json()
    second = owner.send(study, TABLE, recipe="monthly")

    assert "drop" not in edited
    assert owner.read(f"datasets/{first['id']}/")["recipe"] == {"drop": ["note"], "missing": [15]}
    assert (second["recipe"], second["columns"][-1]) == ({"missing": [15]}, "note")
    assert 'Did you mean "Monthly"' in refusal(owner.upload(study, TABLE, recipe="montly"), 400)
    refusal(owner.call("POST", path, {"name": "MONTHLY"}), 409)
    assert '"columns"' in refusal(owner.call("POST", path, {"name": "a", "format": "fhir"}), 400)


def test_an_inventory_stores_nothing(owner, study, anywhere):
    (file,) = owner.upload(study, TABLE, to="inventory").json()["files"]
    assert (file["n_rows"], file["columns"][0]["name"]) == (8, "outcome")
    assert not Dataset.objects.exists()


def test_columns_are_summarised_by_page_or_by_name(owner, dataset):
    path = f"datasets/{dataset['id']}/summary/"
    page = owner.read(f"{path}?limit=3")
    rest = owner.http.get(page["next"]).json()
    assert [each["name"] for each in page["results"] + rest["results"]] == dataset["columns"]
    assert rest["next"] is None
    gcs, score = owner.read(f"{path}?column=GCS&column=score")["results"]
    assert (gcs["measurements"]["median"], score["measurements"]["max"]) == (10.5, 9)


@pytest.mark.parametrize("query", ["column=scor", "limit=0", "offset=-1", "colum=score"])
def test_a_bad_query_for_a_summary_is_refused(owner, dataset, query):
    refusal(owner.call("GET", f"datasets/{dataset['id']}/summary/?{query}"), 400)


def test_erasing_leaves_hashes_counts_who_and_when(owner, study):
    table = TABLE.replace(b"good,1,", b"good,-999,")
    dataset = owner.send(study, table, name="Smith.csv", recipe='{"missing": ["Smith"]}')
    assert "-999" in dataset["unusable"]["score"]
    erased = owner.call("POST", f"datasets/{dataset['id']}/erase/").json()

    assert (erased["status"], erased["erased_by"], erased["report"]["rows"]) == (
        "erased",
        "owner",
        8,
    )
    for key in ("version", "sha256", "rows", "columns", "created_by", "created_at"):
        assert erased[key] == dataset[key]
    assert erased["files"][0]["sha256"] == dataset["files"][0]["sha256"]
    stored_text = str(Dataset.objects.values("files", "recipe", "traits", "report").get())
    assert "Smith" not in stored_text
    assert "-999" not in stored_text
    assert not ColumnPiece.objects.exists()
    assert owner.call("POST", f"datasets/{dataset['id']}/erase/").json() == erased


def test_what_needs_erased_data_says_so(owner, study, dataset, submit):
    finished = submit()
    work()
    queued = submit()
    owner.call("POST", f"datasets/{dataset['id']}/erase/", {"results": "keep"})
    work()

    assert owner.read(f"analyses/{queued}/")["error"]["code"] == "erased"
    assert owner.read(f"analyses/{finished}/")["result"]
    for reply in [
        owner.call("POST", f"studies/{study}/analyses/", SPEC),
        owner.call("POST", f"analyses/{finished}/reproduce/"),
        owner.call("GET", f"datasets/{dataset['id']}/summary/"),
        owner.upload(study, OTHER, append="true"),
    ]:
        assert "version 1 have been erased" in refusal(reply, 409)
    assert owner.send(study, TABLE)["version"] == 2


def test_a_failed_import_can_be_erased(owner, study, on_worker):
    failed = owner.send(study, b"a,b\n1,2\n3,4\n5,6,7\n", name="Smith.csv")
    assert "Smith" in failed["error"]["message"]
    erased = owner.call("POST", f"datasets/{failed['id']}/erase/").json()
    assert (erased["status"], erased["error"]["code"]) == ("failed", "invalid")
    assert "Smith" not in str(Dataset.objects.values().get())


def test_an_import_cannot_be_erased(owner, study, on_worker):
    importing = owner.upload(study, TABLE).json()["id"]
    assert "importing" in refusal(owner.call("POST", f"datasets/{importing}/erase/"), 409)
