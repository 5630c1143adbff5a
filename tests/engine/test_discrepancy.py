import numpy as np

import stats_engine
from stats_engine.discrepancy import MOST_FIELDS, discrepancy
from stats_engine.presentation.beside import beside
from stats_engine.presentation.model import Presentation, Table


def answer(result, version=1, **software):
    sha256 = stats_engine.result_sha256(result)
    made = {"method": "roc", "method_version": version, "software": software}
    return {"result": result, "provenance": made | {"result_sha256": sha256}}


def fields(old, new):
    return [tuple(dict(each).values()) for each in discrepancy(answer(old), answer(new)).fields]


def test_changes_of_kind_come_first_and_then_the_largest():
    old = {"a": 100.0, "ci": [1.0, 2.0], "p": None, "gone": {"x": 1}, "same": 3}
    new = {"a": 101.0, "ci": [1.0, 3.0], "p": 0.5, "same": 3}
    assert fields(old, new) == [
        ("p", None, 0.5, None, None, 1, 1),
        ("gone", "(several fields)", "(absent)", None, None, 1, 1),
        ("ci[1]", 2.0, 3.0, 1.0, 0.5, 1, 1),
        ("a", 100.0, 101.0, 1.0, 0.01, 1, 1),
    ]


def test_a_curve_is_one_field():
    old = np.arange(1000.0)
    new = old + (old % 100 == 0) + (old == 500)
    assert fields({"c": old.tolist()}, {"c": new.tolist()}) == [
        ("c[500]", 500.0, 502.0, 2.0, 0.004, 10, 1000)
    ]
    assert fields({"c": [0] * 9}, {"c": [0] * 8})[0][1:3] == ("(a list of 9)", "(a list of 8)")


def test_whatever_moves_the_hash_is_named():
    for old, new in [(0.0, -0.0), (1, 1.0), (1, True), (1.7e308, -1.7e308), (5e-324, 1.0)]:
        assert len(fields({"x": old}, {"x": new})) == 1


def test_the_list_is_bounded():
    found = discrepancy(*(answer({str(n): 1.0 + k * n for n in range(200)}) for k in (0, 1)))
    assert (found.n_fields, len(found.fields), found.fields[0].path) == (199, MOST_FIELDS, "199")


def test_software_is_compared_even_if_the_result_is_identical():
    found = discrepancy(answer({}, numpy="1", scipy="1"), answer({}, 2, numpy="1", blas="b"))
    assert [tuple(dict(each).values()) for each in found.software] == [
        ("method roc", "1", "2"),
        ("scipy", "1", None),
        ("blas", None, "b"),
    ]


def test_cells_are_matched_by_their_names_and_not_their_places():
    def shown(*rows):
        table = Table(title="T", columns=["Site", "AUC"], rows=list(rows))
        return Presentation(headline="", tables=[table], charts=[], methods="")

    found = beside(
        shown(["b", "0.7"], ["c", "0.8"]), shown(["a", "0.6"], ["b", "0.7"], ["c", "0.9"])
    )
    assert [(c.row, c.old, c.new) for c in found.cells] == [("a", None, "0.6"), ("c", "0.8", "0.9")]


def test_rows_that_share_a_first_cell_are_matched_by_the_next():
    def shown(*rows):
        table = Table(title="T", columns=["Modality", "Reader", "AUC"], rows=list(rows))
        return Presentation(headline="", tables=[table], charts=[], methods="")

    found = beside(shown(["CT", "Bo", "0.7"]), shown(["CT", "Al", "0.6"], ["CT", "Bo", "0.7"]))
    assert [(c.row, c.old, c.new) for c in found.cells] == [("CT, Al", None, "0.6")]
