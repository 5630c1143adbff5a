"""What a report says, in whichever format."""

import json

import pandas as pd
import pytest

import stats_engine
from analyses.importing import check_recipe
from analyses.reports.documents import CHECKLISTS, draft, recipe_words, report
from analyses.reports.documents.model import TEXT_MM, Table
from analyses.reports.documents.sections import results
from stats_engine import METHODS, InputError
from stats_engine.example import example_table
from tests.reports.documents.reading import (
    RECIPE,
    all_text,
    answer_on,
    document_of,
    rows_in,
    table_of,
)

TABLE = table_of()
EXAMPLE = table_of(example_table().to_csv(index=False).encode(), {})
CHANGED = {"purpose": "planned", "purpose_changed_at": "2026-03-04T10:30:00+01:00"}


def states(document):
    return {number: (state, where) for number, _, state, where in rows_in(document, " items")}


@pytest.mark.parametrize("name", METHODS)
def test_every_method_is_reported_in_full(name):
    source = table_of(METHODS[name].example_table().to_csv(index=False).encode(), {})
    answer = stats_engine.run(source.frame, source.spec(METHODS[name].examples[0])).to_dict()
    shown, document = stats_engine.present(answer), document_of([answer], source)
    texts = [getattr(block, "text", None) for block in document.blocks]
    tables = [block for block in document.blocks if isinstance(block, Table)]
    assert {shown.headline, shown.methods, *(w["message"] for w in answer["warnings"])} <= {*texts}
    assert [t.rows for t in shown.tables] == [
        [row.cells for row in table.rows] for table in tables if "(analysis 1)" in table.caption
    ]
    assert len(document.figures) == len(shown.charts) + METHODS[name].reads_data
    assert [table.number for table in tables] == list(range(1, len(tables) + 1))
    assert answer["provenance"]["result_sha256"] in all_text(document)
    assert "cannot be divided" not in all_text(document)


def test_participants_are_described_by_outcome_and_nobody_is_singled_out():
    frame = pd.DataFrame(
        {
            "mrn": [f"M{row}" for row in range(12)],
            "id": range(7001, 7013),
            "truth": ["ill"] * 5 + ["well"] * 7,
            "a": ["<2", "<2", "6", "7", "9", "<2", "<2", "<2", "<2", "3", "4", ""],
            "age": [40, 50, 60, 70, 80, 20, 21, 22, 23, 24, 25, 26],
            "job": ["nurse"] * 6 + ["clerk"] * 5 + ["mayor"],
            "seen": ["2024-05-06"] * 6 + ["2024-05-07"] * 6,
            "remark": [f"said {word}" for word in "abcdefghijkl"],
        }
    )
    recipe = {"retain": ["mrn"], "keep": [{"column": "mrn", "in": frame["mrn"].tolist()}]}
    table = table_of(frame.to_csv(index=False).encode(), recipe)
    document = document_of([answer_on(table)], table, recipe)
    assert rows_in(document, "Characteristics") == [
        ["a", "<2 (<2 to 5)", "6 (<2 to 7)", "<2 (<2 to 3)"],
        ["Missing", "1 (8.3%)", "0 (0.0%)", "1 (14.3%)"],
        ["age", "25.5 (22.8 to 52.5)", "60 (50 to 70)", "23 (21.5 to 24.5)"],
        ["job", "", "", ""],
        ["clerk", "5 (41.7%)", "0 (0.0%)", "5 (71.4%)"],
        ["nurse", "6 (50.0%)", "5 (100.0%)", "1 (14.3%)"],
        ["Rarer values", "1 (8.3%)", "0 (0.0%)", "1 (14.3%)"],
    ]
    text = all_text(document)
    assert "mrn among 12 listed values" in text
    assert [secret for secret in ("M11", "mayor", "2024-05", "said") if secret in text] == []


