"""What `multiclass`, `concordance` and `fuzzy` share: reading, exclusions and intervals."""

import numpy as np
import pytest
from scipy import special

import stats_engine
from stats_engine.example import RESERVE, STAGE, graded_table
from tests.engine.analysing import analyse

SIZE, VOTES = {"column": "size", "kind": "continuous"}, {"column": "votes", "kind": "fuzzy"}
on_each = pytest.mark.parametrize(
    ("method", "reference", "index"),
    [
        ("multiclass", STAGE, "vus"),
        ("concordance", STAGE, "concordance"),
        ("concordance", SIZE, "concordance"),
        ("fuzzy", VOTES, "auc"),
    ],
)


@pytest.mark.parametrize(
    ("method", "reference", "parts"),
    [
        ("roc", STAGE, ['"binary"', '"multiclass" or "concordance"']),
        ("cutoff", SIZE, ['"concordance"']),
        ("multiclass", VOTES, ['"ordinal"', 'method "fuzzy"']),
        ("fuzzy", "stage", ['"fuzzy"', '"roc"']),
        ("concordance", None, ['"reference"']),
        ("concordance", STAGE | {"levels": None}, ['"levels"', '"benign", "early", "late"']),
        ("concordance", STAGE | {"levels": ["benign", "erly"]}, ['fewer in "erly"', '"early"']),
        ("concordance", STAGE | {"levels": list(range(51))}, ["51", "limit is 50"]),
        ("concordance", STAGE | {"positive": "late"}, ['"positive"']),
        ("concordance", SIZE | {"column": "stage"}, ['"stage" holds text', '"ordinal"']),
        ("fuzzy", VOTES | {"column": "size"}, ['"size"', "0 to 1"]),
    ],
)
def test_an_unusable_reference_is_refused_with_a_way_on(method, reference, parts):
    spec = {"method": method, "reference": reference, "markers": ["assay"]}
    with pytest.raises(stats_engine.InputError) as refused:
        stats_engine.check(graded_table(), spec)
    assert [part for part in parts if part not in str(refused.value)] == []


@on_each
@pytest.mark.parametrize(
    ("given", "part"),
    [
        ({"markers": []}, '"markers"'),
        ({"markers": [{"column": "assay", "direction": "both"}]}, '"both"'),
        ({"markers": ["assay"], "columns": {"cluster": "grade"}}, "independent"),
    ],
)
def test_unusable_markers_and_clusters_are_refused(method, reference, index, given, part):
    with pytest.raises(stats_engine.InputError, match=part):
        stats_engine.check(graded_table(), {"method": method, "reference": reference, **given})


@on_each
def test_rows_lacking_the_reference_or_any_marker_are_left_out_and_counted(
    method, reference, index
):
    frame = graded_table()
    frame.loc[:29, reference["column"]] = "unknown" if reference is STAGE else np.nan
    spec = {"method": method, "reference": reference, "markers": ["assay", RESERVE]}
    answer = stats_engine.run(frame, spec)
    complete = analyse(method, ["assay"], frame[30:].dropna(), reference=reference)
    first = answer.to_dict()["result"]["markers"][0]
    assert first[index] == complete["markers"][0][index]
    assert (first["n_total"], first["n_excluded"], first["n_cases"]) == (86, 34, None)
    [tally] = answer.result.tallies()
    assert (tally.n_used, *tally.left_out.values()) == (86, 30, 4)
    messages = {each["code"]: each["message"] for each in answer.to_dict()["warnings"]}
    assert '"reserve" lacks 4' in messages["incomplete_pairs"]
    assert "34 of 120" in messages["many_excluded"]


@on_each
@pytest.mark.parametrize("ci", ["logit", "wald"])
def test_intervals_follow_their_formulas(method, reference, index, ci):
    result = analyse(method, ["assay"], graded_table(), reference=reference, ci=ci, level=0.9)
    value, se, found = result["markers"][0][index].values()
    reach = special.ndtri([0.05, 0.95]) * se
    logit = special.expit(special.logit(value) + reach / (value * (1 - value)))
    assert found == pytest.approx(logit if ci == "logit" else value + reach)


@on_each
def test_the_direction_is_never_chosen_from_the_data(method, reference, index):
    result = analyse(method, ["reserve"], graded_table(), reference=reference)
    [entry] = result["markers"]
    assert entry[index]["estimate"] < entry.get("chance", 0.5)
    assert "below_chance" in result["warnings"]


@on_each
def test_a_constant_marker_scores_chance_without_an_interval(method, reference, index):
    result = analyse(method, ["assay"], graded_table().assign(assay=3), reference=reference)
    [entry] = result["markers"]
    chance = pytest.approx(entry.get("chance", 0.5))
    assert entry[index] == {"estimate": chance, "se": 0, "ci": None}
    assert result["warnings"] == {"constant_marker", "degenerate_interval"}


@on_each
def test_markers_that_rank_alike_do_not_differ(method, reference, index):
    frame = graded_table().assign(log=lambda table: np.log(table["assay"]))
    result = analyse(method, ["assay", "log"], frame, reference=reference)
    [pair] = result["pairs"]
    assert (pair["difference"]["ci"], pair["test"]["p_value"]) == (None, 1)
    assert "zero_variance" in result["warnings"]


@on_each
def test_results_beyond_a_detection_limit_are_tied(method, reference, index):
    frame = graded_table()
    limited = analyse(method, [{"column": "assay", "limits": [0.7, 2]}], frame, reference=reference)
    by_hand = frame["assay"].mask(frame["assay"] < 0.7, 0).mask(frame["assay"] > 2, 9)
    tied = analyse(method, ["assay"], frame.assign(assay=by_hand), reference=reference)
    [entry] = limited["markers"]
    assert entry[index] == tied["markers"][0][index]
    assert all(0.7 <= x <= 2 for each in entry.get("spread", []) for x in each["percentiles"])


@on_each
def test_few_subjects_are_warned_of(method, reference, index):
    result = analyse(method, ["assay"], graded_table()[:19], reference=reference)
    assert "small_sample" in result["warnings"]
