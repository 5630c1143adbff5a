"""Monitors of methods whose rows are not one patient with a binary truth."""

import pytest

from stats_engine import METHODS, Spec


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