def test_quartiles_show_a_narrow_spread_and_are_the_usual_ones_away_from_a_limit():
    frame = pd.DataFrame(
        {
            "truth": ["ill"] * 6 + ["well"] * 6,
            "a": [10, 20, 30, 40, 50, 60, "<2", "<2", 3, 4, 5, 9],
            "gravity": [1.011, 1.011, 1.013, 1.015, 1.017, 1.021] * 2,
            "fahrenheit": [99.8, 99.8, 100.2, 100.4, 100.6, 101.2] * 2,
        }
    )
    frame.loc[[0, 6], ["gravity", "fahrenheit"]] = 1.005, 98.6
    table = table_of(frame.to_csv(index=False).encode(), {})
    rows = rows_in(document_of([answer_on(table)], table), "Characteristics")
    assert [row[:2] for row in rows] == [
        ["a", "9.5 (3.75 to 32.5)"],
        ["gravity", "1.014 (1.011 to 1.017)"],
        ["fahrenheit", "100.3 (99.8 to 100.6)"],
    ]
    assert rows[0][2:] == ["35 (22.5 to 47.5)", "3.5 (<2 to 4.75)"]


def test_quartiles_of_fewer_than_five_are_withheld():
    rows = rows_in(document_of([answer_on(TABLE)], TABLE, RECIPE), "Characteristics")
    assert ["age", "54 (52 to 56)", "–", "56 (55 to 57)"] in rows


@pytest.mark.parametrize(
    ("column", "words"),
    [
        (
            {"codes": ["I21*", "I22"], "days": [0, 30], "pick": "exists"},
            "Whether there was any T record with the code I22 or a code beginning I21, from the "
            "day of the index to 30 days after the index (1 if so, 0 if none was recorded).",
        ),
        (
            {"hours": [-1, 0], "pick": "max", "unit": "g", "convert": {"kg": 1000, "lb": None}},
            "The highest value of any T record, from 1 hour before the index to the index. The "
            "unit is g. Results were converted from kg (×1000). Results in lb were discarded.",
        ),
        (
            {"days": [None, -1], "pick": "last", "where": {"person_id": ["77"], "status": ["F"]}},
            "The value of the last T record with person_id among 1 listed value and status equal "
            "to F, at any time up to 1 day before the index.",
        ),
    ],
)
def test_a_column_of_a_recipe_in_words(column, words):
    given = {"index": {"from": "T"}, "columns": [{"name": "x", "from": "T"} | column]}
    recipe = check_recipe(given | {"format": "omop"})
    assert recipe_words.definition(recipe.columns[0], recipe) == words


@pytest.mark.parametrize(
    ("name", "n_items", "parts"),
    [
        ("stard", 30, {10: "ab", 12: "ab", 13: "ab", 21: "ab"}),
        (
            "tripod",
            27,
            dict.fromkeys([3, 6, 8, 9, 20, 27], "abc")
            | {5: "ab", 12: "abcdefg", 18: "abcdef", 23: "ab"},
        ),
    ],
)
def test_a_checklist_has_every_item_in_order(name, n_items, parts):
    expected = [f"{n}{part}" for n in range(1, n_items + 1) for part in parts.get(n, [""])]
    document = document_of([answer_on(TABLE)], checklist=name)
    assert list(states(document)) == expected
    assert f"does not show that a study or manuscript follows {CHECKLISTS[name].name}" in all_text(
        document
    )


def test_items_are_filled_by_what_was_run():
    plain = states(document_of([answer_on(TABLE)], TABLE, RECIPE))
    assert plain["24"] == ("Given", "Analysis 1.")
    assert plain["6"] == ("In part", "Section 2. Missing: any criteria applied before the export.")
    assert {plain[item] for item in ("12a", "13a", "17", "18", "22", "30")} == {("Open", "")}
    answers = [
        answer_on(TABLE, method="accuracy", options={"cutoff": 5}),
        answer_on(TABLE, markers=["age"], columns={"group": "ward"}) | {"purpose": "planned"},
        stats_engine.run(None, METHODS["power"].examples[0]).to_dict(),
    ]
    fuller = states(document_of(answers, TABLE, RECIPE))
    assert fuller["12a"][1].startswith("Analysis 1. Missing: whether each was specified in advance")
    assert fuller["17"] == ("Given", "Analysis 2.")
    assert fuller["18"][1].startswith("Analysis 3. Missing:")
    assert fuller["14"] == ("Given", "Analyses 1 and 2.")


def test_validated_risks_supply_calibration_and_clinical_utility():
    method = METHODS["validate"]
    validated = stats_engine.run(method.example_table(), method.examples[0]).to_dict()
    without = states(document_of([answer_on(TABLE)], checklist="tripod"))
    supplied = states(document_of([validated], checklist="tripod"))
    for item in ("12e", "23a"):
        assert "Missing: calibration; clinical utility" in without[item][1]
        assert supplied[item][1].startswith("Analysis 1.")
        assert "calibration" not in supplied[item][1]
        assert "utility" not in supplied[item][1]


