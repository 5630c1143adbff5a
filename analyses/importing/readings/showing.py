"""The design that an import found, as the pages and the command line show it."""

from collections.abc import Mapping
from typing import Any

from stats_engine.data.design import in_words
from stats_engine.presentation.model import Table
from stats_engine.presentation.readers import counted

MOST_READERS = 50


def design_table(report: Mapping[str, Any]) -> Table | None:
    """None unless the import stacked readings."""
    if not (found := report.get("readings")):
        return None
    readers, modalities = found["readers"], found["modalities"]
    rows = [
        [reader, *(f"{n:,}" for n in counts)]
        for reader, counts in zip(readers[:MOST_READERS], found["cases_read"], strict=False)
    ]
    sizes = f"{counted(len(readers), 'reader')} read {counted(found['cases'], 'case')}"
    sizes += f" in {len(modalities):,} modalities" if modalities[1:] else ""
    design = in_words(found["design"], is_split_plot=found["split_plot"])
    notes = [f"{sizes}. The design is {design}."]
    if respelled := found["cases_respelled"]:
        notes.append(f"Case ids that were matched across different spellings: {respelled:,}.")
    if readers[MOST_READERS:]:
        notes.append(f"The first {MOST_READERS} readers are shown.")
    return Table(
        title="Cases read" + " in the added rows" * ("appended" in report),
        columns=["Reader", *(modalities if modalities[1:] else ["Cases"])],
        rows=rows,
        note=" ".join(notes),
    )
