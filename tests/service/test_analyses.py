import json
import logging
import threading

import pytest

import stats_engine
from analyses.importing import Upload, read_table
from analyses.jobs import waiting
from analyses.models import Analysis, Queue
from rocservice.logs import DiscreetFormatter
from tests.service.api import delivered, refusal, together, work
from tests.service.examples import ENDLESS, SCORE_AUC, SPEC, TABLE, large_table


def test_an_analysis_is_queued_and_then_has_its_result(owner, submit):
    path = f"analyses/{submit()}/"
    queued = owner.read(path)
    assert (queued["status"], queued["progress"], queued["result"]) == ("queued", 0, None)
    work()
    done = owner.read(path)
    assert (done["status"], done["progress"], done["error"]) == ("succeeded", 1, None)
    assert done["result"]["markers"][0]["auc"]["estimate"] == SCORE_AUC
    assert done["created_at"] <= done["started_at"] <= done["finished_at"]
    assert done["reproduces"] is None


def test_the_engines_answer_comes_back_exactly_with_who_when_and_what(owner, dataset, submit):
    analysis = submit(seed=None)
    work()
    served = owner.read(f"analyses/{analysis}/")
    frame = read_table([Upload("table.csv", TABLE)]).frame
    answer = stats_engine.run(frame, served["spec"]).to_dict()

    assert json.dumps(served["result"]) == json.dumps(answer["result"])
    assert served["warnings"] == answer["warnings"]
    assert served["provenance"] == answer["provenance"] | {
        "analysis": analysis,
        "created_by": "owner",
        "created_at": served["created_at"],
        "finished_at": served["finished_at"],
        "dataset": {"id": dataset["id"], "version": 1, "sha256": dataset["sha256"]},
    }
    assert served["spec"]["options"]["level"] == 0.95


def test_the_newest_dataset_is_used_unless_another_is_named(owner, study, dataset, submit):
    newest = owner.upload(study, TABLE + b"good,0,15,low,i\n").json()
    by_default, named = submit(), submit(dataset=dataset["id"])
    work()
    for analysis, version, controls in [(by_default, newest, 5), (named, dataset, 4)]:
        served = owner.read(f"analyses/{analysis}/")
        assert served["dataset"] == version["id"]
        assert served["result"]["markers"][0]["n_controls"] == controls


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"method": "rock"}, '"roc"'),
        ({"markers": ["scroe"]}, '"score"'),
        ({"markers": "score"}, "markers"),
        ({"markers": [["score"]]}, "markers"),
        ({"markers": ["note"]}, "note"),
        ({"reference": {"column": "outcome", "positive": "dead"}}, "dead"),
        ({"options": {"levle": 0.9}}, '"level"'),
        ({"option": {}}, '"options"'),
        ({"dataset": 1}, "dataset"),
        ({"seed": 10**30}, "seed"),
    ],
)
def test_a_bad_spec_is_refused_at_submission(owner, study, dataset, changes, cause):
    assert cause in refusal(owner.call("POST", f"studies/{study}/analyses/", SPEC | changes), 400)
    assert not Analysis.objects.exists()


def test_a_marker_that_the_import_doubted_is_refused(owner, study):
    owner.upload(study, TABLE.replace(b"good,1,", b"good,-999,"))
    assert "-999" in refusal(owner.call("POST", f"studies/{study}/analyses/", SPEC), 400)


def test_a_study_needs_data_first(owner, study):
    assert "no dataset" in refusal(owner.call("POST", f"studies/{study}/analyses/", SPEC), 400)


def test_work_is_routed_by_its_size(owner, study, submit):
    submit()
    assert len(delivered(Queue.SHORT.value)) == 1
    owner.upload(study, large_table())
    owner.create(f"studies/{study}/analyses/", ENDLESS)
    assert len(delivered(Queue.LONG.value)) == 1


