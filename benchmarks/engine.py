"""`stats_engine.run` beside its peers: `python -m benchmarks.engine [WORD ...]`.

Prints a Markdown table, and exits with 1 if an answer disagrees or a target is missed.
"""

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import stats_engine
from benchmarks.peers import Peer, in_r, scikit_learn_auc, scipy_bootstrap
from benchmarks.timing import duration, least_time, study

EXACT, MONTE_CARLO = 1e-8, 0.15


@dataclass(frozen=True)
class Work:
    title: str
    method: str
    options: dict[str, Any]
    answer: Callable[[Any], float]
    """Picks from our result the number that the peers report."""
    tolerance: float


def auc(result: Any) -> float:
    return float(result["markers"][0]["auc"]["estimate"])


def interval_width(result: Any) -> float:
    low, high = result["markers"][0]["auc"]["ci"]
    return float(high - low)


def statistic(result: Any) -> float:
    return float(result["pairs"][0]["test"]["statistic"])


def z_score(result: Any) -> float:
    difference = result["pairs"][0]["difference"]
    return float(difference["estimate"] / difference["se"])


AUC = Work("AUC with its interval", "roc", {}, auc, EXACT)
DELONG = Work("DeLong's test", "compare", {}, statistic, EXACT)
BOOTSTRAP = Work("Bootstrap of one AUC", "roc", {"ci": "bootstrap"}, interval_width, MONTE_CARLO)
PAIRED = Work("Paired bootstrap", "compare", {"test": "bootstrap"}, statistic, MONTE_CARLO)
PERMUTATION = Work("Paired permutation", "compare", {"test": "permutation"}, z_score, MONTE_CARLO)
VENKATRAMAN = Work("Venkatraman's test", "compare", {"test": "venkatraman"}, statistic, EXACT)

FBROC, PROC = in_r("fbroc", "bootstrap"), in_r("pROC", "bootstrap")
FBROC_PAIRED, PROC_PAIRED = (
    in_r("fbroc", "paired_bootstrap"),
    in_r("pROC", "paired_bootstrap", 2000),
)

# The work, its rows, and each peer with the ratio that we aim for.
RACES: list[tuple[Work, int, dict[Peer, int]]] = [
    (BOOTSTRAP, 10_000, {FBROC: 10, PROC: 200, scipy_bootstrap: 10}),
    (PAIRED, 10_000, {FBROC_PAIRED: 8, PROC_PAIRED: 300}),
    (BOOTSTRAP, 200, {FBROC: 2, PROC: 2}),
    (PAIRED, 200, {FBROC_PAIRED: 2, PROC_PAIRED: 2}),
    (PERMUTATION, 10_000, {PROC_PAIRED: 2000}),
    (VENKATRAMAN, 200, {in_r("pROC", "venkatraman"): 300}),
    (VENKATRAMAN, 10_000, {in_r("pROC", "venkatraman", 20): 5000}),
    (AUC, 1_000_000, {scikit_learn_auc: 4, in_r("pROC", "auc"): 2}),
    (DELONG, 1_000_000, {in_r("pROC", "delong"): 8}),
    (DELONG, 200, {in_r("pROC", "delong"): 2}),
]


def race(work: Work, n_rows: int, targets: dict[Peer, int]) -> Iterator[bool]:
    """Print a row for each peer that is installed, and yield whether it holds."""
    frame = study(n_rows)
    markers = ["a"] if work.method == "roc" else ["a", "b"]
    given = {"method": work.method, "reference": "sick", "markers": markers, "seed": 1}
    spec = given | {"options": work.options}
    replicates = stats_engine.complete_spec(spec, frame.columns.tolist()).options["replicates"]
    seconds, answer = least_time(
        lambda: work.answer(stats_engine.run(frame, spec).to_dict()["result"])
    )
    start = f"| {work.title} | {n_rows:,} | {duration(seconds)}"
    for peer, target in targets.items():
        theirs = peer(frame, replicates)
        if theirs is None:
            print(f"| {work.title} | {n_rows:,} | {duration(seconds)} | not installed | | | |")
            continue
        ratio = theirs.seconds / seconds
        agrees = math.isclose(answer, theirs.answer, rel_tol=work.tolerance)
        verdict = "" if ratio >= target else ", missed"
        if not agrees:
            verdict += f", but {answer:g} is not {theirs.answer:g}"
        times = f"{ratio:.1f}" if ratio < 20 else f"{ratio:,.0f}"
        rest = f"{theirs.program} | {duration(theirs.seconds)} | {times}× | {target:,}×{verdict}"
        print(f"{start} | {rest} |", flush=True)
        yield agrees and ratio >= target


def main(wanted: list[str]) -> int:
    stats_engine.warm_up()
    print("| Work | Rows | rocservice | Peer | Its time | Ratio | Target |")
    print("| --- | ---: | ---: | --- | ---: | ---: | ---: |")
    chosen = [each for each in RACES if all(word in each[0].title.lower() for word in wanted)]
    held = [holds for each in chosen for holds in race(*each)]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
