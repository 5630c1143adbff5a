"""Readers' ratings in each layout give the table that was spread out to make them."""

from itertools import product

import pytest

from analyses.importing import Upload, read_table, take_inventory
from analyses.importing.appending import append
from analyses.importing.readings.names import split_names
from stats_engine import InputError
from tests.importing.reading import KEY, values, warnings
from tests.importing.saving import workbook, zipped

READERS, MODALITIES, CASES = ("R1", "R2", "R3"), ("CT", "MRI"), range(1, 7)
RATINGS = {
    (case, reader, modality): (case * 7 + r * 3 + m * 5) % 11 + 0.5
    for case, (r, reader), (m, modality) in product(
        CASES, enumerate(READERS), enumerate(MODALITIES)
    )
}
TRUTH = [["id", "truth", "site"], *([case, case % 2, "AB"[case > 3]] for case in CASES)]
EXPECTED = {
    (str(case), *cell, rating, case % 2, "AB"[case > 3])
    for (case, *cell), rating in RATINGS.items()
}
CELLS = list(product(READERS, MODALITIES))
BY_COLUMN = {"case": "id", "ratings": "R*", "truth": "truth"}


def csv(rows):
    return "".join(",".join(map(str, row)) + "\n" for row in rows).encode()


def wide(cells, name):
    header = ["id", *(name.format(*cell) for cell in cells)]
    return [header, *([case, *(RATINGS[case, *cell] for cell in cells)] for case in CASES)]


def of(reader):
    return wide([(reader, modality) for modality in MODALITIES], "{1}")


def long(reader):
    rows = ([c, modality, x] for (c, who, modality), x in RATINGS.items() if who == reader)
    return [["Case", "Modality", "Score"], *rows]


LAYOUTS = {
    "a column for each reader and modality": (
        {"ratings.csv": csv(wide(CELLS, "{}_{}")), "truth.csv": csv(TRUTH)},
        {"ratings": "R*", "modality": "header"},
    ),
    "the modality first": (
        {"ratings.csv": csv(wide(CELLS, "{1} ({0})")), "truth.csv": csv(TRUTH)},
        {"ratings": ["CT*", "MRI*"], "modality": "header", "modality_first": True},
    ),
    "a sheet for each reader": (
        {"study.xlsx": workbook(**{reader: of(reader) for reader in READERS}, Key=TRUTH)},
        {"ratings": ["CT", "MRI"], "reader": "sheet", "modality": "header"},
    ),
    "a file for each reader, in an archive": (
        {"all.zip": zipped({f"{r}.csv": csv(long(r)) for r in READERS}), "key.csv": csv(TRUTH)},
        {"case": ["id", "case"], "ratings": "score", "reader": "file"}
        | {"modality": "column", "modality_column": "modality"},
    ),
    "a file for each modality": (
        {f"{m}.csv": csv(wide([(r, m) for r in READERS], "{}")) for m in MODALITIES}
        | {"truth.csv": csv(TRUTH)},
        {"ratings": list(READERS), "modality": "file"},
    ),
}


def read(files, readings=BY_COLUMN, **recipe):
    uploads = [Upload(n, c.encode() if isinstance(c, str) else c) for n, c in files.items()]
    return read_table(uploads, {"readings": readings, **recipe}, key=KEY)


def refusal(*arguments, **recipe):
    with pytest.raises(InputError) as caught:
        read(*arguments, **recipe)
    return str(caught.value)


def two(ratings, truth="id,truth\n1,0\n2,1\n3,1\n"):
    return {"ratings.csv": ratings, "truth.csv": truth}


def rows_of(table):
    return sorted(table.frame.itertuples(index=False, name=None))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_table(layout):
    files, keys = LAYOUTS[layout]
    table = read(files, BY_COLUMN | keys)
    assert list(table.frame) == ["case", "reader", "modality", "rating", "truth", "site"]
    assert rows_of(table) == sorted(EXPECTED)
    assert table.report["warnings"] == []
    assert table.report["readings"]["design"] == "factorial"
    assert table.report["readings"]["cases_read"] == [[6, 6]] * 3
    assert table.frame.equals(read(dict(reversed(files.items())), BY_COLUMN | keys).frame)


@pytest.mark.parametrize("layout", [name for name in LAYOUTS if name != "a sheet for each reader"])
def test_an_inventory_suggests_the_recipe(layout):
    files = LAYOUTS[layout][0]
    recipe = take_inventory([Upload(*file) for file in files.items()]).recipe
    assert rows_of(read(files, recipe["readings"])) == sorted(EXPECTED)


