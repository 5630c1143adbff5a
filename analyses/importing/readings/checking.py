"""The essentials of the design check, with each fault traced back to its file and line."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analyses.importing.cells import quoted_if_harmless
from analyses.importing.cells.columns import Column
from analyses.importing.cells.numbers import looks_like_number
from analyses.importing.files.margins import SIGN_CHARACTERS
from analyses.importing.finishing import warned
from analyses.importing.readings.cases import Rows
from analyses.importing.readings.joining import MOST_NAMED, with_first_few
from analyses.importing.readings.names import MODALITY, RATING, READER
from analyses.importing.readings.stack import Stack
from stats_engine.data.design import Survey
from stats_engine.data.readings import cell_title
from stats_engine.data.readings_roles import Role, Roles

FAULTS = {
    "duplicate_readings": "Duplicate readings, all kept, which an analysis of readers refuses",
    "two_truths": "Cases with two truths, which an analysis of readers refuses",
    "no_truth": "Cases that were read but have no truth, which analyses leave out",
    "truth_in_part": "Cases whose truth is missing beside some ratings, which analyses leave out",
    "unread_cases": "Cases that every reader left blank",
    "missing_readings": "Missing readings",
    "empty_cells": "Readers with no rating at all in a modality",
}


def check_design(
    stack: Stack, columns: Mapping[str, Column], rows: Rows, report: dict[str, Any]
) -> dict[str, Any]:
    """`rows` says where in the stack each row of the columns was."""

    def role(name: str | None) -> Role:
        if name is None or name not in columns:
            return Role.constant(RATING, rows.size)
        return Role.read(pd.Series(columns[name].values, copy=False))

    cases = Role(range(len(stack.cases.ids)), stack.case_of_rows[rows])
    cases = cases.on(np.ones(rows.size, np.bool_))
    roles = Roles(role(READER), cases, role(MODALITY), cluster=None)
    survey = Survey.of(roles, ~pd.isna(columns[RATING].values), role(stack.layout.truth).codes)
    design = {
        "design": survey.kind,
        "split_plot": survey.is_split_plot,
        "cases": int(np.count_nonzero(survey.is_read)),
        "readers": roles.reader.names,
        "modalities": roles.modality.names,
        "cases_read": survey.n_read.reshape(roles.modality.size, roles.reader.size).T.tolist(),
        "truth": stack.layout.truth,
    }
    for code, count, named in _Faults(stack, survey, rows).found():
        design[code] = count
        if count:
            report = warned(report, code, with_first_few(FAULTS[code], count, named))
    return report | {"readings": design | report["readings"]}


def check_ratings(
    stack: Stack, ratings: Column, rows: Rows, report: dict[str, Any]
) -> dict[str, Any]:
    """A single word makes text of all the numbers. Mostly words are taken for grades."""
    if ratings.is_numeric:
        return report
    codes, distinct = pd.factorize(ratings.values)
    texts = distinct.tolist()
    is_word = [not looks_like_number(text.lstrip(SIGN_CHARACTERS)) for text in texts]
    words = np.flatnonzero(np.array([*is_word, False])[codes])
    if not 0 < 2 * words.size <= np.count_nonzero(codes >= 0):
        return report
    named = [
        f"{quoted_if_harmless(texts[codes[row]], 'a cell')} ({stack.place(int(rows[row]))})"
        for row in words[:MOST_NAMED]
    ]
    found = with_first_few("Ratings that are not numbers, though most are", words.size, named)
    advice = (
        "Correct the file or, if that means no rating, list it in `missing`. If they are grades, "
        "give the analysis their order."
    )
    return warned(report, "words_among_ratings", f"{found} {advice}")


@dataclass(frozen=True)
class _Faults:
    stack: Stack
    survey: Survey
    rows: Rows

    def found(self) -> Iterator[tuple[str, int, list[str]]]:
        """Each kind's code, its count, and the first few in words."""
        survey = self.survey
        for code, places, describe in (
            ("duplicate_readings", survey.duplicates, self._duplicate),
            ("two_truths", survey.two_truths, self._two_truths),
            ("no_truth", survey.no_truth, self._case),
            ("truth_in_part", survey.truth_in_part, self._case_without_truth),
            ("unread_cases", np.flatnonzero(~survey.is_read), self._case),
            ("empty_cells", np.flatnonzero(survey.n_read == 0), self._cell),
        ):
            yield code, places.size, [describe(place) for place in places[:MOST_NAMED]]
        lacking = np.flatnonzero(survey.n_missing)[:MOST_NAMED]
        yield "missing_readings", int(survey.n_missing.sum()), list(map(self._missing, lacking))

    def _duplicate(self, reading: int) -> str:
        cell, case = (each[reading] for each in self.survey.readings)
        places = self._places(self.survey.rows_of(reading)[:2])
        return f"{self._name(case)} by {self._cell(cell)} ({places})"

    def _two_truths(self, case: int) -> str:
        rows = self._rows_of(case)
        rows = rows[self.survey.truth[rows] >= 0]
        firsts = np.unique(self.survey.truth[rows], return_index=True)[1]
        return f"{self._name(case)} ({self._places(np.sort(rows[firsts[:2]]))})"

    def _case(self, case: int) -> str:
        return f"{self._name(case)} ({self._places(self._rows_of(case)[:1])})"

    def _case_without_truth(self, case: int) -> str:
        rows = self._rows_of(case)
        return f"{self._name(case)} ({self._places(rows[self.survey.truth[rows] < 0][:1])})"

    def _missing(self, cell: int) -> str:
        """A case that may not be named is placed: at its blank cell, or else where it is read."""
        case = self.survey.missing(cell)[0]
        text = f"{self._cell(cell)} lacks {self._name(case)}"
        if not self.stack.cases.identify:
            return text
        rows = self._rows_of(case)
        blank = rows[self.survey.roles.cells[rows] == cell]
        return f"{text} ({self._places(blank[:1] if blank.size else rows[:1])})"

    def _cell(self, cell: int) -> str:
        return cell_title(*self.survey.names_of(cell), self.survey.roles.modality.size)

    def _name(self, case: int) -> str:
        row = self.rows[self._rows_of(case)[0]]
        return self.stack.cases.name(self.stack.case_of_rows[row])

    def _rows_of(self, case: int) -> Rows:
        return np.flatnonzero(self.survey.roles.case.codes == case)

    def _places(self, rows: Rows) -> str:
        first, *others = (self.stack.place(int(row)) for row in self.rows[rows])
        table = f"{first.rpartition(', ')[0]}, "
        return " and ".join([first, *(place.removeprefix(table) for place in others)])
