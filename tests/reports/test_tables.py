import io
import zipfile

import pytest

from analyses.reports.exports import Exports
from analyses.reports.figures import Layout
from analyses.reports.spreadsheets import csv_bytes
from analyses.reports.tables import table_csv, workbook
from stats_engine.presentation.model import Table
from tests.reports.answers import ID, answer_to, rows_of, sheets_of

TEXTS = ["=1+1", "+1+1", "-1+1", "@A1", " =1", "\t=1", "https://a.test", "<r><t>&</r>", "{=1}"]
CELLS = {  # as shown, in CSV and in Excel
    "−0.171": ("-0.171", -0.171),
    "1,234": ("1234", 1234),
    "47.5%": ("47.5%", 0.475),
    "007": ("007", "007"),
    "1,23": ("1,23", "1,23"),
    "< 0.0001": ("< 0.0001", "< 0.0001"),
    "−0.3 to 0.1": ("−0.3 to 0.1", "−0.3 to 0.1"),
    "0.30000000000000004": ("0.30000000000000004", "0.30000000000000004"),
}


@pytest.fixture(scope="module")
def exports():
    return Exports(answer_to(method="compare", markers=["rival", "assay"]))


def book_of(table, exports):
    return workbook({1: table}, exports.shown, exports.answer, "")


def test_numbers_are_numbers_and_labels_are_not(exports):
    table = Table(title="T", columns=["Group", "Value"], rows=[["1.50", cell] for cell in CELLS])
    assert rows_of(table_csv(table, ""))[1:] == [["1.50", cell] for cell, _ in CELLS.values()]
    in_excel = sheets_of(book_of(table, exports))["Table 1"][2:]
    assert in_excel == [["1.50", cell] for _, cell in CELLS.values()]


@pytest.mark.parametrize("text", TEXTS)
def test_text_is_never_a_formula_or_a_link(exports, text):
    table = Table(title=text, columns=[text], rows=[[text]], note=text)
    book = book_of(table, exports)
    assert [row[0] for row in sheets_of(book)["Table 1"]] == [text, text, text, "", text]
    sheet = zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
    safe = text if text[0] in "h<{" else f"'{text}"
    assert rows_of(table_csv(table, "")) == [[safe], [safe], [], [safe]]


def test_a_csv_keeps_every_digit_and_any_script():
    row = [0.1 + 0.2, -1, "-1e-05", None, '肌, "µ"\nb']
    assert rows_of(csv_bytes([row])) == [["0.30000000000000004", "-1", "-1e-05", "", row[-1]]]


def test_a_workbook_has_every_table_and_says_where_they_came_from(exports):
    sheets = sheets_of(exports.workbook().content)
    assert list(sheets) == ["Table 1", "Table 2", "Provenance"]
    assert sheets["Table 1"][2][:3] == ["rival", 40, 80]
    note, printed_id = (row[0] for row in sheets["Table 2"][-2:])
    assert (note, printed_id) == ("Null hypothesis: no difference.", f"Analysis {ID}")
    facts = dict(sheets["Provenance"])
    assert (facts["Analysis"], facts["Methods"]) == (ID, exports.shown.methods)


def test_the_final_copy_keeps_its_id_in_the_metadata(exports):
    final = Exports(exports.answer, Layout(print_id=False))
    book = final.table(2, "xlsx").content
    assert ID not in str(sheets_of(book)["Table 2"]) + final.table(2, "csv").content.decode()
    assert ID in zipfile.ZipFile(io.BytesIO(book)).read("docProps/core.xml").decode()
