"""Reports of results that count their own rows, which need not be participants."""

import pytest

import stats_engine
from analyses.reports.documents import report
from stats_engine import METHODS, InputError
from tests.reports.documents.reading import (
    RECIPE,
    all_text,
    answer_on,
    document_of,
    rows_in,
    table_of,
)

GRADED = {"column": "truth", "kind": "ordinal", "levels": ["well", "ill"]}


def example_of(name, n_blank=0):
    frame, spec = METHODS[name].example_table(), METHODS[name].examples[0]
    rating = stats_engine.Spec.model_validate(spec).markers[0].column
    frame[rating] = frame[rating].mask(frame.index < n_blank)
    table = table_of(frame.to_csv(index=False).encode(), {})
    return stats_engine.run(table.frame, table.spec(spec)).to_dict(), table


def checklist(document):
    return {number: state for number, _, state, _ in rows_in(document, " items")}


def test_readings_are_counted_as_rows_and_never_as_participants():
    answer, table = example_of("mrmc", n_blank=2)
    document, n_rows = document_of([answer], table), len(table.frame)
    [[_, _, n_left_out, n_used, makeup]] = rows_in(document, "Numbers analysed")
    assert (n_left_out, n_used) == ("2", f"{n_rows - 2:,}")
    n_cases = table.frame.query("outcome == 'sick'")[
        answer["provenance"]["spec"]["columns"]["case"]
    ]
    assert makeup.startswith(f"{n_cases.nunique()} cases")
    assert document.figures[0].description.startswith(f"Read from the file: {n_rows:,} rows.")
    assert "participant" not in document.figures[0].description + document.figures[0].caption
    assert "Characteristics" not in all_text(document)


def test_participants_with_a_graded_truth_are_counted_and_described_by_grade():
    table = table_of()
    document = document_of(
        [answer_on(table, method="concordance", reference=GRADED)], table, RECIPE
    )
    # Of the 11 eligible, one lacks the marker, one the truth, and one has an unclear truth.
    assert "Eligible: 11 participants. Analysed for a: 8 participants." in all_text(document)
    ages = [
        "age",
        "55 (52.5 to 57.5)",
        "56 (55 to 57)",
        "–",
    ]  # all, well and ill; not the other two
    assert ages in rows_in(document, "Characteristics")
    assert "Its grades, from the lowest, are “well” and “ill”." in all_text(document)
    assert checklist(document)["18"] == "Open"  # `n_total` is no planned sample size here


def test_with_no_reference_the_checklist_claims_none():
    answer, table = example_of("staple")
    states = checklist(document_of([answer], table))
    assert (states["10a"], states["10b"], states["12b"]) == ("In part", "Open", "Open")


def test_another_table_than_the_tallied_one_is_refused():
    answer, table = example_of("mrmc")
    fewer = table_of(table.frame[1:].to_csv(index=False).encode(), {})
    with pytest.raises(InputError, match="but the table has"):
        report([answer], table=fewer)
