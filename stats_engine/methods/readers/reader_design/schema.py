"""The options and the result of `reader_design`."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Field, StrictBool, StrictInt

from stats_engine.data.readings_roles import Design
from stats_engine.effort import Effort, Size
from stats_engine.options import Options
from stats_engine.results import Classes, Output, Tally

Item = TypeVar("Item")
Remark = Literal["no_readings", "constant", "reversed", "separates", "other_scale"]


class ReaderDesignOptions(Options):
    max_listed: Annotated[StrictInt, Field(ge=0, le=1000)] = 10
    """The most faults of each kind to name. All are counted."""
    whole_ids: StrictBool = False
    """Whether to show all of a case id with five digits or more, which may be a hospital's."""

    def effort(self, size: Size) -> Effort:
        return Effort(once=250 * size.rows)


class Listed(Output, Generic[Item]):
    count: int
    first: list[Item]
    """Up to `max_listed`, in the order of their labels."""


class Reading(Output):
    reader: str
    modality: str
    case: str


class Duplicate(Reading):
    n_rows: int
    ratings_differ: bool


class ReaderInModality(Output):
    reader: str
    modality: str
    block: int | None
    """From 1. Different blocks share no case."""
    n_read: int
    n_cases: int | None
    """Of those read, the cases with the condition."""
    n_controls: int | None
    n_missing: int
    """The cases of its block that it lacks."""
    n_distinct: int
    lowest: float | None
    """Of its ratings. Grades are numbered from 0."""
    highest: float | None
    auc: float | None
    remarks: list[Remark]
    coverage: list[int]
    """The cases read in each stretch."""


class Clustering(Output):
    n_clusters: int
    n_with_several_cases: int
    most_cases: int
    cases_in_several: Listed[str]
    cases_in_none: Listed[str]


class ReaderDesignResult(Output):
    reference: Classes | None
    marker: str
    design: Design
    split_plot: bool
    n_blocks: int
    n_readers: int
    n_modalities: int
    n_read: int
    """The cases with at least one rating."""
    n_cases: int | None
    n_controls: int | None
    n_rated_rows: int
    n_unrated_rows: int
    """Rows whose rating is blank or cannot be read."""
    n_unlabelled_rows: int
    """Rows with a rating, but no reader, case or modality."""
    cells: list[ReaderInModality]
    stretches: list[int]
    """The sizes of the runs into which the cases are cut, in order of block and label."""
    missing_readings: Listed[Reading]
    duplicate_readings: Listed[Duplicate]
    unreadable_ratings: Listed[Reading]
    unread_cases: Listed[str]
    two_truths: Listed[str] | None
    no_truth: Listed[str] | None
    truth_in_part: Listed[str] | None
    clustering: Clustering | None

    def tallies(self) -> list[Tally]:
        left_out = {
            "No usable rating": self.n_unrated_rows,
            "No reader, case or modality": self.n_unlabelled_rows,
        }
        makeup = f"Cases read: {self.n_read:,}; readers: {self.n_readers:,}"
        return [Tally(self.marker, self.n_rated_rows, left_out, makeup)]
