import io

import numpy as np
import pandas as pd
import pytest

from analyses.reports.exports import Exports
from stats_engine import METHODS
from stats_engine.example import RESERVE
from tests.engine.analysing import table_for
from tests.reports.answers import FRAME, ID, answer_to, rows_of

EXAMPLES = [example for method in METHODS.values() for example in method.examples]


def read(file):
    return pd.read_csv(io.BytesIO(file.content))


@pytest.mark.parametrize("marker", [{"column": "rival"}, RESERVE], ids=["higher", "lower"])
def test_every_cutoff_of_the_whole_curve_gives_its_point(marker):
    exports = Exports(answer_to(markers=[marker], options={"max_points": 10}))
    whole, drawn = read(exports.coordinates(1, FRAME)), read(exports.coordinates(1))
    used = FRAME.dropna(subset=marker["column"])
    values, sick = used[marker["column"]], used["outcome"] == "sick"
    assert (len(whole), set(whole["Thinned"])) == (values.nunique() + 1, {"no"})
    assert (len(drawn) <= 10, set(drawn["Thinned"])) == (True, {"yes"})
    assert whole["Source"].dropna().tolist() == [f"Analysis {ID}"]
    for _, point in whole[1:-1].iterrows():
        positive = {">": np.greater, "<": np.less}[point["Positive if"]](values, point["Cutoff"])
        assert point["Sensitivity"] == positive[sick].mean()
        assert point["Specificity"] == (~positive[~sick]).mean()


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example["method"])
def test_every_chart_has_coordinates_and_completing_them_undoes_the_thinning(example):
    spec, frame = {"reference": None, "markers": None} | example, table_for(example)
    unthinned = thinned = Exports(answer_to(frame, **spec))
    if "max_points" in METHODS[example["method"]].options.model_fields:
        options = example.get("options", {}) | {"max_points": 20}
        thinned = Exports(answer_to(frame, **spec | {"options": options}))
    for number, chart in enumerate(thinned.shown.charts, 1):
        completed, expected = (
            read(thinned.coordinates(number, frame)),
            unthinned.coordinates(number),
        )
        assert set(completed["Series"]) == {series.name for series in chart.coordinates} != set()
        for name in (series.name for series in chart.coordinates if series.source):
            ours, theirs = (rows[rows["Series"] == name] for rows in (completed, read(expected)))
            assert ours.to_csv(index=False) == theirs.to_csv(index=False)


def test_names_and_grades_are_not_formulas():
    frame = FRAME.assign(grade="=" + FRAME["grade"])
    levels = ["=none", "=mild", "=moderate", "=severe"]
    answer = answer_to(frame, markers=[{"column": "grade", "name": "@sum", "levels": levels}])
    assert rows_of(Exports(answer).coordinates(1).content)[2][:3] == ["'@sum", ">=", "'=severe"]