def test_a_cancelled_analysis_never_runs(owner, submit):
    path = f"analyses/{submit()}/"
    assert owner.call("POST", path + "cancel/").json()["status"] == "cancelled"
    work()
    assert owner.read(path)["started_at"] is None
    assert "already finished" in refusal(owner.call("POST", path + "cancel/"), 409)


def test_a_reproduction_uses_the_original_data_and_seed(cast, study, submit):
    original = submit(seed=None, options={"ci": "bootstrap"})
    work()
    cast.owner.upload(study, TABLE + b"good,10,15,low,i\n")
    again = cast.viewer.create(f"analyses/{original}/reproduce/")
    assert again["reproduces"] == {"analysis": original, "identical": None}
    work()
    again = cast.viewer.read(f"analyses/{again['id']}/")
    assert again["reproduces"] == {"analysis": original, "identical": True}
    assert again["provenance"]["created_by"] == "viewer"


def test_a_reproduction_that_differs_says_so(owner, submit):
    original = submit()
    work()
    Analysis.objects.update(result_sha256="0" * 64)
    again = owner.create(f"analyses/{original}/reproduce/")["id"]
    work()
    assert owner.read(f"analyses/{again}/")["reproduces"]["identical"] is False


def test_a_viewer_may_cancel_their_own_reproduction(cast, submit):
    original = submit()
    work()
    again = cast.viewer.create(f"analyses/{original}/reproduce/")["id"]
    assert cast.viewer.call("POST", f"analyses/{again}/cancel/").json()["status"] == "cancelled"


@pytest.mark.parametrize(("verb", "action"), [("POST", "reproduce"), ("GET", "presentation")])
def test_what_needs_a_result_is_refused_without_one(owner, submit, verb, action):
    assert "queued" in refusal(owner.call(verb, f"analyses/{submit()}/{action}/"), 409)


def test_a_result_is_presented(owner, submit):
    analysis = submit()
    work()
    shown = owner.read(f"analyses/{analysis}/presentation/")
    assert "0.81" in shown["headline"]
    assert all(shown[part] for part in ("tables", "charts", "methods"))


def test_wait_holds_the_reply_for_the_result(owner, submit):
    analysis = submit()
    served, _ = together(lambda: owner.read(f"analyses/{analysis}/?wait=60"), work)
    assert served["status"] == "succeeded"


def test_wait_gives_up_with_the_current_status(owner, submit):
    assert owner.read(f"analyses/{submit()}/?wait=0.01")["status"] == "queued"


def test_a_waiter_past_the_limit_is_answered_at_once(owner, submit, monkeypatch):
    monkeypatch.setattr(waiting, "_places", threading.Semaphore(0))
    monkeypatch.setattr(waiting, "_poll", lambda *_, **__: pytest.fail("it waited"))
    assert owner.read(f"analyses/{submit()}/?wait=60")["status"] == "queued"


@pytest.mark.parametrize(
    ("error", "code"),
    [
        (ValueError, "internal_error"),
        (MemoryError, "out_of_memory"),
        (stats_engine.InputError, "invalid"),
    ],
)
def test_an_exception_fails_the_analysis_and_logs_no_value(
    owner, submit, monkeypatch, caplog, error, code
):
    def crash(frame, *_):
        raise error(frame["outcome"][0])

    analysis = submit()
    monkeypatch.setattr(stats_engine, "run", crash)
    caplog.set_level(logging.DEBUG)
    caplog.handler.setFormatter(DiscreetFormatter())
    work()

    served = owner.read(f"analyses/{analysis}/")
    assert (served["status"], served["error"]["code"]) == ("failed", code)
    assert "poor" not in caplog.text
    errors = [record.getMessage() for record in caplog.records if record.levelno >= logging.ERROR]
    assert errors == [f"Job {analysis} failed"] * (code != "invalid")


def test_methods_are_listed_with_their_options(owner):
    listed = owner.read("methods/")
    assert [method["name"] for method in listed["results"]] == list(stats_engine.METHODS)
    assert "replicates" in owner.read("methods/compare/")["options"]["properties"]
    assert '"compare"' in refusal(owner.call("GET", "methods/compar/"), 404)
