"""Reruns, reproductions' differences, finding by id, archives, and erasing what results quote."""

import json
from pathlib import Path
from unittest.mock import Mock

import pytest
from django.conf import settings
from django.db import connection

import stats_engine
from analyses.jobs import lifecycle
from analyses.models import Analysis, Answer, AuditEntry, Dataset, Queue, Rerun, Study
from analyses.reports.archives.verifying import verify
from analyses.services import analyses, comparisons, erasing, reports
from tests.service.api import refusal, together, work
from tests.service.examples import REFERENCE, SPEC, TABLE
from tests.service.test_lists import read_with_queries

CORRECTED = TABLE.replace(b"poor,3,", b"good,3,").replace(b"gcs", b"coma")
LIMITED = b"who,outcome,score\na,poor,9\na,poor,8\nb,poor,<2\nc,good,<2\nd,good,4\ne,good,3\n"
PLAIN = b"who,outcome,score\na,poor,9\nf,poor,8\nb,poor,1\nc,good,0.5\nd,good,4\ne,good,3\n"
BY_SUBJECT = '{"subject": "who", "repeats": true}'
TELLING = TABLE.replace(b"poor,9,", b"poor,8.24691,").replace(b"poor", b"Zzyzx")
TELLTALE = "8.12345"  # the cutoff halfway between that patient's score and the next


def rerun(caller, version, **choice):
    reply = caller.call("POST", f"datasets/{version['id']}/reruns/", choice)
    assert reply.status_code == 200, reply.content
    return reply.json()["results"]


def erase(owner, version, **choice):
    return owner.call("POST", f"datasets/{version['id']}/erase/", choice)


def saved(caller, analysis, folder, query=""):
    reply = caller.call("GET", f"analyses/{analysis}/archive/{query}")
    assert (reply.status_code, reply["Content-Type"]) == (200, "application/zip")
    (folder / "a.zip").write_bytes(b"".join(reply.streaming_content))
    return folder / "a.zip"


def test_a_papers_analyses_are_rerun_in_one_step(cast, owner, study, dataset, submit):
    first = submit(title="Main", notes="AUC 0.81", purpose="planned", seed=77)
    lost = submit(markers=["gcs"])
    owner.call("POST", f"analyses/{submit()}/cancel/")
    work()
    owner.create(f"analyses/{first}/reproduce/")
    second = owner.send(study, CORRECTED)

    done, refused = rerun(cast.analyst, second)
    assert (done["old"], done["status"], refused["old"]) == (first, "queued", lost)
    assert (refused["status"], '"gcs"' in refused["refusal"]) == ("refused", True)
    work()
    old, new = (owner.read(f"analyses/{done[key]}/") for key in ("old", "new"))
    assert (new["spec"], new["dataset"], new["rerun_of"]) == (old["spec"], second["id"], first)
    said = [new[key] for key in ("title", "notes", "purpose", "created_by")]
    assert said == ["Main", "Written of version 1: AUC 0.81", "planned", "analyst"]

    [shown] = cast.viewer.read(f"datasets/{second['id']}/reruns/?analysis={first}")["results"]
    comparison = shown["comparison"]
    assert ("0.81" in comparison["old_headline"], "0.93" in comparison["new_headline"]) == (1, 1)
    assert ("4", "3") in [(cell["old"], cell["new"]) for cell in comparison["cells"]]
    difference = cast.viewer.read(f"datasets/{second['id']}/difference/")
    assert (difference["cells_changed"], difference["columns_removed"]) == ({"outcome": 1}, ["gcs"])


def test_asking_twice_or_at_once_reruns_only_what_came_to_nothing(owner, study, dataset, submit):
    submit(), work()
    second = owner.send(study, CORRECTED)
    [one], [other] = together(*[lambda: rerun(owner, second)] * 2)
    assert (one["new"], Analysis.objects.count()) == (other["new"], 2)
    owner.call("POST", f"analyses/{one['new']}/cancel/")
    [again] = rerun(owner, second)
    assert (again["id"], again["status"], Rerun.objects.count()) == (one["id"], "queued", 1)


