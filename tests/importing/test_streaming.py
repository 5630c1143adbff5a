"""A text file is read in blocks, whose edges must make no difference."""

import pytest

from analyses.importing import limits
from analyses.importing.files import delimited
from stats_engine import InputError
from tests.importing.saving import cells, opened

HEADER = "status,site,x\n"
BODY = "ill,north,1.5\nwell,south,2\n" * 1500  # longer than is read to find the header


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "LARGEST_BLOCK_BYTES", 1000)


def test_chosen_columns_come_in_runs_with_their_lines():
    file = opened(f"Title\n{HEADER},,ng/L\n{BODY}\n{HEADER}{BODY}Total,,9\nSource: ward 3\n")
    for _ in range(2):
        grids = list(file.grids([2, 0]))
        assert max(len(grid.lines) for grid in grids) < 200
        assert [cell for grid in grids for cell in grid.columns[0].to_pylist()] == [
            "1.5",
            "2",
        ] * 3000
        assert [line for grid in grids for line in grid.lines] == [
            *range(4, 3004),
            *range(3006, 6006),
        ]
        assert set(file.report["rows_skipped"].values()) == {1, 2}
        assert file.report["rows_skipped"]["notes_below"] == 2
    assert file.place(7) == "study, line 7"


def test_a_cell_may_run_over_many_blocks():
    note = "a,b\n" * 1000 + "end"
    file = opened(f'{HEADER}{BODY}ill,"{note}",3\nwell,south,4\n')
    assert cells(file)["site"][-2:] == [note, "south"]
    assert file.whole().lines[-2:].tolist() == [3002, 4003]


def test_a_label_seen_long_before_is_not_taken_for_a_closing_note():
    assert cells(opened(f"{HEADER}not known,north,1\n{BODY}not known,,\n"))["x"][-1] is None


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "utf_8"), ("cp1252", "cp1252")])
def test_the_first_letter_past_ascii_may_come_late(encoding, name):
    file = opened(f"{HEADER}{BODY * 5}guéri,north,1\n".encode(encoding))
    assert (cells(file)["status"][-1], file.report["encoding"]) == ("guéri", name)


@pytest.mark.parametrize("rows", [1, 3000])
def test_a_stray_byte_in_utf8_is_refused_by_line(rows):
    content = (HEADER + "guéri,north,1\n" * rows).encode() + "guéri,north,1\n".encode("cp1252")
    with pytest.raises(InputError, match=rf"^study: Line {rows + 2} .*read\.encoding"):
        opened(content).whole()


def test_only_a_whole_table_is_held_to_the_limits_of_memory(monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 100)
    file = opened(HEADER + BODY)
    assert sum(len(grid.lines) for grid in file.grids([0])) == 3000
    with pytest.raises(InputError, match="limit is 100"):
        file.whole()


def test_a_header_alone_is_a_table_without_events():
    assert list(opened(HEADER).grids()) == []


@pytest.mark.parametrize("end", ["\r", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_line_ends_may_fall_on_the_edge_of_a_block(end, encoding):
    file = opened((HEADER + BODY).replace("\n", end).encode(encoding))
    assert file.whole().lines.tolist() == list(range(2, 3002))
