"""The warnings of a screen: one of each kind, however many markers it concerns."""

from collections import Counter
from collections.abc import Sequence

from stats_engine.core.auc import SMALL_CLASS
from stats_engine.core.driver import Run
from stats_engine.data.cautions import FEW_CLUSTERS, MANY_EXCLUDED
from stats_engine.data.screens import Screen
from stats_engine.errors import quoted
from stats_engine.methods.empirical.roc.schema import ScreenEntry
from stats_engine.presentation import words
from stats_engine.results import Caution

MOST_NAMED = 4
UNTESTED = {
    "constant": ("constant_marker", "One value for everybody leaves no interval or test"),
    "no_variance": ("degenerate_interval", "No cluster moves the AUC, so it has no test"),
    "too_sparse": (
        "sparse_markers",
        "Fewer than 2 cases or 2 controls (or clusters of them) have a value, so there is no AUC",
    ),
    "unreadable": (
        "unreadable_markers",
        "The column holds text, infinite values or cells that its import doubted, so there is no "
        "AUC (analyse one alone to see the cause)",
    ),
}
FEW = f"With fewer than {SMALL_CLASS} cases or controls, intervals are rough and q has little power"
SEPARATED = "Cases and controls do not overlap, which a small sample can do by chance"
LOST = f"Over {MANY_EXCLUDED:.0%} of the rows were left out, which can bias the result"
FALLING = "The AUC is below 0.5, and is reported as it is, with no change of direction"
IN_FEW_CLUSTERS = f"With cases or controls in under {FEW_CLUSTERS} clusters, p can be too small"
# Among thousands of markers, chance alone would set these off.
NOT_SOUGHT = {"two_sided_marker", "two_valued_marker"}


def warn_of_screen(
    entries: Sequence[ScreenEntry], screen: Screen, raised: Sequence[Caution], run: Run
) -> None:
    """`raised` are those of markers that were resampled one by one."""
    tested = [entry for entry in entries if not entry.untested]
    kinds = {kind: [e for e in entries if e.untested == why] for why, kind in UNTESTED.items()} | {
        ("small_sample", FEW): [e for e in tested if min(e.n_cases, e.n_controls) < SMALL_CLASS],
        ("perfect_separation", SEPARATED): [e for e in tested if e.auc.estimate in (0, 1)],
        ("many_excluded", LOST): [
            e for e in tested if e.n_excluded > MANY_EXCLUDED * screen.n_rows
        ],
        ("below_chance", FALLING): [e for e in tested if e.is_below_chance],
        ("few_clusters", IN_FEW_CLUSTERS): [
            entry
            for i, entry in enumerate(entries)
            if (some := screen.clusters(i)) and entry.rank and min(some.n_by_class) < FEW_CLUSTERS
        ],
    }
    for (code, cause), concerned in kinds.items():
        if concerned:
            names = words.series([quoted(entry.name) for entry in concerned], most=MOST_NAMED)
            run.warn(
                code, f"For {len(concerned):,} of {len(entries):,} markers ({names}): {cause}."
            )
    said = NOT_SOUGHT | {caution.code for caution in run.cautions}
    firsts = {caution.code: caution.message for caution in reversed(raised)}
    for code, count in Counter(caution.code for caution in raised).items():
        if code not in said:
            more = f" The screen gave {count:,} such warnings." if count > 1 else ""
            run.warn(code, firsts[code] + more)