@pytest.mark.parametrize(
    ("names", "halves"),
    [
        ("reader_{}_{}", ("reader_1", "CT")),
        ("R{}_{}_low_dose", ("R1", "CT_low_dose")),
        ("Dr No {} - {}", ("Dr No 1", "CT")),
    ],
)
def test_a_name_is_cut_where_both_halves_repeat(names, halves):
    found = split_names([names.format(*cell) for cell in product("123", MODALITIES)])
    assert found[names.format(1, "CT")] == halves


def test_names_without_two_halves_are_refused():
    assert "as R1_CT does" in refusal(two("id,R1,R2\n1,1,2\n"), BY_COLUMN | {"modality": "header"})


def test_ids_join_however_they_are_spelt():
    truth = "id,truth\n007,0\nCase 8,1\nP-09,1\n"
    table = read(two("id,R1\ncase8,2\n7.0,1\np-9,3\n", truth))
    assert rows_of(table) == [("007", "R1", 1, 0), ("Case 8", "R1", 2, 1), ("P-09", "R1", 3, 1)]
    assert table.report["readings"]["cases_respelled"] == 3


def test_ids_that_only_zeros_tell_apart_are_not_merged():
    files = two("id,R1\n7,1\n07,2\n", "id,truth\n7,0\n07,1\n")
    assert "truth.csv, line 2 and line 3 have case ids that differ only in" in refusal(files)
    assert rows_of(read(files, recode={"case": {"07": "7b"}}))[1] == ("7b", "R1", 2, 1)


def test_ids_of_another_kind_are_shown_unless_they_identify_people():
    assert 'like "IMG2", and those of the truth like "3"' in refusal(two("id,R1\nIMG2,1\n"))
    files = two("mrn,R1\nAB12,1\n", "mrn,truth\n345,1\n")
    assert 'like "xx##", and those of the truth like "###"' in refusal(
        files, BY_COLUMN | {"case": "mrn"}
    )


def test_nothing_is_dropped_or_merged_without_a_word():
    ratings = "id,R1,R2\n1,1,1\n2,2,\n2,2,\n9,3,3\n,4,4\n4,,\n"
    table = read(two(ratings, "id,truth\n1,0\n2,1\n3,1\n1,0\n,1\n4,0\n"))
    assert len(table.frame) == 10
    assert table.report["rows_without_subject"] == 2
    assert {code: text.partition(": ")[2] for code, text in warnings(table).items()} == {
        "rows_without_subject": "2. The first is on ratings.csv, line 6.",
        "cases_only_in_truth": '1. Case "3" (truth.csv, line 4).',
        "truth_rows_repeated": '1. Case "1" (truth.csv, line 5).',
        "truth_rows_without_case": "1. A row (truth.csv, line 6).",
        "duplicate_readings": ('1. Case "2" by reader "R1" (ratings.csv, line 3 and line 4).'),
        "no_truth": '1. Case "9" (ratings.csv, line 5).',
        "unread_cases": '1. Case "4" (ratings.csv, line 7).',
        "missing_readings": '1. Reader "R2" lacks case "2".',
    }


def test_two_truths_in_the_truths_table_are_refused_by_name():
    message = refusal(two("id,R1\n1,1\n", "id,truth\n1,0\n2,1\n1,1\n"))
    assert 'truth.csv, line 2 and line 4 give case "1" two truths in column "truth"' in message
    files = two("id,R1\n1,1\n", "id,truth,note\n1,0,a\n1,0,b\n")
    assert "`drop`" in refusal(files)
    assert len(read(files, drop=["note"]).frame) == 1


def test_two_truths_beside_the_ratings_are_kept_and_named():
    files = {"a.csv": "id,truth,x\n1,0,1\n2,1,2\n", "b.csv": "id,truth,x\n2,0,3\n1,,4\n"}
    found = warnings(read(files, BY_COLUMN | {"ratings": "x", "reader": "file"}))
    assert found["two_truths"].endswith('Case "2" (a.csv, line 3 and b.csv, line 2).')
    assert found["truth_in_part"].endswith('Case "1" (b.csv, line 3).')


