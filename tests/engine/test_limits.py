"""Results beyond a detection limit are tied, and every cutoff can be applied to a lab report."""

import operator
import re

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pytest import approx

import stats_engine
from stats_engine import METHODS, InputError
from stats_engine.example import REFERENCE, example_table
from stats_engine.spec import stand_in
from tests.engine import twins
from tests.engine.analysing import analyse, leaves, refusal, table

FRAME = example_table()
LOW, HIGH = 0.905, 1.805
ASSAY = {"column": "assay", "limits": [LOW, HIGH]}
SIGNS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
ANALYSES = [
    ("roc", {"precision_recall": True}, False),
    ("compare", {}, False),
    ("cutoff", {"criterion": "min_sensitivity", "target": 0.85}, False),
    ("accuracy", {"cutoff": 1.5}, False),
    ("drift", {"baseline_until": "2024-03", "min_events": 5, "cutoff": 1.5}, False),
    ("likelihood_ratio", {}, True),
    ("groc", {"replicates": 99}, False),
    ("groc", {"model": "normal", "replicates": 99}, True),
    ("compare_groc", {}, False),
    ("compare_curves", {"replicates": 99}, False),
    ("smooth", {}, False),
    ("smooth", {"model": "normal"}, True),
    ("smooth", {"model": "kernel", "replicates": 99}, True),
]


@st.composite
def limited(draw):
    """A frame and its marker. Each limit may or may not have been measured itself."""
    values = st.lists(st.integers(-4, 4), min_size=3, max_size=12)
    cases, controls = draw(values), draw(values)
    low, high = sorted(draw(st.tuples(st.integers(-3, 3), st.integers(-3, 3))))
    assume(len({min(max(x, low - 1), high + 1) for x in cases + controls}) > 1)
    assume(low < high or low in cases + controls)
    direction = draw(st.sampled_from(["higher", "lower"]))
    return table(x=(cases, controls)), {
        "column": "x",
        "limits": [low, high],
        "direction": direction,
    }


def accuracy_on_reports(rule, frame, limits):
    """Fails unless all that a report may mean gets one call. It may be "<=" if none says "="."""
    tails = [(SIGNS[sign], float(cutoff)) for sign, cutoff in re.findall(r"([<>]=?) (\S+)", rule)]

    def call(value):
        meant = [value]
        for limit, side in zip(limits, (-1, 1), strict=True):
            if side * (value - limit) > 0:
                meant = [limit + side * 1e-9, side * 1e9] + [limit] * (
                    limit not in frame["x"].values
                )
        [positive] = {any(holds(x, cutoff) for holds, cutoff in tails) for x in meant}
        return positive

    calls, sick = frame["x"].map(call), frame["outcome"] == "sick"
    return approx([calls[sick].mean(), 1 - calls[~sick].mean()])


@given(limited())
def test_each_cutoff_of_a_curve_gives_its_point(sample):
    frame, marker = sample
    spec = {"method": "roc", "reference": REFERENCE, "markers": [marker]}
    answer = stats_engine.run(frame, spec).to_dict()
    chart = leaves(stats_engine.present(answer).charts[0].vega_lite)
    rules = list(dict.fromkeys(v for k, v in chart.items() if k.endswith(".Cutoff")))[1:-1]
    curve = answer["result"]["markers"][0]["curve"]
    assert [float(rule.split()[-1]) for rule in rules] == curve["cutoffs"][1:-1]
    assert ("=" in curve["rule"]) == ("=" in rules[-1])
    for k, rule in enumerate(rules, start=1):
        point = [curve["sensitivity"][k], curve["specificity"][k]]
        assert point == accuracy_on_reports(rule, frame, marker["limits"])


@given(limited())
def test_a_chosen_cutoff_gives_its_accuracy_and_its_interval_is_within_the_limits(sample):
    frame, marker = sample
    [entry] = analyse("cutoff", [marker], frame, replicates=99)["markers"]
    apparent = [each["estimate"] for each in entry["apparent"].values()]
    assert apparent == accuracy_on_reports(entry["rule"], frame, marker["limits"])
    assert marker["limits"][0] <= entry["cutoff"]["ci"][0]
    assert entry["cutoff"]["ci"][1] <= marker["limits"][1]
    bins = entry["distribution"]
    assert sum(bins["cases"][bins["n_negative_bins"] :]) / entry["n_cases"] == approx(apparent[0])


@given(limited())
def test_two_cutoffs_give_their_accuracy(sample):
    frame, marker = sample
    best = analyse("groc", [marker], frame, replicates=99)["markers"][0]["youden"]
    expected = accuracy_on_reports(best["rule"], frame, marker["limits"])
    assert [best["sensitivity"], best["specificity"]] == expected


@given(limited(), st.integers(-8, 8), st.booleans())
def test_a_given_cutoff_is_refused_just_where_a_report_could_lie_on_either_side(
    sample, halves, inclusive
):
    (frame, marker), cutoff = sample, halves / 2
    assume(frame["x"].min() < marker["limits"][0] and frame["x"].max() > marker["limits"][1])
    rule = f"x {'>' if marker['direction'] == 'higher' else '<'}{'=' * inclusive} {cutoff}"
    try:
        expected = accuracy_on_reports(rule, frame, marker["limits"])
    except ValueError:
        message = refusal("accuracy", [marker], frame, cutoff=cutoff, inclusive=inclusive)
        assert re.match(rf'"cutoff" has {cutoff:g},.*detection limit.*"x"', message)
        return
    [entry] = analyse("accuracy", [marker], frame, cutoff=cutoff, inclusive=inclusive)["markers"]
    assert [entry["tables"][0][k]["estimate"] for k in ("sensitivity", "specificity")] == expected


