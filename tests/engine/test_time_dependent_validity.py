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


def with_competing(random, n, effect, follow_up):
    """A rival event, at half the baseline rate, that has nothing to do with the markers."""
    frame, rival = study(random, n, effect, follow_up), random.exponential(2, n)
    first = rival < frame["time"]
    return frame.assign(
        time=frame["time"].mask(first, rival), event=np.where(first, 2, frame.event)
    )


def competing_figures(frame):
    reference = REFERENCE | {"positive": 1, "negative": 0}
    spec = {"method": "time_dependent", "reference": reference, "markers": ["a"]}
    options = {"times": TIME, "max_points": 10}
    [entry] = stats_engine.run(frame, spec | {"options": options}).result.markers
    return entry.times[0].auc, entry.harrell_c


@pytest.mark.parametrize("n", [40, 100, 400])
@pytest.mark.parametrize("effect", [0, 1, 3])
def test_intervals_cover_with_competing_events(n, effect):
    random = np.random.default_rng(10)
    auc, _ = competing_figures(with_competing(random, 200_000, effect, 1000))  # hardly censored
    _, harrell = competing_figures(with_competing(random, 200_000, effect, 1))  # censoring moves it
    studies = [competing_figures(with_competing(random, n, effect, 1)) for _ in range(N_STUDIES)]
    coverage = [
        np.mean([each.ci[0] <= true.estimate <= each.ci[1] for each in found if each.ci])
        for true, found in zip((auc, harrell), zip(*studies, strict=True), strict=True)
    ]
    print(n, effect, np.round([auc.estimate, harrell.estimate], 3), np.round(coverage, 3))
    assert min(coverage) >= 0.90
