import pytest

from tests.importing.reading import read


def names(header, **recipe):
    return list(read(header + "\n" + "1," * header.count(",") + "1\n", **recipe).frame)


def test_repeated_names_are_all_numbered_without_taking_another_name():
    assert names("x, x ,y") == ["x (1)", "x (2)", "y"]
    assert names("x,x (1),x") == ["x (2)", "x (1)", "x (3)"]


@pytest.mark.parametrize(
    "name",
    [
        "Name",
        "patient_name",
        "LastName",
        "D.O.B.",
        "date of birth",
        "SSN",
        "E-mail",
        "mrn",
        "NHS no",
    ],
)
def test_identifiers_are_left_out_unless_retained(name):
    assert names(f"x,{name}") == ["x"]
    assert names(f"x,{name}", retain=[name]) == ["x", name]


def test_a_repeated_identifier_is_left_out_too():
    assert names("x,phone,phone") == ["x"]


def test_names_that_only_resemble_identifiers_stay():
    header = "test_name,birth_weight,mrna,hospital,patient,mobile,dobutamine,id"
    assert names(header) == header.split(",")


def test_a_recipe_finds_a_column_in_any_case_but_prefers_the_exact_one():
    assert names("CRP,x", drop=["crp"]) == ["x"]
    assert names("CRP,crp", drop=["crp"]) == ["CRP"]
