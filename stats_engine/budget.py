"""A server's limits on one analysis, and what would fit within them."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from stats_engine.errors import InputError
from stats_engine.options import FEWEST_REPLICATES
from stats_engine.workload import Extent, Workload, size_up

FEWEST_ROWS = 100


@dataclass(frozen=True)
class Budget:
    seconds: float = math.inf
    """On one core."""
    bytes: float = math.inf
    threads: int | None = None
    """That the analysis will run on, as for a `Driver`. Each needs memory of its own."""

    def allows(self, workload: Workload) -> bool:
        return workload.seconds <= self.seconds and workload.bytes <= self.bytes


def refusal(extent: Extent, budget: Budget, fewest_markers: int) -> InputError:
    workload = size_up(extent)
    if workload.bytes > budget.bytes:
        need = f"could need {workload.bytes / 1e9:,.2f} GB of memory"
        limit = f"{budget.bytes / 1e9:g} GB"
    else:
        need = f"would take about {workload.seconds / 3600:,.3g} hours on one core"
        limit = f"{budget.seconds / 3600:g} hours"
    ways = ", or with ".join(_ways_to_fit(extent, budget, fewest_markers))
    advice = f"It would fit with {ways}." if ways else "Ask for less in several ways at once."
    return InputError(f"This analysis {need}, and the server's limit is {limit}. {advice}")


def _ways_to_fit(extent: Extent, budget: Budget, fewest_markers: int) -> Iterator[str]:
    def most(fewest: int, given: int, changed: Callable[[Extent, int], Extent]) -> int | None:
        counts = range(fewest, given)
        n_fitting = bisect_left(
            counts, True, key=lambda n: not budget.allows(size_up(changed(extent, n)))
        )
        return counts[n_fitting - 1] if n_fitting else None

    if n := most(FEWEST_REPLICATES, getattr(extent.options, "replicates", 0), _with_replicates):
        yield f'{n:,} "replicates"'
    n_markers = sum(not size.grouped for size in extent.sizes)
    if n := most(fewest_markers, n_markers, _with_markers):
        yield f"{n:,} of the markers"
    if n := most(FEWEST_ROWS, extent.n_rows, _with_rows):
        yield f"a table of {n:,} rows"


def _with_replicates(extent: Extent, n: int) -> Extent:
    return replace(extent, options=extent.options.model_copy(update={"replicates": n}))


def _with_markers(extent: Extent, n: int) -> Extent:
    """The largest, so that any `n` of them fit."""
    sizes = [size._replace(n_samples=n) for size in sorted(extent.sizes)[-n:]]
    return replace(extent, sizes=sizes, n_columns=extent.n_columns - len(extent.sizes) + n)


def _with_rows(extent: Extent, n: int) -> Extent:
    sizes = []
    for size in extent.sizes:
        rows = size.rows * n // extent.n_rows
        sizes.append(size._replace(rows=rows, distinct=min(size.distinct, rows)))
    return replace(extent, sizes=sizes, n_rows=n)
