"""Whether analyses may join a queue: each spec against its data, and all against the limits."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

from django.conf import settings

import stats_engine
from analyses import storage
from analyses.models import Analysis, Dataset, User
from analyses.services import sizes
from analyses.services.errors import Busy, Conflict, Missing
from analyses.services.turns import LONG_READS, SHORT_READS
from stats_engine import Budget, InputError, Spec, Workload

FEW_CELLS = 500_000  # every thread of a web process may hold this many at once
MOST_CELLS_LOADED = 50_000_000
MOST_CELLS_CHECKED = 1_000_000_000  # about half a minute


class Candidate(NamedTuple):
    spec: Spec
    dataset: Dataset | None
    at: str = ""
    """Its place in the request, if that has several."""

    @property
    def n_rows(self) -> int:
        return (self.dataset and self.dataset.rows) or 0

    @property
    def columns_read(self) -> list[str]:
        return stats_engine.columns_read(self.spec, self.dataset.columns if self.dataset else [])


@contextmanager
def refusing_at(place: str) -> Iterator[None]:
    """Make a refusal say which part of the request it is about."""
    try:
        yield
    except (InputError, Missing, Conflict, storage.Erased) as error:
        if place:
            error.args = (f"{place}: {error}",)
        raise


def require_room(user: User, n_new: int) -> None:
    most = settings.MAX_UNFINISHED_ANALYSES
    if n_new > most:
        raise InputError(f"A user may have at most {most:,} unfinished analyses. Send fewer.")
    n_unfinished = Analysis.objects.filter(created_by=user, finished_at=None).count()
    if n_unfinished + n_new > most:
        raise Busy(
            f"You have {n_unfinished:,} unfinished analyses, and the limit is {most:,}. "
            "Wait until some have ended, or cancel them."
        )


def check_all(candidates: Sequence[Candidate]) -> list[Workload]:
    """Whatever is plainly too large is refused before any column is loaded."""
    budget = Budget(
        seconds=settings.MAX_ANALYSIS_HOURS * 3600,
        bytes=settings.MAX_ANALYSIS_GB * 1e9,
        threads=settings.ANALYSIS_THREADS,
    )
    by_dataset: dict[Dataset | None, list[Candidate]] = defaultdict(list)
    for each in candidates:
        by_dataset[each.dataset].append(each)
        if each.n_rows * len(each.columns_read) > FEW_CELLS:
            with refusing_at(each.at):
                stats_engine.check_memory(each.n_rows, each.spec, budget, each.columns_read)
    if len(candidates) > 1:
        _refuse_too_much_at_once(candidates)
    workloads: dict[str, Workload] = {}
    for dataset, sharing in by_dataset.items():
        names = {name for each in sharing for name in each.columns_read}
        with turn_to_read(len(names) * sharing[0].n_rows):
            workloads |= _check_on(dataset, names, sharing, budget)
    return [workloads[each.at] for each in candidates]


def _check_on(
    dataset: Dataset | None, names: set[str], candidates: list[Candidate], budget: Budget
) -> dict[str, Workload]:
    frame = storage.load_columns(dataset, names) if dataset else None
    workloads = {}
    for each in candidates:
        with refusing_at(each.at):
            workloads[each.at] = stats_engine.check(frame, each.spec, budget)
    return workloads


def _refuse_too_much_at_once(candidates: Sequence[Candidate]) -> None:
    loaded: set[tuple[Dataset | None, str]] = set()
    n_loaded = n_checked = 0
    for n_fitting, each in enumerate(candidates):
        columns = {(each.dataset, name) for name in each.columns_read}
        n_loaded += each.n_rows * len(columns - loaded)
        n_checked += each.n_rows * len(columns)
        loaded |= columns
        if n_fitting and (n_loaded > MOST_CELLS_LOADED or n_checked > MOST_CELLS_CHECKED):
            raise InputError(
                "These specs read too much data to be checked in one call. "
                f"The first {n_fitting:,} would fit."
            )


def turn_to_read(n_cells: int) -> AbstractContextManager[None]:
    if n_cells <= FEW_CELLS:
        return nullcontext()
    return (SHORT_READS if n_cells <= sizes.MOST_CELLS else LONG_READS).take()
