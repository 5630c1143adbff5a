"""The participant flow, against tables small enough to count."""

import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from analyses.importing import Upload, read_table
from analyses.importing.appending import append
from analyses.reports.documents.flow_chart import flow_chart
from stats_engine import InputError
from tests.reports.documents.reading import (
    CLINIC,
    RECIPE,
    all_text,
    answer_on,
    document_of,
    flow_of,
    rows_in,
    table_of,
)

TABLE = table_of()
AT_IMPORT = {
    "No subject id": 1,
    "Copy of another row": 1,
    "Did not have age of at least 18": 2,
    "Did not have site equal to north": 1,
}
NO_REFERENCE = {"No reference result": 1, "Reference neither case nor control": 1}


def trunk(flow):
    return [(stage.n, stage.unit, dict(stage.losses)) for stage in flow.trunk]


def ends(flow):
    return {name: (dict(stage.losses), stage.classes) for _, name, stage in flow.branches}


def test_each_row_is_lost_for_its_first_reason():
    flow = flow_of([answer_on(TABLE, markers=["a", "b"])], TABLE, RECIPE)
    assert trunk(flow) == [
        (16, "row", {}),
        (11, "participant", AT_IMPORT),
        (9, "participant", NO_REFERENCE),
    ]
    assert ends(flow) == {
        "a": ({"No test result": 1}, (4, 4)),
        "b": ({"No test result": 1}, (3, 5)),
    }


def test_paired_markers_lose_each_others_rows():
    flow = flow_of([answer_on(TABLE, method="compare", markers=["a", "b"])], TABLE, RECIPE)
    both = {"No test result": 1, "No result for a paired test": 1}, (3, 4)
    assert ends(flow) == {"a": both, "b": both}


def test_groups_are_added_up_after_those_who_have_none():
    answer = answer_on(TABLE, markers=["age"], columns={"group": "ward"})
    assert ends(flow_of([answer], TABLE, RECIPE)) == {"age by ward": ({"No group": 1}, (4, 4))}
    undivided = {"No group": 1, "No usable reference or test result": 2}
    assert ends(flow_of([answer])) == {"age by ward": (undivided, (4, 4))}


def test_periods_are_added_up_with_those_in_no_group():
    rows = [f"2024-0{1 + n // 12},{n % 2},{n % 7},{'ab'[n // 2 % 2]}" for n in range(24)]
    rows += [",1,3,a", "2024-02,1,,a", "2024-02,,3,a", "2024-02,0,3,"]
    table = read_table([Upload("t.csv", "\n".join(["month,sick,x,site", *rows]).encode())])
    spec = {"reference": "sick", "markers": ["x"], "columns": {"period": "month", "group": "site"}}
    options = {"baseline_until": "2024-01", "min_events": 3}
    answer = answer_on(table, method="drift", options=options, **spec)
    lost = {"No date or period": 1, "No test result": 1}
    assert ends(flow_of([answer], table)) == {"x": (lost, (12, 13))}
    undivided = {"No usable reference, test result, period or cluster": 3}
    assert ends(flow_of([answer])) == {"x": (undivided, (12, 13))}


def test_a_result_alone_gives_its_own_counts_and_no_reasons():
    answer = answer_on(TABLE)
    flow = flow_of([answer])
    assert trunk(flow) == [(11, "row", {})]
    assert ends(flow) == {"a": ({"No usable reference or test result": 3}, (4, 4))}
    assert "cannot be divided by reason" in all_text(document_of([answer]))


def test_a_saved_import_report_gives_the_exclusions_at_import():
    answer = answer_on(TABLE)
    answer["provenance"]["import_report"] = TABLE.report
    read, eligible = flow_of([answer]).trunk
    assert (read.n, eligible.n, dict(eligible.losses)["Failed the criterion on age"]) == (16, 11, 2)


def test_columns_that_do_not_give_the_stored_counts_are_not_believed():
    other = table_of(CLINIC.replace(b"p04,53,north,y,ill", b"p04,53,north,y,well"))
    flow = flow_of([answer_on(TABLE)], other, RECIPE)
    assert ends(flow) == {"a": ({"No usable reference or test result": 3}, (4, 4))}
    assert flow.truth is None


def test_a_table_of_another_size_is_refused():
    with pytest.raises(InputError, match="computed from 11 rows, but the table has 16"):
        flow_of([answer_on(TABLE)], table_of(recipe={}))


