import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from analyses.importing.appending import append
from analyses.importing.cells.columns import Column
from analyses.importing.finishing import finish
from analyses.importing.table import Table, Traits
from stats_engine import InputError
from tests.importing.reading import read, read_column, seeded, values, warnings

# Each kind of column draws from cells whose spelling a stored table still shows.
KINDS = [
    ["1", "2", "2.5", "", "999", "120", "-99"],
    ["1", "2.5", "haemolysed", "", "007"],
    ["1,5", "2", "1,125", "", "lost"],
    ["ill", "ILL", "well", "", "3"],
    ["<1", "<=1", "<3", "≤2", "0.5", "1", "2", "3", "7", "9", ">8", ">=7", ""],
    ["9007199254740993", "5", ""],
]


def stored(table):
    return Table(table.frame, {}, Traits.model_validate_json(table.traits.model_dump_json()))


def appended(first, second, **recipe):
    return append(stored(read(first, **recipe)), read(second, **recipe))


def lowered(table):
    return [cell.lower() if isinstance(cell, str) else cell for cell in values(table)]


@pytest.mark.parametrize("kind", KINDS, ids=lambda kind: kind[2])
@seeded
@given(data=st.data())
def test_appending_gives_what_one_file_would(kind, data):
    first, second = (
        data.draw(st.lists(st.sampled_from(kind), min_size=1, max_size=4)) for _ in "ab"
    )
    joined = append(stored(read_column(first)), read_column(second))
    whole = read_column(first + second)
    if whole.traits.limits or "<1" not in kind:  # a column of limits alone is text, as written
        assert lowered(joined) == lowered(whole)
        assert joined.frame["x"].dtype == whole.frame["x"].dtype
    assert joined.traits.limits == whole.traits.limits
    assert joined.unusable.keys() == whole.unusable.keys()


def test_columns_match_in_any_case_and_order():
    table = appended("MRN,CRP\na,<2\nb,5\n", "crp,mrn\n1,c\n", subject="mrn")
    assert (list(table.frame), values(table, "CRP")) == (["MRN", "CRP"], [1, 5, 1])
    assert (table.traits.subject, list(warnings(table))) == ("MRN", ["absorbed_values"])


def test_other_columns_are_refused_by_name():
    with pytest.raises(InputError, match='lack the columns "y" and have the further columns "z"'):
        appended("x,y\n1,2\n", "x,z\n1,2\n")


def test_equal_rows_of_a_subject_merge_even_beyond_a_limit():
    table = appended("id,x\na,<2\nb,1\nc,5\n", "id,x\nb,1\nd,6\nc,5\n", subject="id")
    assert values(table) == [1, 1, 5, 6]
    assert table.report["appended"] == {"added": 1, "replaced": 0, "already_there": 2}
    assert (table.report["rows"], table.traits.limits["x"].low.count) == (4, 2)


def test_differing_rows_of_a_subject_are_refused_unless_subjects_repeat():
    parts = "mrn,x\nP7,1\nP8,2\n", "mrn,x\nP8,3\nP7,1\n"
    with pytest.raises(InputError, match=r'earlier row 2 and the added row 1 .* "mrn" .* "x"'):
        append(read(parts[0], subject="mrn"), read(parts[1]))
    table = appended(*parts, subject="mrn", repeats=True)
    assert (values(table), table.traits.repeats) == ([1, 2, 3, 1], True)
    assert list(warnings(table)) == ["copied_rows"]
    assert list(warnings(appended(*parts))) == ["copied_rows", "repeated_subjects"]


def test_a_doubt_that_only_its_file_could_raise_stands():
    table = append(stored(read("y;x\n0;1.250\n")), read("y,x\n1,980\n"))
    assert "line 2" in table.unusable["x"]


def test_numbers_declared_real_stay_usable():
    earlier = stored(read_column([1, 999], read={"real": [999]}))
    assert append(earlier, read_column([2])).unusable == {}


def test_a_table_with_no_traits_but_its_unusable_columns_can_grow():
    first = "patient_id,name,x\n1,Ann,5\n"
    was = read(first, retain=["patient_id"])
    earlier = Table(was.frame, {}, Traits(unusable=was.unusable))
    with pytest.raises(InputError, match=r'"patient_id" as they are.*`retain`'):
        append(earlier, read("patient_id,x\n2,6\n"))
    table = append(earlier, read("patient_id,x\n2,6\n", retain=["patient_id"]))
    assert (values(table, "patient_id"), list(table.unusable)) == ([1, 2], ["name"])


def from_events(x, unusable=(), **labels):
    columns = {n: Column.of_text(pa.array(list(c), pa.large_string())) for n, c in labels.items()}
    columns["x"] = Column(np.array(x))
    return finish(columns, (), report={}, unusable=dict(unusable), subject="subject")


def test_a_newer_row_replaces_its_encounter_in_place():
    earlier = from_events([np.nan, 2, 3], subject="aab", encounter="123")
    table = append(stored(earlier), from_events([4, 3, 1], subject="bba", encounter="431"))
    assert (values(table, "encounter"), values(table)) == (list("1234"), [1, 2, 3, 4])
    assert table.report["appended"] == {"added": 1, "replaced": 1, "already_there": 1}
    assert_frame_equal(append(table, table).frame, table.frame)


def test_without_an_index_the_subject_is_replaced_and_doubts_about_events_stand():
    earlier = from_events([1, 2], {"x": "A code."}, subject="ab")
    table = append(stored(earlier), from_events([5], subject="a"))
    assert (values(table), table.unusable) == ([5, 2], {"x": "A code."})


def test_a_row_with_a_known_encounter_replaces_the_earlier_one():
    recipe = {"subject": "who", "repeats": True, "encounter": "visit"}
    first, second = (
        "who,visit,x\na,1,5\na,2,6\nb,3,7\n",
        "who,visit,x\na,2,6\nb,3,9\nb,4,8\nb,4,8\n",
    )
    table = appended(first, second, **recipe)
    assert table.frame["x"].tolist() == [5, 6, 9, 8]
    assert table.report["appended"] == {"added": 1, "replaced": 1, "already_there": 1}
    assert (table.report["rows_merged"], table.traits.pseudonyms) == (1, ("who", "visit"))


def test_the_subject_may_be_the_encounter_too():
    table = appended("who,x\na,5\nb,6\n", "who,x\nb,7\n", subject="who", encounter="who")
    assert table.frame["x"].tolist() == [5, 7]


def test_naming_the_encounter_late_removes_earlier_copies_and_keeps_the_last():
    doubled = appended("visit,x\n1,5\n2,6\n", "visit,x\n1,7\n")
    late = read("visit,x\n1,5\n3,8\n", encounter="visit", retain=["visit"])
    assert append(stored(doubled), late).frame["x"].tolist() == [5, 6, 8]


@pytest.mark.parametrize(
    ("text", "words"),
    [("visit,x\n1,5\n,6\n", "is empty on line 3"), ("visit,x\n1,5\n1,6\n", "lines 2 and 3")],
)
def test_an_encounter_has_one_id_and_one_row(text, words):
    with pytest.raises(InputError, match=words):
        read(text, encounter="visit")