def test_the_values_beyond_each_limit_are_tied():
    clipped, sick = FRAME["assay"].clip(LOW, HIGH), FRAME["outcome"] == "sick"
    [entry] = analyse("roc", [ASSAY])["markers"]
    assert entry["auc"]["estimate"] == approx(twins.auc(clipped[sick], clipped[~sick]))


@pytest.mark.parametrize(("method", "options", "uses_values"), ANALYSES)
def test_no_method_shows_a_stand_in_and_those_that_use_one_say_so(method, options, uses_values):
    markers = [ASSAY | {"direction": "both" if "groc" in method else "higher"}]
    markers += [ASSAY | {"name": "again"}] * ("compare" in method)
    spec = {"method": method, "reference": REFERENCE, "markers": markers, "options": options}
    spec |= {"columns": {"period": "month"}} if method == "drift" else {}
    answer = stats_engine.run(FRAME, spec | {"seed": 1}).to_dict()
    fields = r"\w*cutoffs?(\.estimate|\.ci)?|value|central_range|intervals\.\d+\.(low|upp)er"
    in_units = rf"\.({fields})(\.\d+)?$"
    stated = [v for k, v in leaves(answer["result"]).items() if re.search(in_units, k) and v]
    stated += [float(rule.split()[-1])] if (rule := answer["result"].get("rule")) else []
    assert stated
    assert all(LOW <= value <= HIGH for value in stated)
    assert ("beyond_limits" in {each["code"] for each in answer["warnings"]}) == uses_values
    shown = stats_engine.present(answer)
    assert "assay below 0.905" in shown.methods
    assert ("half the limit" in shown.methods) == uses_values
    assert not re.search(r"\b(0\.4525|2\.7075)0*\b", shown.model_dump_json())


@pytest.mark.parametrize("name", sorted(METHODS.keys() - {each[0] for each in ANALYSES}))
def test_the_other_methods_refuse_limits_or_use_only_the_order_or_say_that_they_use_values(name):
    method = METHODS[name]
    frame = method.example_table()
    for example in method.examples:
        spec = stats_engine.complete_spec(example, list(frame)).to_dict()
        measured = [m for m in spec["markers"] if not m["levels"]]
        if not measured or frame[measured[0]["column"]].nunique() < 10:
            continue
        values = frame[measured[0]["column"]].dropna()
        low = float(values.quantile(0.1))
        measured[0]["limits"] = [low, None]
        try:
            answer = stats_engine.run(frame, spec).to_dict()
        except InputError as refused:
            assert "limit" in str(refused)  # noqa: PT017
            continue
        uses_values = method.options.model_validate(spec["options"]).uses_values
        assert ("beyond_limits" in {each["code"] for each in answer["warnings"]}) == uses_values
        cutoffs = [v for k, v in leaves(answer["result"]).items() if "cutoff" in k]
        assert stand_in(low, -1) not in cutoffs


@pytest.mark.parametrize("name", [m.name for m in METHODS.values() if m.data.roles_with_limits])
def test_a_covariate_or_baseline_beyond_a_limit_is_warned_of_once(name):
    method = METHODS[name]
    frame, [role] = method.example_table(), method.data.roles_with_limits
    frame["bnp"] = frame.index % 10
    limited = {"columns": {role: "bnp"}, "role_limits": {"bnp": [1, None]}, "options": {}}
    answer = stats_engine.run(frame, method.examples[0] | limited).to_dict()
    [warning] = [each for each in answer["warnings"] if each["code"] == "beyond_limits"]
    assert f'"bnp" has {(frame["bnp"] == 0).sum()} results' in warning["message"]


def test_a_tied_group_is_one_result_under_its_own_name():
    frame = table(x=([0, 2, 3, 9, 8], [0, -1, 2, 2, 7]))
    [entry] = analyse("likelihood_ratio", [{"column": "x", "limits": [2, 5]}], frame)["markers"]
    assert [(i["name"], i["lower"], i["upper"], i["n_controls"]) for i in entry["intervals"]] == [
        ("<2", None, 2, 2),
        ("2", 2, 2, 2),
        ("3", 3, 3, 0),
        (">5", 5, None, 1),
    ]


def test_the_top_quintile_break_stays_below_a_limit_that_was_never_measured():
    top = analyse("likelihood_ratio", [ASSAY])["markers"][0]["intervals"][-1]
    assert top["lower"] < HIGH
    assert top["n_cases"] + top["n_controls"] == np.count_nonzero(FRAME["assay"] > HIGH)


@pytest.mark.parametrize(("option", "value"), [("breaks", 0.5), ("breaks", HIGH), ("at_value", 2)])
def test_likelihood_ratios_are_refused_inside_a_tied_group(option, value):
    assert f'"{option}" has {value}' in refusal("likelihood_ratio", [ASSAY], **{option: value})


def test_a_histogram_counts_a_tied_group_at_its_limit():
    bins = analyse("cutoff", [ASSAY], replicates=0)["markers"][0]["distribution"]
    assert sum(bins["cases"]) + sum(bins["controls"]) == len(FRAME)
    assert bins["edges"][1] >= LOW
    assert bins["edges"][-2] <= HIGH


def test_an_imports_limits_join_the_markers_own_and_the_narrower_hold():
    def completed(marker):
        spec = {"method": "roc", "reference": REFERENCE, "markers": [marker, "rival"]}
        markers = stats_engine.complete_spec(spec, list(FRAME), limits={"assay": (1, None)}).markers
        return [each.limits for each in markers]

    assert completed("ASSAY") == [(1, None), None]
    assert completed(ASSAY) == [(1, HIGH), None]
    with pytest.raises(InputError, match=r'"assay".*"limits" or "levels"'):
        completed({"column": "assay", "levels": [1, 2]})
