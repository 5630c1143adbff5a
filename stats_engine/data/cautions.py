"""What the data alone give reason to warn of."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from stats_engine.errors import quoted
from stats_engine.results import Caution
from stats_engine.spec import Marker

MANY_EXCLUDED = 0.2
FEW_CLUSTERS = 20


def many_excluded(n_excluded: int, n_rows: int, why: str) -> Caution:
    message = (
        f"{n_excluded:,} of {n_rows:,} rows were left out {why}. "
        "If they differ from the rest, the result is biased."
    )
    return Caution(code="many_excluded", message=message)


def incomplete_pairs(n_lacking: Mapping[str, int]) -> Caution:
    losses = ", ".join(f"{quoted(name)} lacks {n:,}" for name, n in n_lacking.items())
    message = (
        "Subjects who lack any marker were left out for all, so that the comparison "
        f"describes the same people ({losses})."
    )
    return Caution(code="incomplete_pairs", message=message)


def count_lacking(markers: Sequence[Marker], gaps: NDArray[np.bool_]) -> dict[str, int]:
    """How many each marker lacks, of the subjects who have another. `gaps` has a row a marker."""
    counts = np.count_nonzero(gaps & ~gaps.all(axis=0), axis=1).tolist()
    return {marker.name: n for marker, n in zip(markers, counts, strict=True) if n}


def rows_lost(n_lacking: Mapping[str, int], n_used: int, n_rows: int, why: str) -> list[Caution]:
    """For markers that are all analysed on the same rows."""
    found = [incomplete_pairs(n_lacking)] if n_lacking else []
    if (n_excluded := n_rows - n_used) > MANY_EXCLUDED * n_rows:
        found.append(many_excluded(n_excluded, n_rows, why))
    return found


def few_clusters(title: str, with_case: int, with_control: int) -> Caution:
    message = (
        f"{title} has cases in {with_case:,} clusters and controls in {with_control:,}. With "
        f"fewer than {FEW_CLUSTERS} of either, intervals can be too narrow and p-values too small."
    )
    return Caution(code="few_clusters", message=message)


def beyond_limits(title: str, n_beyond: int) -> Caution:
    message = (
        f"{title} has {n_beyond:,} result{'s' * (n_beyond != 1)} beyond a detection limit. The "
        "model needs values that were not measured, so it was given one stand-in for each limit. "
        "What it fits may be biased; what comes from counts or ranks is not."
    )
    return Caution(code="beyond_limits", message=message)
