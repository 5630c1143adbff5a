"""What a design check found amiss, in words: for its warnings, its headline and its tables."""

from collections.abc import Iterator
from typing import NamedTuple

from stats_engine.data.readings import cell_title
from stats_engine.errors import quoted
from stats_engine.methods.readers.reader_design.schema import (
    Listed,
    ReaderDesignResult,
    Reading,
    Remark,
)
from stats_engine.presentation.readers import counted

# By code: what is counted, what is wrong with it, and what follows.
WORDS = {
    "duplicate_readings": (
        "reading",
        "entered more than once",
        "Keep one of each: an analysis of readers refuses them.",
    ),
    "two_truths": (
        "case",
        "with two truths",
        "Correct the reference: an analysis of readers refuses them.",
    ),
    "unreadable_ratings": (
        "rating",
        "neither a number nor a listed grade",
        "Correct them or make them blank: an analysis refuses them.",
    ),
    "cases_in_several": (
        "case",
        "in more than one cluster",
        "If cases are numbered afresh for each patient, give each a label of its own.",
    ),
    "cases_in_none": ("case", "in no cluster", "An analysis leaves them out."),
    "no_truth": ("case", "with no usable truth", "An analysis leaves them out."),
    "truth_in_part": (
        "case",
        "with no truth beside some ratings",
        "An analysis leaves out those ratings.",
    ),
    "missing_readings": (
        "reading",
        "missing",
        "If readers skipped the hard cases, results are biased.",
    ),
    "unread_cases": ("case", "with no rating at all", "They play no part."),
    "unlabelled_rows": ("rating", "with no reader, case or modality", "They play no part."),
    "no_readings": (
        "set",
        "of ratings absent",
        "An analysis of readers needs every reader in every modality.",
    ),
    "reversed": (
        "set",
        "of ratings worse than chance",
        "The scale may have been reversed. If that holds for all readers, check the marker's "
        '"direction" and the reference\'s "positive".',
    ),
    "other_scale": (
        "set",
        "of ratings on another scale than most",
        "That changes no reader's AUC, but one cutoff or one pooled curve does not fit all.",
    ),
    "constant": ("set", "of ratings with only one value", "Such ratings say nothing."),
    "separates": (
        "set",
        "of ratings without a single error",
        "Check that the reader could not see the truth.",
    ),
}
REMARKS: dict[Remark, str] = {
    "no_readings": "no ratings",
    "reversed": "scale reversed?",
    "other_scale": "another scale?",
    "constant": "one value",
    "separates": "no error",
}


class Fault(NamedTuple):
    code: str
    n: int
    named: list[str]

    @property
    def finding(self) -> str:
        noun, what, _ = WORDS[self.code]
        return f"{counted(self.n, noun)} {what}"

    @property
    def advice(self) -> str:
        return WORDS[self.code][2]


def faults_of(result: ReaderDesignResult) -> list[Fault]:
    """The gravest first."""
    order = list(WORDS)
    return sorted((f for f in _all(result) if f.n), key=lambda fault: order.index(fault.code))


def _all(result: ReaderDesignResult) -> Iterator[Fault]:
    def name(item: Reading | str) -> str:
        if isinstance(item, str):
            return f"case {quoted(item)}"
        return f"{name(item.case)} by {cell_title(item.reader, item.modality, result.n_modalities)}"

    for code, found in [*result, *(result.clustering or ())]:
        if isinstance(found, Listed):
            yield Fault(code, found.count, list(map(name, found.first)))
    yield Fault("unlabelled_rows", result.n_unlabelled_rows, [])
    for remark in REMARKS:
        cells = [cell for cell in result.cells if remark in cell.remarks]
        titles = [cell_title(cell.reader, cell.modality, result.n_modalities) for cell in cells]
        yield Fault(remark, len(cells), titles)
