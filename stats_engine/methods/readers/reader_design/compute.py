"""The counts and lists of `reader_design`."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from stats_engine.core.driver import Run
from stats_engine.data.design import Survey
from stats_engine.data.readings_roles import Codes
from stats_engine.data.truth import CASE, CONTROL
from stats_engine.methods.readers import READINGS
from stats_engine.methods.readers.reader_design.asking import ASKING
from stats_engine.methods.readers.reader_design.cells import describe_cells, stretches_of
from stats_engine.methods.readers.reader_design.data import DesignData
from stats_engine.methods.readers.reader_design.describe import describe
from stats_engine.methods.readers.reader_design.example import returned_table
from stats_engine.methods.readers.reader_design.faults import faults_of
from stats_engine.methods.readers.reader_design.schema import (
    Clustering,
    Duplicate,
    Listed,
    ReaderDesignOptions,
    ReaderDesignResult,
    Reading,
)
from stats_engine.registry import method

EXAMPLES: list[dict[str, Any]] = [
    READINGS,
    {
        "markers": ["rating"],
        "columns": {"reader": "reader", "case": "case", "modality": "modality"}
        | {"cluster": "patient"},
        "options": {"max_listed": 3},
    },
]


@method(
    version=1, describe=describe, asking=ASKING, examples=EXAMPLES, example_table=returned_table
)
def reader_design(data: DesignData, options: ReaderDesignOptions, run: Run) -> ReaderDesignResult:
    """Who read what in a reader study, and is anything amiss?

    It describes the faults for which an analysis of the readers would be refused or misled.
    """
    survey, most = data.survey, options.max_listed
    stretches, n_unrated = stretches_of(survey), np.count_nonzero(np.isnan(data.scores))
    result = ReaderDesignResult(
        reference=data.classes,
        marker=data.marker.name,
        design=survey.kind,
        split_plot=survey.is_split_plot,
        n_blocks=survey.n_blocks,
        n_readers=survey.roles.reader.size,
        n_modalities=survey.roles.modality.size,
        n_read=np.count_nonzero(survey.is_read),
        n_rated_rows=survey.rows.size,
        n_unrated_rows=n_unrated,
        n_unlabelled_rows=data.scores.size - n_unrated - survey.rows.size,
        cells=describe_cells(data, stretches, run),
        stretches=np.bincount(stretches[survey.is_read]).tolist(),
        missing_readings=Listed[Reading](
            count=survey.n_missing.sum(), first=list(islice(_missing(data), most))
        ),
        duplicate_readings=_duplicates(data, most),
        unreadable_ratings=_unreadable(data, most),
        unread_cases=_cases(data, np.flatnonzero(~survey.is_read), most),
        clustering=_clustering(data, most),
        **_truths(data, most),
    )
    _warn(result, most, run)
    return result


def _warn(result: ReaderDesignResult, most: int, run: Run) -> None:
    for fault in faults_of(result):
        lead = ": " if fault.n == 1 else ", the first being "
        where = lead + fault.named[0] if fault.named[:most] else ""
        run.warn(fault.code, f"Found {fault.finding}{where}. {fault.advice}")
    if result.reference and not (result.n_cases and result.n_controls):
        run.warn(
            "one_class",
            f"{result.n_cases:,} cases have the condition and {result.n_controls:,} do not. An "
            "AUC needs some of each.",
        )


def _cases(data: DesignData, cases: Codes, most: int) -> Listed[str]:
    return Listed[str](count=cases.size, first=list(map(data.case_name, cases[:most])))


def _reading(data: DesignData, cell: int, case: int) -> Reading:
    reader, modality = data.survey.names_of(cell)
    return Reading(reader=reader, modality=modality, case=data.case_name(case))


def _missing(data: DesignData) -> Iterator[Reading]:
    survey = data.survey
    for cell in np.flatnonzero(survey.n_missing).tolist():
        yield from (_reading(data, cell, case) for case in survey.missing(cell).tolist())


def _duplicates(data: DesignData, most: int) -> Listed[Duplicate]:
    survey, first = data.survey, []
    for place in survey.duplicates[:most]:
        scores = data.scores[survey.rows_of(place)]
        reading = _reading(data, *(each[place] for each in survey.readings))
        differ = bool(scores.min() < scores.max())
        first.append(Duplicate(**dict(reading), n_rows=scores.size, ratings_differ=differ))
    return Listed[Duplicate](count=survey.duplicates.size, first=first)


def _unreadable(data: DesignData, most: int) -> Listed[Reading]:
    strays = Survey.of(data.survey.roles, data.is_unreadable, data.survey.truth)
    places = islice(zip(*strays.readings, strict=True), most)
    first = [_reading(data, cell, case) for cell, case in places]
    return Listed[Reading](count=np.count_nonzero(data.is_unreadable), first=first)


def _truths(data: DesignData, most: int) -> dict[str, Any]:
    survey = data.survey
    truth = survey.truth_of_cases[survey.is_read]
    found = {
        "n_cases": np.count_nonzero(truth == CASE),
        "n_controls": np.count_nonzero(truth == CONTROL),
        "two_truths": _cases(data, survey.two_truths, most),
        "no_truth": _cases(data, survey.no_truth, most),
        "truth_in_part": _cases(data, survey.truth_in_part, most),
    }
    return found if data.classes else dict.fromkeys(found)


def _clustering(data: DesignData, most: int) -> Clustering | None:
    survey = data.survey
    if (cluster := survey.roles.cluster) is None:
        return None
    cases, clusters = survey.roles.case.codes[survey.rows], cluster.codes[survey.rows]
    pairs = np.unique((clusters * survey.roles.case.size + cases)[clusters >= 0])
    sizes = np.bincount(pairs // survey.roles.case.size)
    in_none = np.flatnonzero(survey.is_read & (survey.of_cases(cluster.codes) < 0))
    return Clustering(
        n_clusters=np.count_nonzero(sizes),
        n_with_several_cases=np.count_nonzero(sizes > 1),
        most_cases=sizes.max(initial=0),
        cases_in_several=_cases(data, survey.varying(cluster.codes), most),
        cases_in_none=_cases(data, in_none, most),
    )
