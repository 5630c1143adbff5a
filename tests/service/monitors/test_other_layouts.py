"""Monitors of methods whose rows are not one patient with a binary truth."""

import pytest

from stats_engine import METHODS, Spec
from stats_engine.results import Tallied
from tests.service.api import work

TALLIED = [name for name, method in METHODS.items() if issubclass(method.result, Tallied)]


def test_new_cases_in_a_reader_study_are_no_broken_feed(watch):
    method = METHODS["mrmc"]
    table, spec = method.example_table(), method.examples[0]
    case = spec["columns"]["case"]
    first = table[case] <= table[case].median()
    assert table[case][first].nunique() <= 50  # few enough to be taken for a set of labels
    watch.push(table[first], append=False)
    watch.create(spec, on_new_data=True)
    watch.deliver("2024-02-01", table, append=False)
    assert (watch.runs[-1]["state"], watch.kinds) == ("done", [])


@pytest.mark.parametrize(("factor", "kinds"), [(1, []), (1000, ["feed"])])
def test_a_measured_reference_is_held_to_its_scale(watch, factor, kinds):
    method = METHODS["concordance"]
    specs = map(Spec.model_validate, method.examples)
    spec = next(each for each in specs if each.reference.kind == "continuous")
    table, truth = method.example_table(), spec.reference.column
    watch.push(table, append=False)
    watch.create(spec.to_dict(), on_new_data=True)
    watch.deliver("2024-02-01", table[1:].assign(**{truth: table[truth] * factor}), append=False)
    assert watch.kinds == kinds


@pytest.mark.parametrize("name", TALLIED)
def test_the_same_rows_in_another_order_pass_a_monitor_and_change_no_rerun(watch, name):
    table, spec, owner = METHODS[name].example_table(), METHODS[name].examples[0], watch.caller
    watch.push(table, append=False)
    owner.create(f"studies/{watch.study}/analyses/", spec)
    watch.create(spec, on_new_data=True)
    watch.deliver("2024-02-01", table[::-1], append=False)
    assert (watch.runs[-1]["state"], watch.kinds) == ("done", [])

    newest = owner.read(f"studies/{watch.study}/datasets/")["results"][0]["id"]
    owner.call("POST", f"datasets/{newest}/reruns/", {})
    work()
    (rerun,) = owner.read(f"datasets/{newest}/reruns/")["results"]
    assert rerun["comparison"]["n_cells"] == 0


def test_only_a_pilot_waits_for_new_data_where_data_are_optional(watch):
    method = METHODS["mrmc_power"]
    (pilot, published), table = method.examples, method.example_table()
    watch.push(table, append=False)
    body = {"name": "Size", "spec": published, "on_new_data": True}
    refused = watch.caller.call("POST", f"studies/{watch.study}/monitors/", body)
    assert (refused.status_code, "reads no data" in refused.text) == (400, True)
    watch.create(pilot, on_new_data=True)
    watch.deliver("2024-02-01", table[::-1], append=False)
    assert (watch.runs[-1]["state"], watch.kinds) == ("done", [])