@pytest.mark.parametrize("record", ["kept", "inferred", "inferred before erasing"])
def test_what_the_import_learned_is_learned_anew(owner, study, record):
    first = owner.send(study, LIMITED, recipe=BY_SUBJECT)
    marker = {"column": "score", "limits": [None, 8.5]}
    old = owner.create(f"studies/{study}/analyses/", SPEC | {"markers": [marker]})["spec"]
    assert (old["markers"][0]["limits"], old["columns"]) == ([2, 8.5], {"cluster": "who"})
    work()
    if record != "kept":
        Analysis.objects.update(declared=None)
    if record == "inferred before erasing":
        erase(owner, first, results="keep")
    [done] = rerun(owner, owner.send(study, PLAIN, recipe=BY_SUBJECT))
    fresh = owner.create(f"studies/{study}/analyses/", SPEC | {"markers": [marker]})["spec"]
    assert owner.read(f"analyses/{done['new']}/")["spec"] == fresh != old
    work()
    back = rerun(owner, owner.send(study, LIMITED, recipe=BY_SUBJECT), analyses=[done["new"]])
    assert owner.read(f"analyses/{back[0]['new']}/")["spec"] == old


def test_what_the_author_declared_stays_though_the_import_agreed(owner, study):
    owner.send(study, LIMITED, recipe=BY_SUBJECT)
    declared = {
        "markers": [{"column": "score", "limits": [2, None]}],
        "columns": {"cluster": "who"},
    }
    old = owner.create(f"studies/{study}/analyses/", SPEC | declared)
    work()
    [done] = rerun(owner, owner.send(study, PLAIN, recipe=BY_SUBJECT))
    assert owner.read(f"analyses/{done['new']}/")["spec"] == old["spec"]


def test_an_older_analysis_that_declined_clusters_is_rerun_without(owner, study):
    owner.send(study, LIMITED, recipe=BY_SUBJECT)
    old = owner.create(f"studies/{study}/analyses/", SPEC | {"columns": {"cluster": None}})
    work()
    Analysis.objects.update(declared=None)
    [done] = rerun(owner, owner.send(study, LIMITED + b"f,good,5\n", recipe=BY_SUBJECT))
    assert owner.read(f"analyses/{done['new']}/")["spec"] == old["spec"]


def test_a_report_takes_each_question_on_its_latest_data(owner, study, dataset, submit):
    def reported():
        return [str(each.pk) for each in reports._all(Study.objects.get())]

    old = submit()
    work()
    second, third = owner.send(study, CORRECTED), owner.send(study, TABLE + b"good,0,1,low,i\n")
    [latest] = rerun(owner, third)
    assert reported() == [old]
    rerun(owner, second, analyses=[old])
    work()
    rerun(owner, dataset, analyses=[latest["new"]])
    work()
    assert (reported(), Analysis.objects.filter(status="succeeded").count()) == ([latest["new"]], 4)


def test_more_reruns_take_no_more_queries(owner, study, submit):
    submit(), submit(), submit(), work()
    rerun(owner, second := owner.send(study, CORRECTED)), work()
    path = f"datasets/{second['id']}/reruns/"
    owner.read(path)  # which is recorded
    (few, some), (many, more) = (read_with_queries(owner, f"{path}?limit={n}") for n in (2, 3))
    assert (few, many, len(some)) == (2, 3, len(more))


def test_large_results_are_compared_one_pair_at_a_time(owner, study, submit, monkeypatch):
    old, _ = submit(), submit()
    work()
    rerun(owner, second := owner.send(study, CORRECTED)), work()
    monkeypatch.setattr(comparisons, "MOST_RESULT_BYTES", 10)
    path = f"datasets/{second['id']}/reruns/"
    assert [each["comparison"] for each in owner.read(path)["results"]] == [None, None]
    assert owner.read(f"{path}?analysis={old}")["results"][0]["comparison"]


