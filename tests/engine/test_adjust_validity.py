"""The coverage of `adjust`'s intervals and the size of its tests, by simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import stats_engine

pytestmark = pytest.mark.slow

N_STUDIES, REPLICATES = 300, 400


def simulate(m, n, auc, markers=("x", "y"), n_studies=N_STUDIES, **options):
    """Cases have more of a covariate that raises two equally good markers, but not their AUC."""
    random, sick = np.random.default_rng(9), np.arange(m + n) < m
    spec = {"method": "adjust", "reference": "sick", "markers": list(markers)}
    spec["options"] = {"replicates": REPLICATES, "max_points": 10, "at_specificity": 0.9} | options
    spec["columns"] = {"covariates": ["z"]}
    for seed in range(n_studies):
        z = random.normal(0.5 * sick)
        z = 1.0 * (z > 0.2) if options.get("control_model") == "stratified" else z
        x, y = random.normal(z + np.sqrt(2) * special.ndtri(auc) * sick, size=(2, m + n))
        frame = pd.DataFrame({"sick": sick, "x": x, "y": y, "z": z})
        yield stats_engine.run(frame, spec | {"seed": seed}).result


def coverage(estimates, truth):
    return np.mean([each.ci[0] <= truth <= each.ci[1] for each in estimates if each.ci])


@pytest.mark.parametrize("control_model", ["linear", "stratified"])
@pytest.mark.parametrize(("m", "n", "auc"), [(20, 20, 0.7), (20, 100, 0.95), (100, 100, 0.8)])
def test_intervals_cover_and_the_paired_test_keeps_its_size(m, n, auc, control_model):
    results = list(simulate(m, n, auc, control_model=control_model))
    entries = [entry for result in results for entry in result.markers]
    sensitivity = special.ndtr(np.sqrt(2) * special.ndtri(auc) + special.ndtri(0.1))
    of_auc = coverage((entry.auc for entry in entries), auc)
    of_point = coverage((entry.sensitivity_at[0].sensitivity for entry in entries), sensitivity)
    size = 1 - coverage((result.pairs[0].difference for result in results), 0)
    print(control_model, m, n, auc, f"AUC {of_auc:.1%} sensitivity {of_point:.1%} size {size:.1%}")
    assert min(of_auc, of_point) >= 0.90
    assert size <= 0.065 + 2 * np.sqrt(0.05 * 0.95 / N_STUDIES)


def test_roc_regression_finds_no_effect_where_there_is_none():
    results = simulate(50, 50, 0.75, ["x"], n_studies=200, roc_glm=True, replicates=99)
    size = np.mean([r.markers[0].roc_glm.coefficients[0].test.p_value < 0.05 for r in results])
    print(f"ROC-GLM size {size:.1%}")
    assert size <= 0.065 + 2 * np.sqrt(0.05 * 0.95 / 200)
