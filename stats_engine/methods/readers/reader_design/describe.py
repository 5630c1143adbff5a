"""`reader_design` in words and tables."""

from collections.abc import Sequence

from stats_engine.data.design import in_words
from stats_engine.labels import label_text
from stats_engine.methods.readers.reader_design.faults import REMARKS, Fault, faults_of
from stats_engine.methods.readers.reader_design.plots import coverage_chart
from stats_engine.methods.readers.reader_design.schema import (
    ReaderDesignOptions,
    ReaderDesignResult,
    ReaderInModality,
)
from stats_engine.presentation import words
from stats_engine.presentation.model import Presentation, Table
from stats_engine.presentation.readers import counted
from stats_engine.spec import Marker, Spec


def describe(result: ReaderDesignResult, options: ReaderDesignOptions, spec: Spec) -> Presentation:
    faults, design = faults_of(result), _design(result)
    found = words.series([fault.finding for fault in faults], most=len(faults))
    verdict = f"The check found {found}." if faults else "The check found nothing amiss."
    tables = [_cells_table(result, spec.markers[0]), _faults_table(faults, options.max_listed)]
    return Presentation(
        headline=words.paragraph(design, verdict),
        tables=[table for table in tables if table.rows],
        charts=[coverage_chart(result)],
        methods=words.paragraph(design, _checks(result), verdict),
    )


def _design(result: ReaderDesignResult) -> str:
    sizes = f"{counted(result.n_readers, 'reader')} read {counted(result.n_read, 'case')}"
    if result.reference:
        sizes += f" ({result.n_cases:,} with the condition and {result.n_controls:,} without)"
    if result.n_modalities > 1:
        sizes += f" in {result.n_modalities:,} modalities"
    clusters = result.clustering
    return words.paragraph(
        f"{sizes}.",
        f"The design is {in_words(result.design, is_split_plot=result.split_plot)}.",
        f"The cases come from {counted(clusters.n_clusters, 'patient')}, "
        f"{clusters.n_with_several_cases:,} of them with several (up to {clusters.most_cases:,})."
        if clusters and clusters.n_with_several_cases
        else None,
    )


def _checks(result: ReaderDesignResult) -> str:
    return words.paragraph(
        f"The ratings ({result.marker}) were checked for missing and duplicate readings, and each "
        "reader's range of ratings was compared with the median range in that modality.",
        "Each case's truth was compared across its rows. A scale was suspected of being reversed "
        "where the reader's empirical AUC lay below 0.5 (one-sided 5% test, DeLong's variance)."
        if result.reference
        else "No reference was given, so truths and the direction of scales were not checked.",
    )


def _cells_table(result: ReaderDesignResult, marker: Marker) -> Table:
    cells = result.cells
    columns = {"Reader": [cell.reader for cell in cells]}
    if result.n_modalities > 1:
        columns["Modality"] = [cell.modality for cell in cells]
    if result.n_blocks > 1:
        columns["Block"] = [str(cell.block or words.MISSING) for cell in cells]
    columns["Read"] = [f"{cell.n_read:,}" for cell in cells]
    if result.reference:
        columns["With the condition"] = [f"{cell.n_cases:,}" for cell in cells]
    columns["Missing"] = [f"{cell.n_missing:,}" for cell in cells]
    columns["Ratings"] = [_range(cell, marker) for cell in cells]
    if result.reference:
        columns["AUC"] = [words.number(cell.auc) for cell in cells]
    if any(cell.remarks for cell in cells):
        columns["Remarks"] = [", ".join(map(REMARKS.__getitem__, c.remarks)) for c in cells]
    note = "Different blocks share no case. A reading is missing only within its block."
    return Table.of_columns("Who read what", columns, note if result.n_blocks > 1 else "")


def _range(cell: ReaderInModality, marker: Marker) -> str:
    ends = [end for end in dict.fromkeys((cell.lowest, cell.highest)) if end is not None]
    levels = marker.levels
    texts = [label_text(levels[int(end)]) if levels else words.cutoff(end) for end in ends]
    return " to ".join(texts) or words.MISSING


def _faults_table(faults: Sequence[Fault], most: int) -> Table:
    rows = []
    for fault in faults:
        named = fault.named[:most]
        further = [f"and {fault.n - len(named):,} more"] if 0 < len(named) < fault.n else []
        for place, name in enumerate([*named, *further] or [words.MISSING]):
            rows.append(["" if place else fault.finding, name])
    return Table(title="What is amiss", columns=["Finding", "Where"], rows=rows)
