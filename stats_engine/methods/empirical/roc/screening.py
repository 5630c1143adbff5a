"""`roc` over the thousands of markers that a pattern can stand for."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from stats_engine.core.auc import chance_test, estimate_auc, mann_whitney_test
from stats_engine.core.clusters import clustered
from stats_engine.core.curves import Curve, area
from stats_engine.core.driver import Driver, Run
from stats_engine.core.kernels import Floats
from stats_engine.core.ranking import Ranking, rank, tally
from stats_engine.core.significance import benjamini_hochberg
from stats_engine.data.samples import Sample
from stats_engine.data.screens import Screen
from stats_engine.methods.empirical.roc.schema import (
    BEST_FEW,
    RocEntry,
    RocOptions,
    RocResult,
    ScreenEntry,
    ScreenSummary,
)
from stats_engine.methods.empirical.roc.screen_cautions import (
    warn_of_fragile_discoveries,
    warn_of_screen,
)
from stats_engine.results import NO_ESTIMATE, NO_TEST

AT_ONCE = 256  # markers, between two reports of progress
DRAWINGS = ("curve", "band", "precision_recall")

Fields = dict[str, Any]
Analyse = Callable[[Sample, RocOptions, Run], RocEntry]


def screen_markers(screen: Screen, options: RocOptions, run: Run, analyse: Analyse) -> RocResult:
    """`analyse` is what `roc` does with a marker alone. Its warnings are summed up afterwards."""
    aside, everything = Run(run.seed, run.driver), range(len(screen.names))
    found: list[Fields] = []
    if options.resampling:
        for i in run.track(everything):
            found.append(_left_out(screen, i) or vars(analyse(screen.sample(i), options, aside)))
    else:
        for some in run.track([everything[i : i + AT_ONCE] for i in everything[::AT_ONCE]]):
            found += _without_resampling(screen, some, options)
    ranked = _ranked(found, screen.names)
    for i in ranked[:BEST_FEW]:
        if "curve" not in found[i]:
            found[i] = vars(analyse(screen.sample(i), options, Run(run.seed, Driver(1))))
    entries = list(_entries(found, ranked))
    summary = _summary(entries, screen, options)
    warn_of_fragile_discoveries(summary, run)
    warn_of_screen(entries, screen, aside.cautions, run)
    return RocResult(
        reference=screen.truth.classes, markers=entries, groups=None, n_ungrouped=0, screen=summary
    )


def _without_resampling(screen: Screen, some: range, options: RocOptions) -> Iterator[Fields]:
    """Only the ranking is quicker than for a marker alone: the statistics are the same code."""
    for i, ranking in zip(some, _rankings(screen, some), strict=True):
        if ranking is None:
            yield _left_out(screen, i)
            continue
        auc, ci_method = estimate_auc(ranking, options.ci, options.level)
        yield _counts(screen, i, ranking.n_cases, ranking.n_controls) | {
            "auc": auc,
            "ci_method": ci_method,
            "test": chance_test(ranking, options.alternative),
        }


def _rankings(screen: Screen, some: Sequence[int]) -> Iterator[Ranking | None]:
    """All are sorted in one call, which puts missing values last. None for one that is unfit."""
    if screen.truth.clusters:
        yield from _clustered_rankings(screen, some)
        return
    sides = [np.sort(side[list(some)]) for side in (screen.cases, screen.controls)]
    counts = [np.count_nonzero(~np.isnan(side), axis=1).tolist() for side in sides]
    for cases, controls, m, n in zip(*sides, *counts, strict=True):
        yield _of_sorted(cases[:m], controls[:n]) if min(m, n) >= 2 else None


def _of_sorted(cases: Floats, controls: Floats) -> Ranking:
    m, n = cases.size, controls.size
    scores, tp, fp = np.empty(m + n), np.empty(m + n + 1, np.int32), np.empty(m + n + 1, np.int32)
    n_blocks = tally(cases, controls, scores, tp, fp)
    curve = Curve(tp[: n_blocks + 1], fp[: n_blocks + 1])
    return Ranking(scores[:n_blocks], curve, m, n, area(curve), (np.arange(m), np.arange(n)))


def _clustered_rankings(screen: Screen, some: Sequence[int]) -> Iterator[Ranking | None]:
    for i in some:
        if screen.unfit(i):
            yield None
        else:
            sample = screen.sample(i)
            yield from clustered([rank(sample.cases, sample.controls)], sample.clusters)


def _summary(entries: Sequence[ScreenEntry], screen: Screen, options: RocOptions) -> ScreenSummary:
    """Far in its tails, Brunner and Munzel's p is too small unless both classes are large.

    Mann and Whitney's errs the other way, so the discoveries are put to that test as well.
    """
    rate = round(1 - options.level, 12)
    q_values = {i: entry.q_value for i, entry in enumerate(entries) if entry.q_value is not None}
    selected = [i for i, q_value in q_values.items() if q_value <= rate]
    stricter = np.ones(len(q_values))
    stricter[: len(selected)] = [
        mann_whitney_test(ranking, options.alternative).p_value
        for ranking in _rankings(screen, selected)
        if ranking
    ]
    return ScreenSummary(
        n_markers=len(entries),
        n_tested=len(q_values),
        n_discoveries=len(selected),
        n_robust=int(np.count_nonzero(benjamini_hochberg(stricter) <= rate)),
        false_discovery_rate=rate,
        n_cases=screen.cases.shape[1],
        n_controls=screen.controls.shape[1],
    )


def _left_out(screen: Screen, i: int) -> Fields:
    """Empty for a marker that can be analysed."""
    if not (reason := screen.unfit(i)):
        return {}
    nothing = {"auc": NO_ESTIMATE, "ci_method": None, "test": NO_TEST, "untested": reason}
    return _counts(screen, i, *screen.counts(i)) | nothing


def _counts(screen: Screen, i: int, m: int, n: int) -> Fields:
    clusters = screen.clusters(i)
    return {
        "name": screen.names[i],
        "n_cases": m,
        "n_controls": n,
        "n_excluded": screen.n_rows - m - n,
        "n_clusters": clusters and clusters.occupied.size,
    }


def _ranked(found: Sequence[Fields], names: Sequence[str]) -> list[int]:
    """By p. Where that ties, as when it rounds to 0, by distance from chance and then by name."""
    keys = [
        (p, -abs(each["auc"].estimate - 0.5), names[i], i)
        for i, each in enumerate(found)
        if (p := each["test"].p_value) is not None
    ]
    return [key[-1] for key in sorted(keys)]


def _entries(found: Sequence[Fields], ranked: Sequence[int]) -> Iterator[ScreenEntry]:
    q_values = benjamini_hochberg(np.array([found[i]["test"].p_value for i in ranked], np.float64))
    standings = dict(zip(ranked, enumerate(q_values.tolist(), start=1), strict=True))
    for i, fields in enumerate(found):
        place, q_value = standings.get(i, (None, None))
        added: Fields = {"rank": place, "q_value": q_value}
        if place is None and "untested" not in fields:
            added["untested"] = "constant" if fields["auc"].se is None else "no_variance"
        if place is None or place > BEST_FEW:
            added |= dict.fromkeys(DRAWINGS)
        yield ScreenEntry(**fields | added)
