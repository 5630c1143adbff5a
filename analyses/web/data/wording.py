"""What the pages call a recipe's keys, in their controls and in the reader's messages."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe


class Words(NamedTuple):
    label: str
    help: str = ""
    blank: str = ""
    """What leaving its menu empty means."""


DETECTED = "Work it out"
WIDE_AS_OF = Words("Last day that the data cover", "For monitors. By default the day of upload.")
KEYS = {
    "read.sheet": Words("Sheet", blank="The only table"),
    "read.header_row": Words("Row with the column names", "Counted from 1."),
    "read.delimiter": Words("Separator", blank=DETECTED),
    "read.decimal": Words("Decimal mark", blank=DETECTED),
    "read.encoding": Words("Encoding", blank=DETECTED),
    "read.date_format": Words("Order of dates", blank=DETECTED),
    "read.short_rows": Words("Short rows only leave off empty cells"),
    "read.labels": Words("Use value labels in place of codes", "For SPSS and Stata files."),
    "read.real": Words(
        "Real measurements", "Numbers such as 999 that are not codes. One on each line."
    ),
    "missing": Words("Missing-value codes", "Such as -999 or UNK. One on each line."),
    "subject": Words("Patient id", "The column that tells patients apart.", "None"),
    "repeats": Words("A patient may have several rows", "Such as eyes, lesions or readers."),
    "encounter": Words(
        "Encounter id", "If exports overlap: a row that comes again replaces the earlier.", "None"
    ),
    "drop": Words("Columns to leave out"),
    "retain": Words("Identifying columns to keep", "These are stored as they are."),
    "recode": Words("Cells to replace"),
    "readings.case": Words("Case id", "Tick each of its names, if the tables differ."),
    "readings.ratings": Words("Columns of ratings"),
    "readings.reader": Words("Readers are told by"),
    "readings.reader_column": Words("Column of readers", blank="Choose a column"),
    "readings.modality": Words("Modalities are told by", blank="Nothing: only one"),
    "readings.modality_column": Words("Column of modalities", blank="Choose a column"),
    "readings.modality_first": Words("The modality comes first", "As in CT_R1, and not R1_CT."),
    "readings.truth": Words("Column of the truth", blank="None"),
    "readings.truth_in": Words("File or sheet of the truth", blank="Wherever it is"),
    "readings.skip": Words("Files and sheets to leave out"),
    "keep": Words("Eligibility"),
    "tables": Words("Tables"),
    "subjects": Words("Table of the cohort", "Its patients are the ones studied.", "The usual one"),
    "timezone": Words("Time zone", "Of calendar days, and of times that name no zone."),
    "as_of": Words("Last day that the data cover", "Later events are left out."),
    "index": Words("Index event"),
    "date": Words("Or one date for everybody"),
    "name": Words("Name"),
    "from": Words("Table"),
    "codes": Words("Codes"),
    "descendants": Words("Include descendant concepts"),
    "where": Words("Only where", blank="No further condition"),
    "value": Words("Read from", blank="The table's own value"),
    "pick": Words("Take"),
    "days": Words("days"),
    "hours": Words("hours"),
    "before": Words("Only before", "So that it does not follow the diagnosis.", "No such limit"),
    "unit": Words("Unit", blank="As recorded"),
    "convert": Words("Other units"),
    "in": Words("Or one of these labels", "One on each line."),
    "min": Words("At least"),
    "max": Words("At most"),
    "column": Words("Column", blank="Choose a column"),
}
ROLES = {
    "file": Words("File"),
    "sheet": Words("Sheet", blank="None"),
    "subject": Words("Patient id", blank="Choose a column"),
    "time": Words("When it happened", blank="None"),
    "midnight": Words("A time of 00:00 means", blank="Not stated"),
    "code": Words("What it was (code)", blank="None"),
    "value": Words("Result", blank="None"),
    "unit": Words("Unit", blank="None"),
    "comparator": Words("Sign before the result", blank="None"),
}
ORIGINS = {
    "header": "Column headings",
    "sheet": "Sheet names",
    "file": "File names",
    "column": "A column's cells",
}
CHOICES: dict[str, dict[str, str]] = {
    "reader": ORIGINS,
    "modality": ORIGINS,
    "delimiter": {",": "Comma", "\t": "Tab", ";": "Semicolon", "|": "Vertical bar"},
    "decimal": {".": "Point: 1,250.5", ",": "Comma: 1.250,5"},
    "midnight": {"instant": "Midnight exactly", "day": "Some time on that day"},
    "pick": {
        "only": "The only value",
        "first": "The first",
        "last": "The last",
        "each": "Each, a row apiece",
        "nearest": "Nearest to the index",
        "min": "The lowest",
        "max": "The highest",
        "exists": "Whether it happened",
        "count": "How often it happened",
        "days_to": "Days until it happened",
        "age": "Age at the index",
    },
}
# Text that the recipe leaves free. Any other can be written in its JSON.
USUAL = {
    "encoding": {
        "utf-8": "UTF-8",
        "utf-16-le": "UTF-16",
        "utf-16-be": "UTF-16, big-endian",
        "cp1252": "Western European (Windows)",
        "mac-roman": "Western European (Mac)",
        "cp850": "Western European (DOS)",
        "cp1250": "Central European (Windows)",
        "cp1251": "Cyrillic (Windows)",
        "cp1253": "Greek (Windows)",
        "cp1254": "Turkish (Windows)",
        "cp1255": "Hebrew (Windows)",
        "cp1256": "Arabic (Windows)",
        "cp1257": "Baltic (Windows)",
        "cp874": "Thai (Windows)",
        "cp932": "Japanese (Shift JIS)",
        "gb18030": "Chinese, simplified (GB)",
        "cp950": "Chinese, traditional (Big5)",
        "cp949": "Korean",
    },
    "date_format": {
        sign.join(order): f"{name} first: {sign.join(example)}"
        for name, order, example in [
            ("Day", ("%d", "%m", "%Y"), ("25", "04", "2024")),
            ("Day", ("%d", "%m", "%y"), ("25", "04", "24")),
            ("Month", ("%m", "%d", "%Y"), ("04", "25", "2024")),
            ("Month", ("%m", "%d", "%y"), ("04", "25", "24")),
            ("Year", ("%y", "%m", "%d"), ("24", "04", "25")),
        ]
        for sign in "/.-"
    },
}
# Advice on writing JSON, and what takes its place beside a control.
REWORDED = {
    ', such as "%d/%m/%Y" or "%m/%d/%Y"': "",
    ', such as "utf-16-le"': "",
    ' to ",", ";", "|" or a tab': "",
    ' to "." or ","': "",
    "set the recipe's `repeats` to true": "tick `repeats`",
    "set `repeats`": "tick `repeats`",
    "set `read.short_rows` to true": "tick `read.short_rows`",
    "Name one in `read.sheet`": "Choose one under `read.sheet`",
    "Set `read.decimal`": "Choose the `read.decimal`",
    "Set `read.date_format`": "Choose the `read.date_format`",
    "Set `read.delimiter`": "Choose the `read.delimiter`",
    ", and the factors from the others in `convert`": ", and then how the others convert",
    "or null to discard it": "or leave it out",
    "`days` up to 0": "a window up to day 0",
    "Use `days`": "Count the window in days",
    "window in `hours`": "window in hours",
    "the recipe's `": "`",
    "The recipe's `": "`",
}
KEY = re.compile(r"`([a-z_.]+)`|\brecipe\.([a-z_.]*[a-z])(?=:)")


def keys_in(message: str) -> list[str]:
    return [key for match in KEY.finditer(message) if (key := match[1] or match[2]) in KEYS]


def in_page_words(message: str, anchors: Mapping[str, str] | None = None) -> SafeString:
    """Each key becomes its control's label, and a link if `anchors` has that control's id."""

    def control(match: re.Match[str]) -> str:
        key = match[1] or match[2]
        if key not in KEYS:
            return match[0]
        if anchors and key in anchors:
            return format_html('<a href="#{}">{}</a>', anchors[key], KEYS[key].label)
        return format_html("“{}”", KEYS[key].label)

    for for_json, for_page in REWORDED.items():
        message = message.replace(for_json, for_page)
    return mark_safe(KEY.sub(control, escape(message.removeprefix("recipe: "))))  # noqa: S308
