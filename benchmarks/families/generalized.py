"""`groc`, `compare_groc` and `compare_curves` beside nsROC.

nsROC fits only the bare unrestricted curve, so that is what our whole analyses are timed against.
"""

from functools import partial
from typing import Any

from benchmarks.peers import RTasks
from benchmarks.race import EXACT, ONE, TWO, Race, Work, spec
from benchmarks.timing import study

NEARLY_NESTED = 0.005  # at this size, nesting the rules costs a little area
ON_A_GRID = 0.02  # nsROC reads its curves at 1,000 points, where we integrate exactly

in_r = RTasks(__file__)
balanced = partial(study, prevalence=0.5)


def mean_apparent_gauc(result: Any) -> float:
    areas = [entry["apparent_gauc"]["estimate"] for entry in result["markers"]]
    return float(sum(areas) / len(areas))


def distance(result: Any) -> float:
    return float(result["global_test"]["statistic"])


GROC = Work("`groc` in full", spec("groc", ONE, {}), mean_apparent_gauc, NEARLY_NESTED, balanced)
UNRESTRICTED = Work(
    "`groc` in full, unrestricted",
    spec("groc", ONE, {"restricted": False, "ties": "strict"}),
    mean_apparent_gauc,
    EXACT,
    balanced,
)
COMPARE_GROC = Work(
    "`compare_groc`",
    spec("compare_groc", [{"column": column, "direction": "both"} for column in TWO], {}),
    mean_apparent_gauc,
    NEARLY_NESTED,
    balanced,
)
CURVES = Work("`compare_curves`", spec("compare_curves", TWO, {}), distance, ON_A_GRID, balanced)

RACES: list[Race] = [
    (GROC, 4000, {in_r("nsROC", "one_curve"): 5}),
    (UNRESTRICTED, 4000, {in_r("nsROC", "one_curve"): 5}),
    (COMPARE_GROC, 4000, {in_r("nsROC", "two_curves"): 5}),
    (CURVES, 4000, {in_r("nsROC", "equal_curves"): 5}),
]
