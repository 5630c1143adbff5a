"""The coverage of the default intervals of `time_dependent`, and its tests' size, by simulation."""

import numpy as np
import pandas as pd
import pytest

import stats_engine

pytestmark = pytest.mark.slow

N_STUDIES, TIME = 500, 0.5
REFERENCE = {"kind": "survival", "column": "event", "time": "time"}


def study(random, n, effect, follow_up):
    """Two equally good markers. Censoring is exponential, with the mean `follow_up`."""
    risk, *noise = random.standard_normal((3, n))
    event, end = random.exponential(size=(2, n)) * [np.exp(-effect * risk), np.full(n, follow_up)]
    markers = {name: risk + 0.4 * each for name, each in zip("ab", noise, strict=True)}
    return pd.DataFrame({"time": np.minimum(event, end), "event": event < end, **markers})


def analysed(frame):
    options = {"times": TIME, "max_points": 10}
    spec = {"method": "time_dependent", "reference": REFERENCE, "markers": ["a", "b"]}
    return stats_engine.run(frame, spec | {"options": options}).result


def figures(result):
    return result.markers[0].times[0].auc, result.markers[0].uno_c


@pytest.mark.parametrize("n", [40, 100, 400])
@pytest.mark.parametrize("effect", [0, 1, 3])
def test_intervals_cover_and_tests_keep_their_size(n, effect):
    random = np.random.default_rng(9)
    true = [each.estimate for each in figures(analysed(study(random, 200_000, effect, 1e9)))]
    results = [analysed(study(random, n, effect, 1)) for _ in range(N_STUDIES)]
    coverage = [
        np.mean([each.ci[0] <= value <= each.ci[1] for each in found if each.ci])
        for value, found in zip(true, zip(*map(figures, results), strict=True), strict=True)
    ]
    tests = [(result.pairs[0].times[0].test, result.pairs[0].test) for result in results]
    size = np.mean([[(test.p_value or 1) < 0.05 for test in each] for each in tests], axis=0)
    print(n, effect, np.round(true, 3), np.round(coverage, 3), size)
    assert min(coverage) >= 0.90
    assert max(size) <= 0.085  # 6.5%, and two standard errors of the simulation
