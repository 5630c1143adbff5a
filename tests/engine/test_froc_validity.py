"""Do the intervals and the test of `froc` hold, and has a planned reader study its power?"""

import numpy as np
import pytest
from scipy import stats

import stats_engine
from tests.engine.froc_twins import simulate_marks

pytestmark = pytest.mark.slow

N_STUDIES = 400
SLACK = 2 * np.sqrt(0.05 * 0.95 / N_STUDIES)
ROLES = {role: role for role in ("reader", "modality", "case", "lesion")}


def froc(frame, replicates):
    options = {"at_fp_rate": [0.125, 0.5], "replicates": replicates, "max_points": 10}
    spec = {"method": "froc", "markers": ["rating"], "columns": ROLES, "options": options}
    return stats_engine.run(frame, spec | {"seed": 1}).result


def estimates(result):
    [modality] = result.modalities
    return [modality.measure, *(point.sensitivity for point in modality.sensitivity_at)]


NEAR_THE_CEILING = pytest.param(
    50, 50, 2.5, marks=pytest.mark.xfail(reason="About 90% at a figure of 0.93", strict=True)
)


@pytest.mark.parametrize(("m", "n", "skill"), [(25, 25, 1.2), (100, 100, 1.2), NEAR_THE_CEILING])
def test_a_detectors_intervals_cover(m, n, skill):
    random = np.random.default_rng(5)
    truths = estimates(froc(simulate_marks(random, 100_000, 100_000, [[skill]], digits=6), 99))
    covered = []
    for _ in range(N_STUDIES):
        found = estimates(froc(simulate_marks(random, m, n, [[skill]], digits=6), 1000))
        covered.append(
            [a.ci[0] <= b.estimate <= a.ci[1] for a, b in zip(found, truths, strict=True)]
        )
    print([round(truth.estimate, 3) for truth in truths], np.mean(covered, axis=0))
    assert np.mean(covered, axis=0).min() >= 0.93 - SLACK


def test_equal_modalities_are_seldom_found_to_differ():
    random, rejected = np.random.default_rng(6), []
    for _ in range(N_STUDIES):
        skills = random.normal(1.2, 0.2, 4) + random.normal(0, 0.15, (2, 4))
        rejected.append(froc(simulate_marks(random, 40, 40, skills), 99).global_test.p_value < 0.05)
    print(np.mean(rejected))
    assert np.mean(rejected) <= 0.065


@pytest.mark.parametrize(("r", "effect"), [(5, 0.06), (10, 0.04)])
def test_a_study_of_the_planned_size_has_about_the_planned_power(r, effect):
    """Readers' differences are drawn from the model itself, with their covariance known."""
    given = {"modality_reader": 2e-4, "error": 8e-4, "cov1": 3.5e-4, "cov2": 3.4e-4, "cov3": 2.4e-4}
    options = {"components": given | {"n_total": 114}, "effect": effect, "n_readers": r}
    [design] = stats_engine.run(None, {"method": "mrmc_power", "options": options}).result.designs
    random, scale = np.random.default_rng(7), 114 / design.n_total
    shared = 2 * scale * (given["cov2"] - given["cov3"])
    own = 2 * (given["modality_reader"] + scale * (given["error"] - given["cov1"])) - shared
    gaps = random.normal(effect, shared**0.5, (50_000, 1)) + random.normal(0, own**0.5, (50_000, r))
    between = gaps.var(axis=1, ddof=1) / r
    df = (r - 1) * (1 + shared / between) ** 2
    power = np.mean(abs(gaps.mean(axis=1)) > stats.t.isf(0.025, df) * np.sqrt(between + shared))
    print(design.n_total, power)
    assert power == pytest.approx(design.power, abs=0.03)