@pytest.mark.parametrize(
    ("name", "recipe"), [("mrn", {}), ("name", {}), ("id", {"subject": "case"})]
)
def test_ids_that_identify_people_become_pseudonyms_and_faults_are_placed(name, recipe):
    files = two(f"{name},R1\n04711,1\n04711,1\n", f"{name},truth\n4711,0\n4712,1\n")
    table = read(files, BY_COLUMN | {"case": name}, **recipe)
    assert "471" not in str(table.report)
    assert [len(case) for case in values(table, "case")] == [20, 20]
    assert "line 2 and line 3" in warnings(table)["duplicate_readings"]


@pytest.mark.parametrize(("patients", "cluster"), [("aab", "patient_id"), ("abc", "case")])
def test_other_methods_cluster_by_case_or_by_a_patient_who_has_several(patients, cluster):
    truth = csv([["id", "truth", "patient_id"], *zip("123", "011", patients, strict=True)])
    table = read(two("id,R1,R2\n1,1,2\n2,2,3\n3,3,4\n", truth))
    spec = table.spec({"method": "roc", "reference": "truth", "markers": ["rating"]})
    assert spec.columns["cluster"] == cluster


def test_each_file_has_its_own_decimal_sign_and_the_other_keys_apply():
    files = {"ann.csv": "id;x;min\n1;1,5;3\n2;-9;4\n3;3,5;5\n", "bo.csv": "ID,X\n1,2.5\n3,1\n"}
    table = read(
        files | {"truth.csv": "id,truth,age\n1,0,50\n2,1,60\n3,1,10\n"},
        BY_COLUMN | {"ratings": "x", "reader": "file"},
        missing={"rating": [-9]},
        recode={"reader": {"bo": "Bob"}},
        keep=[{"column": "age", "min": 18}],
    )
    assert values(table, "rating") == [1.5, None, 2.5]
    assert values(table, "reader") == ["ann", "ann", "Bob"]
    assert values(table, "min") == [3, 4, None]
    assert table.report["keep"] == [{"column": "age", "removed": 2}]


def test_a_doubtful_rating_is_placed_in_its_file():
    table = read(two("id,R1,R2\n1,1,2\n2,3,-99\n"))
    assert table.unusable["rating"].startswith('On ratings.csv, line 3, "-99" looks like a code')


def test_a_readers_own_column_does_not_replace_the_truth():
    table = read(two("id,truth,R1,reader\n1,1,5,x\n"), BY_COLUMN | {"ratings": "R1"})
    assert table.frame.iloc[0].to_dict() == {"case": "1", "reader": "R1", "rating": 5} | {
        "truth": 0,
        "truth (readers)": 1,
        "reader (readers)": "x",
    }


def test_a_wildcard_takes_no_column_that_identifies_people():
    table = read(
        two("id,name,A,mrn\n1,Ann,5,77\n"), BY_COLUMN | {"ratings": "*", "truth_in": "truth.csv"}
    )
    assert values(table, "rating") == [5]
    assert table.report["columns_left_out"]["identifiers"] == ["name"]


def test_a_hidden_sheet_is_reported_and_a_skipped_one_is_not():
    book = workbook(hidden=["R2"], R1=of("R1"), R2=of("R2"), Codes=[["a", "b"], [1, 2], [3, 4]])
    keys = {"case": "id", "ratings": "CT", "reader": "sheet"}
    assert 'sheet "Codes" has no column of ratings' in refusal({"b.xlsx": book}, keys)
    table = read({"b.xlsx": book}, keys | {"skip": ["codes"]})
    assert warnings(table) == {
        "tables_not_read": 'Hidden, or holding no table, and so not read: "b.xlsx: R2".'
    }


def test_a_late_reader_is_appended():
    first, late = (read(two(f"id,{reader}\n1,1\n2,2\n3,3\n")) for reader in ("R1", "R2"))
    table = append(first, late)
    assert values(table, "case") == [*"123123"]
    assert table.traits.repeats


@pytest.mark.parametrize(
    ("keys", "recipe", "cause"),
    [
        ({"case": "idd"}, {}, 'truth.csv: Unknown column "idd". Did you mean "id"?'),
        ({"ratings": ["R1", "R3"]}, {}, 'Unknown column "R3"'),
        ({"truth": "thruth"}, {}, 'Did you mean "truth"?'),
        ({"truth_in": "thruth.csv"}, {}, 'Did you mean "truth.csv"?'),
        ({"truth": None}, {}, "truth.csv has no column of ratings"),
        ({"skip": ["other.csv"]}, {}, "Check `readings.skip`"),
        ({"reader": "sheet", "ratings": "R1"}, {}, "ratings.csv has no sheets"),
        ({"reader": "file"}, {}, "several columns of ratings"),
        ({"reader": "column"}, {}, "go together"),
        ({}, {"drop": ["truth"]}, 'needs "truth"'),
        ({}, {"encounter": "id"}, "Leave out `encounter`"),
        ({}, {"read": {"sheet": "A"}}, "every sheet is read"),
    ],
)
def test_a_recipe_that_does_not_fit_is_refused(keys, recipe, cause):
    assert cause in refusal(two("id,R1,R2\n1,1,2\n"), BY_COLUMN | keys, **recipe)


