"""`combine` by simulation: noise comes out useless, and intervals and tests keep their word."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import stats_engine

pytestmark = pytest.mark.slow

N_STUDIES = 300
NAMES = ["a", "b", "c"]


def studies(n_cases, n_controls, shifts, **keys):
    """Of three independent normal markers, each higher in cases by its shift."""
    random, sick = np.random.default_rng(9), np.arange(n_cases + n_controls) < n_cases
    options = {"repeats": 2, "max_points": 10} | keys.pop("options", {})
    spec = {"method": "combine", "reference": "sick", "markers": NAMES, "options": options} | keys
    for seed in range(N_STUDIES):
        values = random.normal(size=(sick.size, 3)) + np.outer(sick, shifts)
        frame = pd.DataFrame(values, columns=NAMES).assign(sick=sick)
        yield stats_engine.run(frame, spec | {"seed": seed}).result


@pytest.mark.parametrize(
    ("n_cases", "n_controls", "shift"),
    [(30, 30, 0), (100, 100, 0), (50, 50, 0.2), (30, 30, 0.5), (20, 200, 0.7), (50, 50, 1.2)],
)
def test_the_cross_validated_auc_is_that_of_the_fitted_score_in_new_patients(
    n_cases, n_controls, shift
):
    errors, covered = [], []
    for result in studies(n_cases, n_controls, [shift] * 3):
        weights = np.array([entry.weight.estimate for entry in result.markers])
        true = special.ndtr(shift * weights.sum() / np.sqrt(2 * weights @ weights))
        errors.append(result.auc.estimate - true)
        covered.append(result.auc.ci[0] <= true <= result.auc.ci[1])
    print(n_cases, n_controls, shift, f"bias {np.mean(errors):+.3f}, {np.mean(covered):.1%}")
    assert abs(np.mean(errors)) < 0.02
    assert np.mean(covered) >= 0.90


@pytest.mark.parametrize("n", [30, 150])
def test_useless_markers_seldom_seem_to_add_value(n):
    keys = {"markers": ["b", "c"], "columns": {"baseline": "a"}, "options": {"validation": "none"}}
    size = np.mean([r.incremental.test.p_value < 0.05 for r in studies(n, n, [1, 0, 0], **keys)])
    print(n, f"size {size:.1%}")
    assert size <= 0.065
