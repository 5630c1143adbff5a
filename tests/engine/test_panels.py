"""Markers that are worked out from other columns, with frozen coefficients."""

import numpy as np
import pandas as pd
import pytest

import stats_engine
from stats_engine import METHODS, InputError, Panel, Spec
from stats_engine.data.panels import origin_in, panel_scores
from stats_engine.presentation.panels import formula

FRAME = pd.DataFrame(
    {
        "sick": [1, 1, 1, 0, 0, 0],
        "crp": [8.0, 1.0, np.nan, 3.0, 4.0, 2.0],
        "pain": ["high", "Low", "high", "low", None, "mid"],
    },
    index=[5, 5, 3, 2, 1, 0],
)
TERMS = [
    {"column": "crp", "weight": 0.5, "centre": 2, "scale": 4, "limits": [2, None]},
    {"column": "pain", "weight": -1, "levels": ["low", "mid", "high"]},
]
SUMS = np.array([-1.25, -0.125, np.nan, 0.125, np.nan, -1])


def roc(*others, column="panel", **panel):
    marker = {"column": column, "panel": {"terms": TERMS} | panel}
    return {"method": "roc", "reference": "sick", "markers": [marker, *others], "seed": 1}


def codes(answer):
    return [warning.code for warning in answer.warnings]


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ({}, SUMS),
        ({"intercept": 1, "link": "logistic"}, 1 / (1 + np.exp(-1 - SUMS))),
        ({"max_weight": 1, "min_weight": 0.5}, [-0.25, -0.0625, np.nan, 0.125, np.nan, -0.5]),
    ],
)
def test_scores_follow_the_definition(keys, expected):
    np.testing.assert_allclose(panel_scores(FRAME, Panel(terms=TERMS, **keys)), expected)


def test_a_row_that_lacks_a_term_is_excluded_and_the_formula_is_reported():
    answer = stats_engine.run(FRAME.rename(columns={"crp": "CRP"}), roc()).to_dict()
    [entry] = answer["result"]["markers"]
    assert (entry["n_cases"], entry["n_controls"], entry["n_excluded"]) == (2, 2, 2)
    assert entry["auc"]["estimate"] == 0.25
    assert Spec(**answer["provenance"]["spec"]).used_columns == ["CRP", "pain", "sick"]
    assert (
        "score = 0.5 × (CRP − 2) / 4 − pain; CRP below 2 counts as 1; "
        "pain counts low as 0, mid as 1, high as 2."
    ) in stats_engine.present(answer).methods


def test_the_formula_of_a_risk_and_of_extremes():
    terms = [{"column": "a", "weight": -1, "centre": -2}, {"column": "b", "weight": 1}]
    assert formula(Panel(terms=terms, intercept=-3, link="logistic")) == (
        "risk = 1 / (1 + exp(−s)), where s = −3 − (a + 2) + b"
    )
    assert formula(Panel(terms=terms, max_weight=1, min_weight=-0.2)) == (
        "score = max(x) − 0.2 × min(x), over x = −(a + 2), b"
    )


def test_other_specs_gain_no_key():
    [marker] = Spec(method="roc", markers=["crp"]).to_dict()["markers"]
    assert list(marker) == ["column", "name", "direction", "levels", "limits"]


def test_an_unused_column_of_the_same_name_is_not_read_or_changed():
    frame = FRAME.assign(panel="text")
    assert stats_engine.run(frame, roc()).result == stats_engine.run(FRAME, roc()).result
    assert set(frame["panel"]) == {"text"}


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        (roc(terms=[{"column": "ldh", "weight": 1}]), 'Panel "panel" needs all its columns'),
        (roc(terms=[{"column": "sick", "weight": 1}]), "both the reference and a part"),
        (roc(terms=[{"column": "pain", "weight": 1}]), 'Panel "panel": Column "pain" holds text'),
        (roc(terms=[{"column": "crp", "weight": 1e308}]), "too large"),
        (roc(terms=[{"column": "crp", "weight": 1, "scale": 0}]), "greater than 0"),
        (roc(column="crp"), "Rename the panel"),
        (roc(roc(intercept=1)["markers"][0] | {"name": "other"}), "Rename the panel"),
        (roc(roc(column="b")["markers"][0] | {"limits": [0, 1]}), "but those of its terms"),
        (roc(*(roc(column=c, terms=TERMS * 500)["markers"][0] for c in "abcde")), "over 5,000"),
        (roc(max_weight=1), "or neither"),
    ],
)
def test_refusals(spec, message):
    with pytest.raises(InputError, match=message):
        stats_engine.run(FRAME, spec)


def test_the_rows_of_the_fit_are_known_again():
    spec = roc(origin=origin_in(FRAME, Panel(terms=TERMS)))
    assert "fitted_here" in codes(stats_engine.run(FRAME[::-1], spec))
    assert "the first 6 of" in stats_engine.run(pd.concat([FRAME, FRAME]), spec).warnings[0].message
    assert "fitted_here" not in codes(stats_engine.run(FRAME.assign(crp=FRAME.crp + 1), spec))


@pytest.mark.parametrize("name", [name for name in METHODS if name != "combine"])
def test_every_method_takes_a_panel_for_the_column_that_it_equals(name):
    frame, spec = METHODS[name].example_table(), METHODS[name].examples[0] | {"seed": 1}
    plain = stats_engine.run(frame, spec)
    markers = plain.spec.to_dict()["markers"]
    for marker in markers:
        column = marker["column"]
        if frame[column].dtype.kind == "f" and not (marker["levels"] or marker["limits"]):
            frame = frame.rename(columns={column: f"raw {column}"})
            marker["panel"] = {"terms": [{"column": f"raw {column}", "weight": 1}]}
    assert stats_engine.run(frame, spec | {"markers": markers}).result == plain.result


@pytest.mark.parametrize("model", ["logistic", "su_liu", "min_max", "top_features"])
def test_a_fitted_panel_scores_its_own_rows_as_the_fit_did(model):
    frame, example = METHODS["combine"].example_table(), METHODS["combine"].examples[0]
    spec = example | {"columns": {}, "options": {"model": model, "validation": "none"}}
    fit = stats_engine.run(frame, spec).to_dict()
    marker = {"column": "panel", "panel": stats_engine.fitted_panel(fit)}
    again = stats_engine.run(frame, spec | {"method": "roc", "markers": [marker], "options": {}})
    apparent = fit["result"]["apparent_auc"]["estimate"]
    assert again.result.markers[0].auc.estimate == pytest.approx(apparent, abs=1e-12)
    assert "fitted_here" in codes(again)