def test_results_by_reference_are_given_only_if_every_marker_has_them():
    counted = answer_on(TABLE, method="accuracy", options={"cutoff": 5})
    for marker, state in (("a", "Given"), ("b", "In part")):
        both = document_of([counted, answer_on(TABLE, markers=[marker])], TABLE, RECIPE)
        assert states(both)["23"][0] == state
    withheld = document_of([answer_on(TABLE)], TABLE, RECIPE)  # the quartiles of four cases
    assert states(withheld)["23"][0] == "Open"


def test_estimates_that_are_not_printed_are_not_given(monkeypatch):
    monkeypatch.setattr(results, "MOST_ROWS", 1)
    state, where = states(document_of([answer_on(TABLE, markers=["a", "b"])]))["24"]
    assert (state, "rows of analysis 1 that are not printed" in where) == ("In part", True)


def test_a_report_without_its_data_leaves_more_to_write():
    bare = states(document_of([answer_on(TABLE)]))
    assert (bare["6"][0], bare["20"][0], bare["16"][0]) == ("Open", "Open", "In part")
    assert "the exclusions at import; the number excluded for each reason" in bare["19"][1]


def test_a_mark_that_was_changed_is_never_just_planned():
    text = all_text(document_of([answer_on(TABLE) | CHANGED]))
    assert "Analysis 1 (planned, marked after submission)" in text
    assert "changed after submission, last on 4 Mar 2026, 09:30 UTC" in text


def test_an_edited_result_is_called_so_but_one_that_was_only_respelled_is_not():
    answer = json.loads(json.dumps(answer_on(TABLE)).replace("1.0,", "1,"))
    assert "recorded hash" not in all_text(document_of([answer]))
    answer["result"]["markers"][0]["auc"]["estimate"] = 0.99
    assert "does not match its recorded hash" in all_text(document_of([answer]))


@pytest.mark.parametrize(
    ("answers", "options", "message"),
    [
        ([], {}, "at least one result"),
        ([{"result": None}], {}, "Result 1: It is not a finished analysis"),
        ([answer_on(TABLE), answer_on(TABLE) | {"result": {}}], {}, "Result 2: It is not"),
        ([answer_on(TABLE)], {"checklist": "consort"}, "stard"),
        ([answer_on(TABLE)], {"table": EXAMPLE}, "columns that the table lacks"),
        ([answer_on(TABLE)], {"table": TABLE, "recipe": {"drop": ["b"]}}, "with this recipe"),
    ],
)
def test_bad_input_is_refused(answers, options, message):
    with pytest.raises(InputError, match=message):
        report(answers, **options)


def test_too_many_figures_are_refused_before_any_is_drawn(monkeypatch):
    monkeypatch.setattr(draft, "MOST_FIGURES", 2)
    with pytest.raises(InputError, match=r"at most 2 figures\. Choose fewer analyses"):
        document_of([answer_on(TABLE)] * 2)


@pytest.mark.parametrize("n_columns", [1, 3, 10, 25])
@pytest.mark.parametrize("cell", ["1", "−0.123 to 0.456", "several words " * 20, "w" * 300])
def test_any_table_fills_the_page_and_loses_no_column(n_columns, cell):
    written, headings = draft.Draft(), [f"c{place}" for place in range(n_columns)]
    written.table("Wide", headings, draft.plain_rows([[cell] * n_columns]))
    for part in written.blocks:
        assert sum(column.width_mm for column in part.columns) == pytest.approx(TEXT_MM)
        assert part.columns[0].heading == "c0"
    assert {c.heading for part in written.blocks for c in part.columns} == set(headings)


def test_a_table_of_tall_rows_may_run_over_pages():
    written = draft.Draft()
    for cell in ("short", "many words " * 90):
        written.table("Five rows", ["n"], draft.plain_rows([[cell]] * 5))
    assert [table.stays_whole for table in written.blocks] == [True, False]


def test_a_long_table_says_that_it_was_cut():
    written = draft.Draft()
    written.table("Long", ["n"], draft.plain_rows([["1"]] * 1200), "A note.")
    assert written.blocks[0].note == "Only the first 500 of 1,200 rows are printed. A note."
