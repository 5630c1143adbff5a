"""Coverage and size for `validate`, by simulation from risks that are right."""

from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy import special

import stats_engine
from stats_engine.core.ranking import rank
from stats_engine.methods.models.validate.calibrating import calibration

pytestmark = pytest.mark.slow

N_STUDIES, THRESHOLD = 600, 0.2
SPEC = {"method": "validate", "reference": "sick", "markers": ["risk"]}


@pytest.mark.parametrize(("n", "centre"), [(60, -0.5), (200, -2.3), (400, -1)])
def test_intervals_cover(n, centre):
    random = np.random.default_rng(n)
    everybody = special.expit(centre + special.ndtri((np.arange(100_000) + 0.5) / 100_000))
    brier, prevalence = np.mean(everybody * (1 - everybody)), everybody.mean()
    truths = {
        "intercept": 0,
        "slope": 1,
        "observed_expected": 1,
        "brier": brier,
        "scaled_brier": 1 - brier / (prevalence * (1 - prevalence)),
        "model": np.maximum(everybody - THRESHOLD, 0).mean() / (1 - THRESHOLD),
    }
    covered = []
    for _ in range(N_STUDIES):
        risks = random.choice(everybody, n)
        frame = pd.DataFrame({"sick": random.random(n) < risks, "risk": risks})
        answer = stats_engine.run(frame, SPEC | {"options": {"thresholds": THRESHOLD}})
        [entry] = answer.to_dict()["result"]["markers"]
        found = entry | entry["calibration"] | entry["net_benefit"][0]
        covered.append([found[k]["ci"][0] <= v <= found[k]["ci"][1] for k, v in truths.items()])
    coverage = np.mean(covered, axis=0)
    print(n, dict(zip(truths, coverage.round(3).tolist(), strict=True)))
    assert coverage.min() >= 0.9


@pytest.mark.parametrize(("n", "centre"), [(60, -0.5), (200, -2.3)])
def test_the_calibration_test_keeps_its_size(n, centre):
    """It takes thousands of studies to tell 5% from 6.5%."""
    random, rejected, run = np.random.default_rng(n), [], Mock()
    for _ in range(5000):
        risks = special.expit(random.normal(centre, 1, n))
        sick = random.random(n) < risks
        found = calibration(rank(risks[sick], risks[~sick]), "risk", 0.95, run)
        rejected.append(found.test.p_value < 0.05)
    print(n, np.mean(rejected))
    assert np.mean(rejected) <= 0.065
