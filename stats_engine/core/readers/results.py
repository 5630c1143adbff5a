"""The shapes that the results of reader studies share."""

from typing import Generic, TypeVar

from stats_engine.core.readers.options import Fixed
from stats_engine.data.readings_roles import Design
from stats_engine.results import Entry, Estimate, Output, Pair, Tally, Test


class Reader(Output):
    name: str
    measure: Estimate


AnyReader = TypeVar("AnyReader", bound=Reader)


class Modality(Output, Generic[AnyReader]):
    name: str
    measure: Estimate
    """The mean over readers."""
    df: float | None
    """Of its interval; null for the normal distribution."""
    readers: list[AnyReader]


class ReaderDifference(Output):
    name: str
    difference: Estimate
    test: Test | None
    """Null with fixed cases."""


class ReaderPair(Pair):
    """Two modalities, or an algorithm and the panel."""

    difference: Estimate
    """First minus second."""
    margin_met: bool | None
    """Null without a margin, or where the data cannot tell."""
    readers: list[ReaderDifference]


class Components(Output):
    """Obuchowski and Rockette's. Null where a term needs a second reader or modality."""

    reader: float | None
    modality_reader: float | None
    error: float
    cov1: float | None
    """Same reader, other modality."""
    cov2: float | None
    """Other reader, same modality."""
    cov3: float | None
    """Other reader, other modality."""


class DbmComponents(Output):
    """Dorfman, Berbaum and Metz's, of the pseudovalues. Null as in `Components`."""

    reader: float | None
    case: float | None
    modality_reader: float | None
    modality_case: float | None
    reader_case: float | None
    error: float | None


AnyModality = TypeVar("AnyModality", bound=Output)


class Findings(Output, Generic[AnyModality, AnyReader]):
    """All that follows from a table of figures and their covariance."""

    markers: list[Entry]
    """One: the rating. Its counts are of distinct cases, and `n_excluded` is of rows."""
    n_readers: int
    design: Design
    fixed: Fixed
    """As analysed: a single reader is fixed."""
    modalities: list[AnyModality]
    pairs: list[ReaderPair]
    global_test: Test | None
    """That all modalities are alike; null for one modality, or with a margin."""
    components: Components | None
    """Null with fixed cases."""
    dbm_components: DbmComponents | None
    """Only for a factorial design with the jackknife."""
    standalone: AnyReader | None


PlainFindings = Findings[Modality[Reader], Reader]


def readings_tally(entry: Entry, n_readers: int, n_readings: int, n_elsewhere: int) -> Tally:
    """Of a table with a row for each reading, of which some may be in modalities not chosen."""
    left_out = {"No usable reference, rating, reader, case or modality": entry.n_excluded}
    if n_elsewhere:
        left_out["Another modality"] = n_elsewhere
    makeup = (
        f"{entry.n_cases:,} cases and {entry.n_controls:,} controls, "
        f"read by {n_readers:,} reader{'s' * (n_readers > 1)}"
    )
    return Tally(entry.name, n_readings, left_out, makeup)