def test_an_appended_table_starts_from_its_own_rows():
    parts = [CLINIC, CLINIC.replace(b"\np", b"\nq")]
    table = append(*(read_table([Upload("t.csv", part)], RECIPE, key=b"k") for part in parts))
    flow = flow_of([answer_on(table)], table, RECIPE)
    assert [stage.n for stage in flow.trunk] == [22, 18]
    assert flow.trunk[0].label == "Left after any exclusions at import"
    document = document_of([answer_on(table)], table, RECIPE)
    assert "It starts after import" in all_text(document)
    assert "required of the last upload" in all_text(document)
    missing = {number: where for number, _, _, where in rows_in(document, " items")}
    assert "earlier uploads" in missing["6"]
    assert "exclusions at import" in missing["19"]


def test_rows_are_told_from_subjects():
    eyes = (
        b"mrn,truth,a\n1,ill,5\n1,ill,6\n2,ill,7\n2,well,1\n3,well,2\n3,well,3\n4,well,\n,ill,9\n"
    )
    table = table_of(eyes, {})
    flow = flow_of([answer_on(table)], table)
    verified, analysed = flow.trunk[-1], flow.branches[0].stage
    assert (verified.n, verified.n_repeated, verified.losses) == (7, 4, (("No value of mrn", 1),))
    assert (analysed.n, analysed.unit, analysed.n_repeated) == (6, "row", 3)
    assert "6 rows from 3 subjects" in flow_chart(flow, "subject").model_dump_json()
    independent = document_of([answer_on(table, columns={"cluster": None})], table)
    assert "analysed as independent" in all_text(independent)


def test_an_export_is_counted_in_subjects_until_they_become_rows():
    visits = pd.DataFrame(
        {
            "id": [1, 1, 2, 3, 3, 4, 5, 6],
            "day": [f"2024-01-0{day}" for day in range(1, 9)],
            "kind": ["er"] * 7 + ["ward"],
            "truth": ["ill", "well", "ill", "well", "well", "ill", "well", "well"],
            "a": [9, 1, 8, 2, 3, 7, 400, 5],
        }
    )
    own = {"from": "visits", "days": [0, 0]}
    recipe = {
        "tables": {
            "visits": {"file": "clinic.csv", "subject": "id", "time": "day", "code": "kind"}
        },
        "index": {"from": "visits", "codes": ["er"], "pick": "each"},
        "columns": [own | {"name": name, "value": name} for name in ("truth", "a")],
        "keep": [{"column": "a", "max": 100}],
    }
    table = table_of(visits.to_csv(index=False).encode(), recipe)
    assert trunk(flow_of([answer_on(table)], table, recipe)) == [
        (6, "subject", {}),
        (5, "subject", {"No index event": 1}),
        (7, "row", {}),
        (6, "row", {"Did not have a of at most 100": 1}),
        (6, "row", {}),
    ]


def test_the_table_has_a_line_for_each_marker_whose_counts_differ():
    answers = [answer_on(TABLE), answer_on(TABLE, method="compare", markers=["a", "b"])]
    assert rows_in(document_of([*answers, answers[0]], TABLE, RECIPE), "Numbers analysed") == [
        ["a", "1 and 3", "1", "0", "8", "4", "4"],
        ["a", "2", "1", "1", "7", "3", "4"],
        ["b", "2", "1", "1", "7", "3", "4"],
    ]


ROW = st.tuples(
    st.sampled_from(["ill", "well", "unclear", ""]), *[st.sampled_from(["1", "2", "3", ""])] * 2
)


@settings(max_examples=20, deadline=None)
@given(rows=st.lists(ROW, max_size=20), method=st.sampled_from(["roc", "compare"]))
def test_the_counts_add_up(rows, method):
    rows = [("ill", "3", "2"), ("well", "1", "1")] * 2 + rows
    assume(all(any(row) for row in rows))
    table = table_of("\n".join(map(",".join, [("truth", "a", "b"), *rows])).encode(), {})
    flow = flow_of([answer_on(table, method=method, markers=["a", "b"])], table)
    read, verified = flow.trunk
    assert read.n == len(rows) == verified.n + sum(dict(verified.losses).values())
    assert verified.n == sum(row[0] in ("ill", "well") for row in rows)
    for branch in flow.branches:
        assert verified.n == sum(branch.stage.classes) + sum(dict(branch.stage.losses).values())


def test_cases_who_are_beyond_a_limit_are_not_lost():
    table = read_table([Upload("nodes.csv", b"nodes,a\n" + b"0,1\n1,3\n>=3,2\n>=3,4\n2,5\n" * 2)])
    reference = {"column": "nodes", "positive": ">=3", "negative": [0, 1]}
    flow = flow_of([answer_on(table, reference=reference, markers=["a"])], table, None)
    assert trunk(flow)[-1][::2] == (8, {"Reference neither case nor control": 2})
