"""The generator of options' controls, on shapes that no method has yet as well."""

from dataclasses import replace
from typing import Literal

import pytest
from django.forms import ValidationError

from analyses.web.analyses.forms.fields import Grammar, NamedValuesField
from analyses.web.analyses.forms.options import OptionsForm, option_entries
from analyses.web.analyses.forms.part import Typed
from analyses.web.analyses.questions import Offer, offers
from stats_engine import METHODS, Frozen
from stats_engine.options import Options
from stats_engine.registry import OTHER_TOPIC

NUMBERS = Grammar(fractions=True, lists=True)
CUTOFFS = Grammar(fractions=True, words=True, lists=True)


class Window(Frozen):
    days: tuple[int, int]
    closed: bool = False


class Rule(Frozen):
    name: str


class Awkward(Options):
    windows: list[Window] | None = None
    stop: float | Window | Rule | None = None
    measures: list[Literal["auc", "slope"]] = ["auc"]
    weights: dict[str, float] | None = None
    order: Literal[0, 1] = 1
    exact: bool = True
    costs: list[list[float]] | None = None
    at: list[dict[str, float | str]] | None = None


AWKWARD = Offer(replace(METHODS["roc"], options=Awkward), offers()[0].question)


def sent(entries):
    return OptionsForm(replace(Typed.of(entries), is_sent=True), AWKWARD, {})


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"windows": [{"days": [0, n], "closed": n == 2} for n in range(5)]},
        {"stop": 0},
        {"stop": {"days": [0, 0]}},
        {"stop": {"name": "1,5"}},
        {"measures": ["auc", "slope"], "order": 0, "exact": False},
        {"weights": {"a b": 0.5, "c": 1e-9}},
        {"costs": [[0, 0.5, 1], [-1e-9, 0, 2]]},
        {"at": [{"age": 60.5, "sex at birth": "not known"}, {"age": 70}]},
    ],
)
def test_any_shape_of_option_can_be_set(options):
    assert sent(option_entries(AWKWARD.method, options)).read() == Awkward(**options)


def test_only_one_member_of_a_union_may_be_filled_in():
    form = sent({"option-stop": ["1"], "option-stop.1.name": ["x"]})
    assert form.read() is None
    assert "only one" in form.errors["stop"][0]


@pytest.mark.parametrize(
    ("grammar", "text", "meant"),
    [
        (NUMBERS, "0.8; .9;", [0.8, 0.9]),
        (NUMBERS, "65, 70", [65, 70]),
        (NUMBERS, "−1e-3", [-0.001]),
        (CUTOFFS, "1:80; weak, but there; 2", ["1:80", "weak, but there", 2]),
    ],
)
def test_values_are_read(grammar, text, meant):
    assert grammar.read(text) == meant


@pytest.mark.parametrize("text", ["0,8", "65,70", "1,000.5", "1 500", "0,8; 0,9", "0,8, 0,9"])
@pytest.mark.parametrize("grammar", [NUMBERS, CUTOFFS, Grammar(fractions=True)])
def test_what_has_two_readings_is_refused(grammar, text):
    with pytest.raises(ValidationError, match="with a point"):
        grammar.read(text)


def test_a_point_between_thousands_is_no_decimal_point():
    with pytest.raises(ValidationError, match="digits alone"):
        Grammar(whole_numbers=True).read("2.000")


def test_a_matrix_can_be_pasted_or_typed():
    form = sent({"option-costs": ["0\t.5\t1\r\n0 0; 0.5\n\n0, 0, 0\n"]})
    assert form.read().costs == [[0, 0.5, 1], [0, 0, 0.5], [0, 0, 0]]
    assert "with a point" in sent({"option-costs": ["0 0,5"]}).errors["costs"][0]


@pytest.mark.parametrize("line", ["age = 60; female", "age = 60; age = 70"])
def test_every_value_of_a_record_needs_a_name_of_its_own(line):
    assert "name of its own" in sent({"option-at": [line]}).errors["at"][0]


def test_values_by_name():
    field = NamedValuesField(CUTOFFS)
    assert field.clean("crp = 5; 10\r\ngrade=>=2") == {"crp": [5, 10], "grade": [">=2"]}
    with pytest.raises(ValidationError, match="every line"):
        field.clean("crp = 5\n10")


@pytest.mark.parametrize("method", METHODS.values(), ids=list(METHODS))
def test_a_method_has_plain_words_for_all_that_it_asks(method):
    options = method.options.model_fields
    assert method.asking.questions
    assert METHODS.topic(method.name) != OTHER_TOPIC
    assert {name.split(".")[0] for name in method.asking.words} <= {*options, *method.roles}
    assert all(map(method.asking.wording, [*options, *method.roles]))
    for question in method.asking.questions:
        assert {*question.shown, *question.presets} <= options.keys()
        assert {*question.roles} <= {*method.roles}
    form = OptionsForm(Typed.of({}), Offer(method, method.asking.questions[0]), {})
    for name, slot in form.slots.items():
        if slot.wording.when:
            assert slot.wording.when[0] in options
        if choices := getattr(form.fields.get(name), "choices", None):
            assert {*dict(choices)} <= {"", "true", "false", *slot.wording.choices}
