import numpy as np
import pandas as pd
import pytest

from stats_engine import InputError, Spec
from stats_engine.data.covariates import read_covariates


def read(names=None, **columns):
    spec = Spec(method="any", reference="truth", columns={"covariates": names or list(columns)})
    return read_covariates(pd.DataFrame(columns), spec)


def test_text_becomes_indicators_against_the_first_level_that_is_left():
    covariates = read(
        centre=["C", "B", " b", "A", "D", None],
        age=["50", "61.5", "40", "", "33", "70"],
        smokes=[True, False, True, True, False, False],
    )
    assert covariates.complete.tolist() == [True, True, True, False, True, False]
    design = covariates.take(covariates.complete).design()
    assert design.terms == ["centre=C", "centre=D", "age", "smokes"]
    assert design.values.tolist() == [[1, 0, 0, 0], [0, 0, 0, 1], [50, 61.5, 40, 33], [1, 0, 1, 0]]


def test_strata_are_the_combinations_in_sorted_order():
    covariates = read(sex=["M", "F", "M", "F", "M"], dose=[10, 10, 2, 10, 10])
    assert covariates.strata().tolist() == [2, 0, 1, 0, 2]
    assert covariates.labels(2) == {"sex": "M", "dose": "2"}
    assert covariates.without("sex").without("dose").strata().tolist() == [0] * 5


def test_a_few_numbers_among_text_are_levels():
    assert read(stage=["1", "2", "3a", "3b"]).design().terms == ["stage=2", "stage=3a", "stage=3b"]


@pytest.mark.parametrize(
    ("names", "columns", "said"),
    [
        (None, {"age": [*map(str, range(40, 60)), "n/k"]}, '"age" holds numbers, .* "n/k"'),
        (None, {"age": [1, np.inf]}, '"age" holds the infinite'),
        (None, {"id": [f"p{i}" for i in range(1001)]}, '"id" has 1,001 labels'),
        (None, {"ward": [f"w{i}" for i in range(102)]}, '101 terms.* merge levels of "ward"'),
        (None, {f"x{i}": [1] for i in range(101)}, "at most 100 columns"),
        (["age", "age"], {"age": [1, 2]}, '"age" twice'),
        (None, {"truth": [0, 1]}, "both the reference"),
    ],
)
def test_refusals_name_their_cause(names, columns, said):
    with pytest.raises(InputError, match=said):
        read(names, **columns).design()


@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_collinearity_names_just_the_terms_involved_in_any_units(unit):
    a, b, c = np.random.default_rng(1).normal(size=(3, 50))
    assert read(a=a * unit, b=b + 1e6, c=c).design().collinear() == []
    with pytest.raises(InputError, match=r'Among the controls, "sum" is collinear with "a", "c",'):
        read(a=a * unit, b=b, c=c, sum=a + c + 3).design().refuse_collinear("the controls")
    with pytest.raises(InputError, match='"same" has one value among the controls'):
        read(a=a, same=np.full(50, 0.1 * unit)).design().refuse_collinear("the controls")
