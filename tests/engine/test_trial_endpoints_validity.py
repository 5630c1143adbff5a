"""Coverage and size of the defaults of `treatment_effect` and `responder`, by simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import stats_engine
from stats_engine.core.ranking import rank
from stats_engine.core.significance import wald_test
from stats_engine.core.superiority import Superiority

pytestmark = pytest.mark.slow


def effects(m, n, auc, spread):
    random, shift = np.random.default_rng(1), special.ndtri(auc) * np.hypot(1, spread)
    for _ in range(3000):
        yield Superiority.of(rank(random.normal(shift, spread, m), random.normal(size=n)))


@pytest.mark.parametrize(("m", "n"), [(15, 15), (20, 60), (100, 100)])
@pytest.mark.parametrize("spread", [1, 2.5])
def test_the_effects_interval_covers_and_its_test_keeps_its_size(m, n, spread):
    limits = [each.estimate(0.95).ci for each in effects(m, n, 0.75, spread)]
    assert np.mean([bool(ci) and ci[0] <= 0.75 <= ci[1] for ci in limits]) >= 0.93
    null = effects(m, n, 0.5, spread)
    tests = [wald_test((each.auc - 0.5) / each.se, "two_sided", each.df) for each in null]
    assert np.mean([test.p_value < 0.05 for test in tests]) <= 0.065


def test_the_adjusted_cutoffs_interval_covers_where_half_improve():
    random, covered = np.random.default_rng(1), []
    spec = {"method": "responder", "reference": "improved", "markers": ["change"]}
    for seed in range(600):
        change = random.normal(1, 1, 100)
        frame = pd.DataFrame({"change": change, "improved": change + random.normal(size=100) > 1})
        found = stats_engine.run(frame, spec | {"seed": seed, "options": {"replicates": 500}})
        low, high = found.to_dict()["result"]["markers"][0]["by_criterion"]["adjusted"]["ci"]
        covered.append(low <= 1 <= high)
    assert np.mean(covered) >= 0.93