def test_nothing_of_another_study_is_rerun_or_compared(owner, group, dataset, submit):
    other = owner.send(owner.create("studies/", {"group": group, "name": "B"})["id"], TABLE)
    path = f"datasets/{other['id']}"
    for choice in ({"analyses": [submit()]}, {"source": dataset["id"]}):
        refusal(owner.call("POST", f"{path}/reruns/", choice), 404)
    refusal(owner.call("GET", f"{path}/difference/?source={dataset['id']}"), 404)


def test_a_reproduction_names_the_fields_and_software_that_differ(owner, submit):
    original = submit()
    work()
    answer = json.loads(bytes(Answer.objects.get().document))
    answer["result"]["markers"][0]["auc"]["estimate"] = 0.65
    sha256 = stats_engine.result_sha256(answer["result"])
    answer["provenance"] |= {"result_sha256": sha256, "method_version": 0}
    Answer.objects.update(document=json.dumps(answer).encode())
    Analysis.objects.update(result_sha256=sha256)
    again = owner.create(f"analyses/{original}/reproduce/")
    assert again["differences"] is None
    work()
    again = owner.read(f"analyses/{again['id']}/")
    assert again["reproduces"] == {"analysis": original, "identical": False}
    [field], [software] = again["differences"]["fields"], again["differences"]["software"]
    assert (field["old"], field["new"], field["relative"]) == (0.65, 13 / 16, pytest.approx(0.25))
    assert (software["name"], software["old"]) == ("method roc", "0")


def test_a_printed_id_leads_a_viewer_to_its_analysis(cast, submit):
    pk, _ = submit(), submit()
    for printed in (pk, pk[:8], f"Analysis {pk.upper()}".replace("-", "\N{EN DASH} ")):
        found = cast.viewer.read(f"analyses/by-id/{printed}/")["results"]
        assert [each["id"] for each in found] == [pk]
    refusal(cast.outsider.call("GET", f"analyses/by-id/{pk[:8]}/"), 404)
    assert "first eight" in refusal(cast.viewer.call("GET", f"analyses/by-id/{pk[:7]}/"), 400)


def test_an_archive_holds_rows_only_for_an_owner(cast, owner, dataset, submit, tmp_path):
    analysis = submit()
    refusal(owner.call("GET", f"analyses/{analysis}/archive/"), 409)
    work()
    first = saved(owner, analysis, tmp_path).read_bytes()
    found = verify(path := saved(owner, analysis, tmp_path))
    assert (found.verdict, found.manifest.data, path.read_bytes()) == (
        "identical",
        "used_columns",
        first,
    )
    entry = AuditEntry.objects.filter(action="archive.downloaded").first()
    assert entry.details["manifest_sha256"] == found.manifest_sha256

    whole = verify(saved(owner, analysis, tmp_path, "?table=all"))
    assert (whole.verdict, whole.manifest.table_sha256) == ("identical", dataset["sha256"])
    assert "owner" in refusal(cast.analyst.call("GET", f"analyses/{analysis}/archive/"), 403)
    bare = verify(saved(cast.viewer, analysis, tmp_path, "?table=none"))
    assert (bare.verdict, bare.manifest.data) == ("not_rerun", "withheld")


