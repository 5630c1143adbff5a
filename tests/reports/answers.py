"""Answers to export, and readers of what comes out."""

import csv
import io

from python_calamine import CalamineWorkbook

import stats_engine
from stats_engine.example import REFERENCE, example_table

FRAME = example_table()
ID = "0b1f6c1e-8a57-4b0c-9d43-5f2f6f1d7a90"


def answer_to(frame=FRAME, **changes):
    spec = {"method": "roc", "reference": REFERENCE, "markers": ["assay"], "seed": 1} | changes
    answer = stats_engine.run(frame, spec).to_dict()
    answer["provenance"]["analysis"] = ID
    return answer


def rows_of(content):
    assert content.startswith(b"\xef\xbb\xbf")
    return list(csv.reader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def sheets_of(content):
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    return {
        name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in book.sheet_names
    }
