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
        *("Geburtsdatum", "Straße", "Patientenname", "Prénom", "Date de naissance", "Nombre"),
        *("Teléfono", "Codice fiscale", "Achternaam", "Data de nascimento", "Nom du patient"),
    ],
)
def test_identifiers_are_left_out_unless_retained(name):
    assert names(f"x,{name}") == ["x"]
    assert names(f"x,{name}", retain=[name]) == ["x", name]


@pytest.mark.parametrize(
    "name",
    ["mrn", "NHS no", "patient_id", "SubjectID", "record_id", "Pat.-Nr.", "N° de dossier", "NHC"],
)
def test_record_numbers_become_pseudonyms_unless_retained(name):
    assert read(f"x,{name}\n1,2\n").report["pseudonymised"] == [name]
    assert read(f"x,{name}\n1,2\n", retain=[name]).frame[name].tolist() == [2]


def test_a_repeated_identifier_is_left_out_too():
    assert names("x,phone,phone") == ["x"]


def test_names_that_only_resemble_identifiers_stay():
    header = "test_name,birth_weight,mrna,hospital,patient,mobile,dobutamine,id,study_id"
    header += ",n_patients,nombre de patients,PTN,IPP"
    table = read(header + "\n" + "1," * header.count(",") + "1\n")
    assert (list(table.frame), table.report["pseudonymised"]) == (header.split(","), [])


def test_a_recipe_finds_a_column_in_any_case_but_prefers_the_exact_one():
    assert names("CRP,x", drop=["crp"]) == ["x"]
    assert names("CRP,crp", drop=["crp"]) == ["CRP"]
