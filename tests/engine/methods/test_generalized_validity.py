"""Bias, coverage and size of the generalized methods. `make simulate` prints the rates."""

from itertools import product

import numpy as np
import pytest
from scipy import stats

from stats_engine import Driver
from stats_engine.core.driver import Run
from stats_engine.core.ranking import rank
from stats_engine.core.two_sided import warn_if_two_sided
from stats_engine.data.samples import Sample
from stats_engine.spec import Marker
from tests.engine.analysing import analyse, table
from tests.engine.generalized_twins import both

pytestmark = pytest.mark.slow

N_STUDIES = 1000
QUICK = {"replicates": 99, "max_points": 10}
RATINGS = [-1.5, -0.5, 0.5, 1.5]


def true_gauc(mean, sd, edges=None):
    """The AUC of the likelihood ratio, for N(mean, sd²) against N(0, 1) cut at `edges`."""
    edges = [-np.inf, *(edges or np.linspace(-12, 12, 24001)), np.inf]
    cases, controls = (np.diff(stats.norm.cdf(edges, *each)) for each in ((mean, sd), (0, 1)))
    order = np.argsort(np.arctan2(cases, controls))
    return np.sum(cases[order] * (controls[order].cumsum() - controls[order] / 2))


def fits(random, shape, m, n, *, edges=None, n_studies=N_STUDIES, **options):
    for _ in range(n_studies):
        marker = random.normal(*shape, m), random.normal(0, 1, n)
        frame = table(x=[np.digitize(side, edges) for side in marker] if edges else marker)
        yield analyse("groc", ["x"], frame, **QUICK | options)["markers"][0]


def coverage(entries, field, truth):
    """Among the studies that get an interval."""
    low, high = np.array([entry[field]["ci"] for entry in entries if entry[field]["ci"]]).T
    return float(np.mean((low <= truth) & (truth <= high)))


def bias(entries, field, truth):
    return np.mean([entry[field]["estimate"] for entry in entries]) - truth


@pytest.mark.parametrize(
    ("shape", "n"), list(product([(0, 1), (0, 2), (1.5, 3), (1, 1)], [25, 100]))
)
def test_the_apparent_area_is_optimistic_and_the_cross_validated_one_is_not(shape, n):
    entries, truth = list(fits(np.random.default_rng(1), shape, n, n, ci="wald")), true_gauc(*shape)
    apparent, honest = (
        (bias(entries, field, truth), coverage(entries, field, truth))
        for field in ("apparent_gauc", "gauc")
    )
    found = np.mean([entry["test"]["p_value"] <= 0.05 for entry in entries])
    print(
        f"{shape}, {n}: {truth:.3f}; bias and coverage {np.round([apparent, honest], 3).tolist()}"
    )
    print(f"the test rejects {found:.1%}")
    assert apparent[0] > 0
    assert -0.045 < honest[0] < 0.01
    assert honest[1] >= 0.93
    if shape == (0, 1):
        assert abs(honest[0]) < 0.01
        assert found <= 0.065


def test_the_interval_covers_with_small_and_unequal_classes_and_ratings():
    random, rates = np.random.default_rng(2), {}
    shapes = [(0, 1), (0, 2), (1, 1), (2.9, 1), (0, 10)]
    for sizes, shape, edges in product([(10, 10), (10, 100), (41, 72)], shapes, [None, RATINGS]):
        entries = list(fits(random, shape, *sizes, edges=edges, n_studies=500))
        rates[sizes, shape, bool(edges)] = coverage(entries, "gauc", true_gauc(*shape, edges))
    short = {setting: rate for setting, rate in rates.items() if rate < 0.93}
    print(f"lowest {min(rates.values()):.1%}, mean {np.mean([*rates.values()]):.1%}, short {short}")
    assert min(rates.values()) >= 0.90
    assert len(short) <= len(rates) / 20


@pytest.mark.parametrize("n", [25, 100])
@pytest.mark.parametrize("shape", [(0.5, 2), (0, 4), (2, 1), (3, 1)])
def test_the_normal_models_interval_covers_for_a_marker_that_works(shape, n):
    entries = list(fits(np.random.default_rng(3), shape, n, n, model="normal", replicates=499))
    rate = coverage(entries, "gauc", true_gauc(*shape))
    print(f"normal model, {shape}, {n}: {rate:.1%}")
    assert rate >= 0.9


def correlated_markers(random, first, second, m, n=None):
    noise = random.multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], m + (n or m))
    (a, b), controls = noise[:m].T, noise[m:].T
    return table(
        a=(first[0] + first[1] * a, controls[0]), b=(second[0] + second[1] * b, controls[1])
    )


