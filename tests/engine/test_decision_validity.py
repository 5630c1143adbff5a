"""The optimism and coverage of `cutoff`, and the power of planned studies, by simulation."""

import numpy as np
import pytest
from scipy import stats

import stats_engine
from stats_engine.core.auc import chance_test
from stats_engine.core.ranking import rank
from tests.engine.analysing import analyse, table

pytestmark = pytest.mark.slow

N_STUDIES = 1000
SETTINGS = [(15, 15), (40, 60), (20, 200), (100, 100)]
KINDS = ("apparent", "corrected", "out_of_bag")
MEASURES = ("sensitivity", "specificity")


def simulate_cutoffs(m, n, auc):
    """Each kind's mean error in Youden's index, and the coverage of each interval."""
    random, shift = np.random.default_rng(5), np.sqrt(2) * stats.norm.ppf(auc)
    errors, covered = {kind: [] for kind in KINDS}, {}
    for _ in range(N_STUDIES):
        frame = table(x=(random.normal(shift, 1, m), random.normal(0, 1, n)))
        result = analyse("cutoff", ["x"], frame, max_points=10)
        [entry] = result["markers"]
        cutoff = entry["cutoff"]["estimate"]
        true = dict(zip(MEASURES, stats.norm.cdf([shift - cutoff, cutoff]), strict=True))
        for kind in KINDS:
            errors[kind].append(sum(entry[kind][each]["estimate"] - true[each] for each in true))
        checks = {f"{k} {each}": (entry[k][each], true[each]) for k in KINDS[:2] for each in true}
        for name, (estimate, value) in (checks | {"cutoff": (entry["cutoff"], shift / 2)}).items():
            covered.setdefault(name, []).append(estimate["ci"][0] <= value <= estimate["ci"][1])
        warned = "cutoff_at_edge" in result["warnings"]
        covered.setdefault("cutoff, or warned", []).append(covered["cutoff"][-1] or warned)
    bias, coverage = ({k: np.mean(v) for k, v in each.items()} for each in (errors, covered))
    print(m, n, auc, *(f"{name} {value:.1%};" for name, value in (bias | coverage).items()))
    return bias, coverage


@pytest.mark.parametrize(("m", "n"), SETTINGS)
@pytest.mark.parametrize("auc", [0.5, 0.8, 0.95])
def test_the_bootstrap_removes_optimism_and_its_intervals_cover(m, n, auc):
    bias, coverage = simulate_cutoffs(m, n, auc)
    assert 0 < bias["corrected"] < 0.6 * bias["apparent"]
    assert abs(bias["out_of_bag"]) < 0.02
    assert min(coverage[f"corrected {measure}"] for measure in MEASURES) >= 0.90
    assert coverage["cutoff, or warned"] >= 0.90


@pytest.mark.parametrize("auc", [0.65, 0.7, 0.75])
def test_a_study_of_the_planned_size_has_about_the_planned_power(auc):
    options = {"design": "one_auc", "auc": auc, "power": 0.8}
    plan = stats_engine.run(None, {"method": "power", "options": options}).result
    random, shift = np.random.default_rng(6), np.sqrt(2) * stats.norm.ppf(auc)
    studies = (
        rank(random.normal(shift, 1, plan.n_cases), random.normal(0, 1, plan.n_controls))
        for _ in range(10_000)
    )
    power = np.mean([chance_test(study, "two_sided").p_value < 0.05 for study in studies])
    print(f"AUC {auc}, {plan.n_cases} a class: planned {plan.power:.1%}, simulated {power:.1%}")
    assert power == pytest.approx(plan.power, abs=0.03)
