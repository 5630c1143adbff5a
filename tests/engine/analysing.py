"""Shorthand for running analyses in tests."""

import pandas as pd
import pytest

import stats_engine
from stats_engine.example import REFERENCE, example_table


def analyse(
    method, markers, frame=None, *, reference=REFERENCE, group=None, cluster=None, **options
):
    """The result, with the codes of its warnings under `warnings`."""
    spec = {"method": method, "reference": reference, "markers": markers, "options": options}
    spec |= {"columns": {"cluster": cluster} | ({"group": group} if group else {}), "seed": 1}
    answer = stats_engine.run(example_table() if frame is None else frame, spec).to_dict()
    return answer["result"] | {"warnings": {warning["code"] for warning in answer["warnings"]}}


def table_for(spec):
    return stats_engine.METHODS[spec["method"]].example_table()


def table(**markers):
    """A frame from each marker's (cases, controls)."""
    cases, controls = next(iter(markers.values()))
    outcome = ["sick"] * len(cases) + ["well"] * len(controls)
    return pd.DataFrame({"outcome": outcome} | {k: [*v[0], *v[1]] for k, v in markers.items()})


def leaves(value, path=""):
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in leaves(item, f"{path}.{key}").items()}
    return {path: value}


def assert_same(result, expected, ignore=()):
    got, wanted = (
        {k: v for k, v in leaves(each).items() if not any(word in k for word in ignore)}
        for each in (result, expected)
    )
    assert got == {
        path: pytest.approx(value, rel=1e-9, abs=1e-12) if isinstance(value, float) else value
        for path, value in wanted.items()
    }


def headline(method, markers, frame=None, **options):
    spec = {"method": method, "reference": REFERENCE, "markers": markers, "options": options}
    answer = stats_engine.run(example_table() if frame is None else frame, spec | {"seed": 1})
    return stats_engine.present(answer.to_dict()).headline


def refusal(method, markers, frame=None, **options):
    """The message with which it is refused at submission."""
    spec = {"method": method, "reference": REFERENCE, "markers": markers, "options": options}
    with pytest.raises(stats_engine.InputError) as refused:
        stats_engine.check(example_table() if frame is None else frame, spec)
    return str(refused.value)
