import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.importing.reading import read, read_column, seeded


def summary(cells, **recipe):
    return read_column(cells, **recipe).summary[1]


@seeded
@given(st.lists(st.integers(-400, 400).map(lambda number: number / 4), min_size=1))
def test_numbers_are_described_as_numpy_describes_them(numbers):
    column = summary([*numbers, ""])
    found = column.measurements
    assert (column.kind, column.missing, column.distinct) == ("number", 1, len({*numbers}))
    five = [found.min, found.lower_quartile, found.median, found.upper_quartile, found.max]
    assert five == pytest.approx(np.quantile(numbers, [0, 0.25, 0.5, 0.75, 1]))
    assert found.mean == pytest.approx(np.mean(numbers))
    assert found.histogram.counts == np.histogram(numbers, found.histogram.edges)[0].tolist()
    assert sum(found.histogram.counts) == len(numbers)


def test_stand_ins_are_counted_and_not_taken_for_measurements():
    column = summary(["<2", "1", "4", "6", ">10"])
    assert (column.measurements.count, column.measurements.min, column.measurements.max) == (
        2,
        4,
        6,
    )
    assert (column.limits.low.count, column.limits.high.count) == (2, 1)


@pytest.mark.parametrize("cells", [["", ""], ["inf", "1"], ["-1.7e308", "1.7e308", "1.7e308"]])
def test_extreme_columns_give_strict_json(cells):
    assert json.loads(json.dumps(summary(cells).model_dump(), allow_nan=False))["name"] == "x"


def test_the_commonest_labels_are_listed():
    labels = summary(["rare", *"abcdefghijkl" * 2, "k"]).labels
    assert [(each.label, each.count) for each in labels] == [
        ("k", 3),
        *((c, 2) for c in "abcdefghi"),
    ]


@pytest.mark.parametrize(
    "cells",
    [["fell at home", "seen by Dr Lee", "ok"], ["2024-04-25"] * 2, ["25 Apr 2024 08:00"] * 2],
)
def test_free_text_and_dates_are_not_listed(cells):
    assert (summary(cells).kind, summary(cells).labels) == ("text", None)


def test_ids_are_only_counted():
    for column in read("mrn,ssn\n1,5\n1,5\n", retain=["ssn"]).summary:
        assert (column.kind, column.distinct) == ("identifier", 1)
        assert column.labels is column.measurements is None


def test_an_unusable_column_says_why():
    assert "looks like a code" in summary([1, -999]).unusable