@pytest.mark.parametrize(
    ("name", "prefix"), [("Accession #", "9"), ("StudyInstanceUID", "9"), ("case", "E9-876-")]
)
def test_hospital_numbers_become_pseudonyms_by_their_name_or_their_digits(name, prefix):
    files = two(f"{name},R1\n{prefix}71,1\n{prefix}71,1\n", f"{name},truth\n{prefix}71,0\n")
    table = read(files, BY_COLUMN | {"case": name})
    assert f"{prefix}71" not in str(table.report)
    assert [len(case) for case in values(table, "case")] == [20, 20]
    kept = read(files, BY_COLUMN | {"case": name}, retain=["case"])
    assert values(kept, "case") == [f"{prefix}71"] * 2


def test_an_accession_number_beside_the_case_id_is_a_pseudonym_and_no_rating():
    files = two("id,acc_no,A\n1,77,5\n")
    table = read(files, BY_COLUMN | {"ratings": "*", "truth_in": "truth.csv"})
    assert values(table, "rating") == [5]
    assert table.report["pseudonymised"] == ["acc_no"]


@pytest.mark.parametrize("ratings", ["*", ["CT", "MRI"], ["Ann", "Bo"]])
@pytest.mark.parametrize("is_workbook", [False, True])
@pytest.mark.parametrize(
    "header",
    [
        [["", "Ann", "", "Bo", ""], ["id", "CT", "MRI", "CT", "MRI"]],
        [["id", "Ann", "", "Bo", ""], ["", "CT", "MRI", "CT", "MRI"]],
        [["id", "Ann", "Ann", "Bo", "Bo"], ["", "CT", "MRI", "CT", "MRI"]],
    ],
)
def test_a_header_of_two_rows_is_refused(header, is_workbook, ratings):
    rows = header + wide(CELLS[:4], "{}_{}")[1:]
    files = {"r.xlsx": workbook(All=rows)} if is_workbook else {"r.csv": csv(rows)}
    keys = BY_COLUMN | {"ratings": ratings, "truth_in": "truth.csv"}
    assert "a header has two rows" in refusal(files | {"truth.csv": csv(TRUTH)}, keys)


def test_merged_names_are_refused_when_their_row_is_declared_the_header():
    files = two("id,R1,,note\n,CT,MRI,\n1,1,2,a\n2,2,3,b\n")
    assert "a header has two rows" in refusal(files, read={"header_row": 1})


def test_other_columns_may_share_a_name():
    assert len(read(two("id,R1,note,R2,note\n1,1,a,2,b\n2,2,c,3,d\n")).frame) == 4


def test_a_word_among_ratings_is_placed_but_grades_are_not():
    files = two("id,R1,R2\n1,1,2\n2,2,unsure\n3,3,4\n")
    assert '1. "unsure" (ratings.csv, line 3)' in warnings(read(files))["words_among_ratings"]
    assert "words_among_ratings" not in warnings(read(files, missing={"rating": ["unsure"]}))
    assert not warnings(read(two("id,R1\n1,low\n2,high\n3,low\n")))


def test_a_gap_is_placed_when_its_case_may_not_be_named():
    files = two("mrn,R1,R2\n1,1,2\n2,2,\n", "mrn,truth\n1,0\n2,1\n")
    found = warnings(read(files, BY_COLUMN | {"case": "mrn"}))
    assert 'Reader "R2" lacks a case (ratings.csv, line 3)' in found["missing_readings"]


def test_remarks_are_not_suggested_as_ratings():
    sheet = [["Accession", "Unaided", "Aided", "Comments"], [1, 2, 3, "blurred"], [2, 4, 5, "ok"]]
    book = workbook(R1=sheet, R2=sheet, Key=[["Accession", "truth"], [1, 0], [2, 1]])
    suggested = take_inventory([Upload("b.xlsx", book)]).recipe["readings"]
    assert suggested["ratings"] == ["Unaided", "Aided"]
