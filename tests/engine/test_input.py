"""Specs and data as users bring them: the same result, or a refusal that names the cause."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stats_engine
from stats_engine import InputError
from stats_engine.example import GRADE, REFERENCE, example_table
from tests.engine.analysing import analyse

FRAME = example_table()
SICK = FRAME["outcome"] == "sick"
ROC = {"method": "roc", "reference": REFERENCE, "markers": ["assay"]}
COMPARE = {"method": "compare", "reference": REFERENCE, "markers": ["assay", "rival"]}


def assert_refused(frame, spec, words):
    with pytest.raises(InputError) as refusal:
        stats_engine.check(frame, spec)
    assert not [word for word in words if word not in str(refusal.value)], refusal.value


def with_cell(column, value):
    frame = FRAME.astype({column: object})
    frame.loc[4, column] = value
    return frame


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"method": "rok"}, ['"rok"', '"roc"']),
        ({"marker": ["assay"]}, ['"marker"', '"markers"']),
        ({"markers": ["asay"]}, ['"asay"', '"assay"']),
        ({"markers": []}, ["markers"]),
        ({"markers": "assay"}, ["markers", "list"]),
        ({"markers": ["assay", "assay"]}, ["twice", "name"]),
        ({"markers": ["outcome"]}, ["both the reference and a marker"]),
        ({"markers": [{"column": "assay", "direction": "both"}]}, ["both", "higher"]),
        ({"markers": [{"column": "assay", "direktion": "lower"}]}, ["markers.0", '"direction"']),
        ({"markers": ["grade"]}, ['"grade"', "levels"]),
        ({"markers": [GRADE | {"levels": ["none", "mild"]}]}, ['"grade"', '"severe"']),
        ({"markers": [GRADE | {"levels": ["aa", "Aa"]}]}, ["twice"]),
        ({"reference": None}, ["reference"]),
        ({"reference": "outcome"}, ["positive", '"sick", "well"']),
        ({"reference": REFERENCE | {"positive": "ill"}}, ['"ill"', '"sick", "well"']),
        ({"reference": REFERENCE | {"negative": "Sick"}}, ["both"]),
        ({"reference": {"column": "grade", "positive": "severe"}}, ["negative", '"mild"']),
        ({"reference": {"column": "reserve", "kind": "continuous"}}, ["binary"]),
        ({"columns": {"reader": "site"}}, ["reader", "group"]),
        ({"columns": {"cluster": ["site"]}}, ["cluster", "one column"]),
        ({"columns": {"cluster": "outcome"}}, ["cases in 1 cluster", "at least 2"]),
        ({"markers": [GRADE | {"limits": [1, None]}]}, ['"limits" or "levels"']),
        ({"markers": [{"column": "assay", "limits": [2, 1]}]}, ["limits", "2 is above 1"]),
        ({"markers": [{"column": "assay", "limits": [0, 1.7e308]}]}, ["limits", "1e300"]),
        ({"markers": [{"column": "assay", "limits": [1]}]}, ["markers.0.limits"]),
        ({"columns": {"grup": None}}, ["grup", "group"]),
        ({"columns": {"group": "rival"}}, ["120 labels", "100"]),
        ({"columns": {"group": "outcome"}}, ['group "sick"', "40 case(s) and 0 control(s)"]),
        ({"options": {"replicate": 5}}, ['"replicate"', '"replicates"']),
        ({"options": {"level": 95}}, ["options.level", "95"]),
        ({"options": {"replicates": 10**9}}, ["options.replicates", "1000000"]),
        ({"options": {"partial": {"specificity": [1, 0.8]}}}, ["options.partial", "rise"]),
        ({"options": {"at_specificity": [90]}}, ["options.at_specificity"]),
        ({"options": {"prevalence": 0.1}}, ["precision_recall"]),
        ({"seed": -1}, ["seed"]),
    ],
)
def test_a_bad_spec_is_refused_by_name(change, words):
    assert_refused(FRAME, ROC | change, words)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"measure": "partial_auc"}, ['"partial"']),
        ({"measure": "sensitivity", "at_specificity": [0.8, 0.9]}, ["one value"]),
        ({"measure": "specificity", "at_sensitivity": 0.9, "test": "delong"}, ["bootstrap"]),
        ({"partial": {"specificity": [0.8, 1]}}, ["measure", "partial_auc"]),
        ({"hypothesis": "equivalence"}, ["margin"]),
        (
            {
                "measure": "partial_auc",
                "partial": {"sensitivity": [0.8, 1]},
                "hypothesis": "equivalence",
                "margin": 0.2,
            },
            ["at most 0.2"],
        ),
        ({"margin": 0.1}, ["hypothesis"]),
        ({"hypothesis": "equivalence", "margin": 0.1, "test": "permutation"}, ["delong"]),
        ({"test": "venkatraman", "alternative": "less"}, ["alternative"]),
        ({"measure": "area"}, ["options.measure", "partial_auc"]),
    ],
)
def test_options_that_do_not_go_together_are_refused(options, words):
    assert_refused(FRAME, COMPARE | {"options": options}, words)


@pytest.mark.parametrize(
    ("frame", "change", "words"),
    [
        (FRAME, {"markers": ["assay"]}, ["two or more"]),
        (FRAME, {"columns": {"group": "site"}}, ["one marker"]),
        (
            FRAME.assign(site=1),
            {"markers": ["assay"], "columns": {"group": "site"}},
            ["two or more"],
        ),
        (with_cell("assay", "haemolysed"), {}, ['"assay"', '"haemolysed"', "levels"]),
        (with_cell("assay", "nan"), {}, ['"nan"']),
        (with_cell("assay", -np.inf), {}, ['"assay"', '"-inf"']),
        (FRAME.assign(assay=pd.Timestamp("2024-01-01")), {}, ['"assay"', "text"]),
        (FRAME.assign(assay=np.datetime64("2024-01-01", "ns")), {}, ['"assay"', "text"]),
        (FRAME.assign(assay=2**60 + SICK), {}, ['"assay"', "too large"]),
        (with_cell("assay", 10**400), {}, ['"assay"', "too large"]),
        (FRAME.assign(assay=[[1]] * 120), {}, ['"assay"', "lists"]),
        (FRAME.assign(rival=FRAME["rival"][~SICK]), {}, ["0 case(s)", '"rival"']),
        (pd.concat([FRAME, FRAME["assay"]], axis=1), {}, ["several columns"]),
        (FRAME[:0], {}, ["never occurs"]),
    ],
)
def test_data_that_cannot_be_compared_is_refused_by_name(frame, change, words):
    assert_refused(frame, COMPARE | change, words)


@pytest.mark.parametrize(
    "convert",
    [
        lambda x: x.astype("Int64"),
        lambda x: x.astype("float32"),
        lambda x: x.astype("int64[pyarrow]"),
        lambda x: x.astype("category"),
        lambda x: x.astype(object),
        lambda x: x.map(lambda value: Decimal(value) if value == value else None),
        lambda x: x.map(lambda value: f" {value} " if value == value else ""),
    ],
)
def test_any_numeric_column_type_gives_the_same_result(convert):
    frame = FRAME.assign(reserve=convert(FRAME["reserve"]))
    assert analyse("roc", ["reserve"], frame) == analyse("roc", ["reserve"])


@pytest.mark.parametrize(
    "truth",
    [
        SICK,
        SICK * 1,
        SICK * 1.0,
        SICK.astype("boolean"),
        (SICK * 1).astype(str) + np.resize(["", ".0"], 120),
        SICK.map({True: "Yes ", False: "no"}),
    ],
)
def test_labels_that_explain_themselves_need_no_positive(truth):
    ours = analyse("roc", ["assay"], FRAME.assign(outcome=truth), reference=" Outcome")
    assert ours["markers"] == analyse("roc", ["assay"])["markers"]


def test_other_labels_and_gaps_are_excluded_and_counted():
    frame = FRAME.assign(grade=FRAME["grade"][1:])
    reference = {"column": "grade", "positive": ["severe", "moderate"], "negative": "none"}
    result, counts = (
        analyse("roc", ["assay"], frame, reference=reference),
        frame["grade"].value_counts(),
    )
    assert result["reference"] == reference | {"negative": ["none"]}
    assert result["markers"][0]["n_cases"] == counts["severe"] + counts["moderate"]
    assert result["markers"][0]["n_excluded"] == counts["mild"] + 1


def test_groups_of_numbers_are_in_order_of_value_and_gaps_are_counted():
    frame = FRAME.assign(site=np.resize([10, 9, 9, 10, np.nan], 120))
    result = analyse("compare", ["assay"], frame, group="site")
    assert [group["name"] for group in result["groups"]] == ["9", "10"]
    assert (result["n_ungrouped"], result["groups"][0]["n_excluded"]) == (24, 0)


def test_replicates_that_would_fill_the_memory_are_refused_before_any_work():
    spec = ROC | {"options": {"band": "pointwise", "replicates": 1_000_000}}
    assert_refused(FRAME, spec, ["replicates", "at most"])


json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=2)
    ),
    max_leaves=4,
)


@pytest.mark.long
@pytest.mark.parametrize("name", stats_engine.METHODS)
@given(value=json_values)
def test_any_json_in_any_place_is_analysed_or_refused(name, value):
    method = stats_engine.METHODS[name]
    spec, frame = method.examples[0], method.example_table()
    given_options = spec.get("options", {})
    changes = [
        *({key: value} for key in stats_engine.Spec.model_fields),
        *({"options": given_options | {key: value}} for key in method.options.model_fields),
        *({"columns": {role: value}} for role in method.roles),
        *({"reference": REFERENCE | {key: value}} for key in stats_engine.Reference.model_fields),
        *({"markers": [GRADE | {key: value}, "assay"]} for key in stats_engine.Marker.model_fields),
    ]
    for change in changes:
        try:
            outcome = stats_engine.run(frame, spec | change).to_json()
        except InputError as refusal:
            outcome = str(refusal).encode()
        assert outcome


def test_rows_without_a_group_are_warned_of_and_reported():
    spec = ROC | {"columns": {"group": "site"}}
    answer = stats_engine.run(FRAME.assign(site=FRAME["site"][:90]), spec).to_dict()
    assert [warning["code"] for warning in answer["warnings"]] == ["many_excluded"]
    assert "30 rows without one" in stats_engine.present(answer).methods


def test_curves_that_would_fill_the_memory_are_refused_before_any_work():
    markers = [{"column": "assay", "name": str(i)} for i in range(600)]
    assert_refused(pd.concat([FRAME] * 20), ROC | {"markers": markers}, ["max_points", "1,666"])