@pytest.mark.parametrize(
    ("first", "second", "direction"),
    [((0, 2), (0, 2), "both"), ((0, 2), (0.761, 1), "both"), ((0, 1), (0, 1), "higher")],
)
def test_the_robust_comparison_keeps_its_size(first, second, direction):
    random, markers = np.random.default_rng(4), [both("a"), {"column": "b", "direction": direction}]
    studies = [correlated_markers(random, first, second, 100) for _ in range(N_STUDIES)]
    sizes = {
        test: np.mean([result["pairs"][0]["test"]["p_value"] < 0.05 for result in results])
        for test in ("wald", "robust")
        for results in [(analyse("compare_groc", markers, f, test=test, **QUICK) for f in studies)]
    }
    print(f"{first} against {second} read as {direction}: {sizes}")
    assert sizes["robust"] <= 0.065


def rejections(studies, markers, **options):
    options |= {"replicates": 199, "max_points": 10}
    results = (analyse("compare_curves", markers, frame, **options) for frame in studies)
    return float(np.mean([result["global_test"]["p_value"] <= 0.05 for result in results]))


@pytest.mark.parametrize("test", ["l2", "l1", "sup"])
def test_whole_curves_keep_their_size_and_find_crossing(test):
    random, rates = np.random.default_rng(5), {}
    for n in (25, 100):
        alike = (correlated_markers(random, (1, 1), (1, 1), n) for _ in range(N_STUDIES))
        rates[f"paired {n}"] = rejections(alike, ["a", "b"], test=test)
    sites = np.repeat(["small", "large", "small", "large"], [30, 60, 30, 120])
    grouped = (
        table(a=(random.normal(1, 1, 90), random.normal(0, 1, 150))).assign(site=sites)
        for _ in range(N_STUDIES)
    )
    rates["groups"] = rejections(grouped, ["a"], group="site", test=test)
    crossing = (correlated_markers(random, (1, 1), (1.904, 2.5), 100) for _ in range(N_STUDIES))
    power = rejections(crossing, ["a", "b"], test=test)
    print(f"{test}: {rates}, power {power:.1%}")
    assert max(rates.values()) <= 0.065
    assert power >= 0.8


@pytest.mark.xfail(reason="above 6.5% with 10 cases", strict=True, raises=AssertionError)
@pytest.mark.parametrize("method", ["compare_groc", "compare_curves"])
def test_default_comparisons_keep_their_size(method):
    random, sizes = np.random.default_rng(7), []
    two_sided = method == "compare_groc"
    shapes = [(0, 2), (0, 10), (1, 1)] if two_sided else [(0.4, 1), (1.9, 2.5), (2.3, 1)]
    markers = [both(name) if two_sided else name for name in "ab"]
    for counts, shape, rated in product([(10, 10), (10, 100), (41, 72)], shapes, [False, True]):
        found = unwarned = 0
        for _ in range(N_STUDIES):
            frame = correlated_markers(random, shape, shape, *counts)
            if rated:
                frame[["a", "b"]] = np.digitize(frame[["a", "b"]], RATINGS)
            result = analyse(method, markers, frame, replicates=199, max_points=10)
            test = result["pairs"][0]["test"] if two_sided else result["global_test"]
            rejects = test["p_value"] is not None and test["p_value"] <= 0.05
            found += rejects
            unwarned += rejects and "small_sample" not in result["warnings"]
        sizes.append((found / N_STUDIES, unwarned / N_STUDIES))
    highest, highest_unwarned = np.max(sizes, axis=0)
    print(f"{method}: up to {highest:.1%}, and {highest_unwarned:.1%} without a warning")
    assert highest <= 0.065


def pointing_rate(random, shape, m, n):
    run = Run(1, Driver())
    for _ in range(2 * N_STUDIES):
        cases, controls = random.normal(*shape, m), random.normal(0, 1, n)
        sample = Sample(Marker(column="x"), cases, controls, m + n)
        warn_if_two_sided(sample, rank(cases, controls), run)
    return len(run.cautions) / (2 * N_STUDIES)


def test_markers_are_called_two_sided_where_a_second_cutoff_gains():
    random, sizes = np.random.default_rng(6), [(25, 25), (20, 200), (100, 100), (1000, 1000)]
    one_sided = [(0, 1), (0.3, 1), (1, 1), (1, 0.5), (1.5, 1.5), (3, 2)]
    two_sided = [(0, 2), (0, 3), (1.5, 3)]
    rates = {
        shape: [pointing_rate(random, shape, *size) for size in sizes]
        for shape in one_sided + two_sided
    }
    print(*(f"{shape}: {each}" for shape, each in rates.items()), sep="\n")
    assert max(max(rates[shape]) for shape in one_sided) <= 0.02
    assert min(rates[shape][2] for shape in two_sided) >= 0.7
