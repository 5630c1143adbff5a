import pytest

from analyses.importing import Upload, read_table
from stats_engine import InputError
from tests.importing.events.exports import values

PERSON = """person_id,gender_concept_id,year_of_birth,month_of_birth,day_of_birth
1,8507,1980,6,2
2,8532,1980,6,
3,0,1980,NA,NA
"""
VISIT = """PERSON_ID,VISIT_CONCEPT_ID,VISIT_START_DATE,VISIT_START_DATETIME
1,9201,2024-06-01,2024-06-01 08:00:00
2,9201,2024-06-01,2024-06-01 08:00:00
3,9201,2024-06-01,2024-06-01 08:00:00
"""
MEASUREMENT = (
    "person_id,measurement_concept_id,measurement_date,measurement_datetime,operator_concept_id,"
    "value_as_number,value_as_concept_id,unit_concept_id,unit_source_value\n"
    "1,30,2024-06-01,2024-06-01 09:00:00,4171756.0,2,9191,8840,mg/dL\n"
    "2,30,2024-06-01,2024-06-01 00:00:00,0,300,0,0,umol/L\n"
    "3,30,2024-06-01,2024-06-01 10:00:00,NA,4,9189,8840.0,mg/dl\n"
)
CONDITION = """person_id,condition_concept_id,condition_start_date
1,100,2024-06-03
2,101,2024-06-03
3,99,2024-06-03
"""
ANCESTOR = "ancestor_concept_id,descendant_concept_id\n100,101\n99,100\n99,101\n"
FILES = {
    "PERSON.csv": PERSON,
    "Visit_Occurrence.csv": VISIT,
    "measurement.csv": MEASUREMENT,
    "condition_occurrence.csv": CONDITION,
    "CONCEPT_ANCESTOR.csv": ANCESTOR,
}
CREATININE = {"from": "measurement", "codes": [30], "unit": 8840, "convert": {"umol/L": 0.01}}
AKI = {"from": "condition_occurrence", "codes": [100], "pick": "exists"}


def cells(column, files=FILES, **recipe):
    recipe |= {
        "format": "omop",
        "index": {"from": "visit_occurrence"},
        "columns": [{"name": "x", **column}],
    }
    uploads = [Upload(name, text.encode()) for name, text in files.items() if text]
    return values(read_table(uploads, recipe))


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (CREATININE, [1, 3, 4]),
        (CREATININE | {"hours": [-12, 12]}, [1, None, 4]),  # midnight is "time unknown"
        ({"from": "MEASUREMENT", "value": "value_as_concept_id"}, [9191, None, 9189]),
        ({"from": "person"}, [8507, 8532, None]),
        ({"from": "person", "pick": "age"}, [43, 44, 44]),
        (AKI, [1, 0, 0]),
        (AKI | {"descendants": True}, [1, 1, 0]),
    ],
)
def test_ready_made_tables(column, expected):
    assert cells(column) == expected


def test_a_recipe_overrides_the_roles_that_it_names():
    files = FILES | {"dx.csv": CONDITION.replace("condition_concept_id", "source_code")}
    tables = {"condition_occurrence": {"file": "dx.csv", "code": "source_code"}}
    assert cells(AKI | {"codes": [99]}, files, tables=tables) == [0, 0, 1]


@pytest.mark.parametrize(
    ("column", "change", "words"),
    [
        (CREATININE, {"measurement.csv": None}, '"measurement" is needed'),
        (CREATININE, {"measurement.tsv": MEASUREMENT}, "Several files"),
        (CREATININE, {"measurement.csv": MEASUREMENT.replace("4171756.0", "123")}, 'line 2.*"123"'),
        (AKI | {"descendants": True}, {"CONCEPT_ANCESTOR.csv": None}, "concept_ancestor"),
        (
            AKI,
            {"condition_occurrence.csv": CONDITION.replace("condition_concept_id", "code")},
            "condition_concept_id",
        ),
    ],
)
def test_refusals(column, change, words):
    with pytest.raises(InputError, match=words):
        cells(column, FILES | change)


@pytest.mark.parametrize(("person", "concept"), [("1.0", "100.0"), ("1e+00", "1e+02")])
def test_ids_are_whole_numbers_however_pandas_or_r_wrote_them(person, concept):
    conditions = CONDITION.replace("1,100,", f"{person},{concept},")
    assert cells(AKI, FILES | {"condition_occurrence.csv": conditions}) == [1, 0, 0]


@pytest.mark.parametrize(
    ("roles", "second"),
    [({"time": "measurement_datetime"}, None), ({"midnight": "instant"}, 3)],
)
def test_midnight_is_the_whole_day_unless_the_recipe_says_otherwise(roles, second):
    column = CREATININE | {"hours": [-12, 12]}
    assert cells(column, tables={"measurement": roles}) == [1, second, 4]