def test_an_owner_must_choose_what_becomes_of_results_and_later_versions(owner, study, submit):
    first = owner.read(f"analyses/{submit()}/")["dataset"]
    added = [owner.send(study, TABLE.replace(b",9,", n), append="true") for n in (b",10,", b",11,")]
    whole = owner.send(study, CORRECTED)
    traces = owner.read(f"datasets/{first}/traces/")
    assert [[v["version"] for v in traces[key]] for key in ("appended", "others")] == [[2, 3], [4]]

    message = refusal(erase(owner, {"id": first}), 409)
    assert ("Analyses (1)" in message, "versions (2, 3)" in message) == (True, True)
    refusal(erase(owner, {"id": first}, results="erase"), 409)
    assert owner.read(f"datasets/{first}/")["status"] == "ready"
    erase(owner, {"id": first}, results="erase", appended="erase")
    states = [owner.read(f"datasets/{each['id']}/")["status"] for each in [*added, whole]]
    assert states == ["erased", "erased", "ready"]


def test_an_erasure_that_is_cut_short_erases_nothing(owner, dataset, submit, monkeypatch):
    submit(), submit(), work()
    crash = Mock(side_effect=[Analysis.objects.first().spec, KeyboardInterrupt])
    monkeypatch.setattr(erasing, "_without_values", crash)
    choice = erasing.ErasureChoice(results="erase")
    with pytest.raises(KeyboardInterrupt):
        erasing.erase_dataset(actor=owner.user, dataset=Dataset.objects.get(), choice=choice)
    assert owner.read(f"datasets/{dataset['id']}/")["status"] == "ready"
    assert not Analysis.objects.exclude(status="succeeded")
    assert not AuditEntry.objects.filter(action="dataset.erased")


def test_no_spec_is_stored_for_data_erased_while_it_was_checked(owner, study, dataset, monkeypatch):
    def check_and_erase(candidates, check_all=analyses.check_all):
        workloads = check_all(candidates)
        erase(owner, dataset)
        return workloads

    monkeypatch.setattr(analyses, "check_all", check_and_erase)
    assert "erased" in refusal(owner.call("POST", f"studies/{study}/analyses/", SPEC), 409)
    assert not Analysis.objects.exists()


@pytest.mark.parametrize("kept_at_first", [False, True])
def test_erased_results_leave_their_hashes_and_no_value(owner, study, tmp_path, kept_at_first):
    version, path = owner.send(study, TELLING), f"studies/{study}/analyses/"
    spec = SPEC | {"reference": REFERENCE | {"positive": "Zzyzx"}}
    analysis = owner.create(path, spec)["id"]
    work()
    again = owner.create(f"analyses/{analysis}/reproduce/")["id"]
    work()
    before = owner.read(f"analyses/{analysis}/")
    assert TELLTALE in json.dumps(before["result"])
    assert "Zzyzx" in rerun(owner, owner.send(study, TABLE))[0]["refusal"]
    running = owner.create(path, spec | {"dataset": version["id"]})["id"]
    claim = lifecycle.claim_next(Queue.SHORT, "a worker")
    if kept_at_first:
        erase(owner, version, results="keep")
        assert verify(saved(owner, analysis, tmp_path)).manifest.data == "erased"
        assert owner.read(f"analyses/{analysis}/")["result"] == before["result"]
    assert erase(owner, version, results="erase").status_code == 200

    after = owner.read(f"analyses/{analysis}/")
    assert (after["status"], after["result"]) == ("erased", None)
    assert after["provenance"] == before["provenance"] | {"spec": after["spec"]}
    listed = {each["id"]: each for each in owner.read(path)["results"]}
    assert listed[again]["reproduces"]["identical"] is True
    assert (listed[running]["status"], claim.fenced().exists()) == ("cancelled", False)
    for part in ("presentation", "figure", "tables", "report"):
        assert "erased" in refusal(owner.call("GET", f"analyses/{analysis}/{part}/"), 409)
    found = verify(saved(owner, analysis, tmp_path))
    assert (found.verdict, "The data were erased on" in found.message) == ("not_rerun", True)
    if settings.EMBEDDED:
        file = Path(connection.settings_dict["NAME"])
        on_disk = b"".join(each.read_bytes() for each in file.parent.glob(f"{file.name}*"))
        assert (b"Zzyzx" in on_disk, TELLTALE.encode() in on_disk) == (False, False)
