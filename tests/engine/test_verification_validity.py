"""The bias of `verification`, and the coverage of its default intervals, by simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import stats_engine

pytestmark = pytest.mark.slow

N_STUDIES, REPLICATES, PREVALENCE = 400, 500, 0.3


def simulate(n, auc, by_threshold=False):
    """Each measure's mean error, its coverage, and the naive sensitivity's mean error.

    About half are verified, mostly those with high values. The cutoff is midway. With
    `by_threshold`, 90% above it are verified and 20% below.
    """
    random, shift = np.random.default_rng(8), np.sqrt(2) * special.ndtri(auc)
    right = special.ndtr(shift / 2)
    true = {"auc": auc, "sensitivity": right, "specificity": right}
    options = {"cutoff": shift / 2, "replicates": REPLICATES, "max_points": 10}
    spec = {"method": "verification", "reference": "sick", "markers": ["x"], "options": options}
    entries = []
    for seed in range(N_STUDIES):
        sick = random.random(n) < PREVALENCE
        x = random.normal(shift * sick)
        smooth = special.expit(0.8 * (x - shift * PREVALENCE))
        chance = np.where(x > shift / 2, 0.9, 0.2) if by_threshold else smooth
        verified = random.random(n) < chance
        frame = pd.DataFrame({"x": x, "sick": np.where(verified, sick, np.nan)})
        entries += stats_engine.run(frame, spec | {"seed": seed}).result.markers
    bias, coverage = {}, {}
    for name, value in true.items():
        found = [getattr(entry, name) for entry in entries]
        bias[name] = np.mean([each.estimate for each in found]) - value
        coverage[name] = np.mean([each.ci[0] <= value <= each.ci[1] for each in found if each.ci])
    naive = np.mean([entry.naive_sensitivity.estimate for entry in entries]) - right
    print(n, auc, *(f"{k} {bias[k]:+.3f} {coverage[k]:.1%};" for k in true), f"naive {naive:+.3f}")
    return bias, coverage, naive


@pytest.mark.parametrize("n", [100, 300, 1000])
@pytest.mark.parametrize("auc", [0.7, 0.9])
def test_the_correction_removes_the_bias_and_its_intervals_cover(n, auc):
    bias, coverage, naive = simulate(n, auc)
    assert max(map(abs, bias.values())) < 0.02 < 0.05 < naive
    assert min(coverage.values()) >= 0.90


def test_the_intervals_cover_when_a_threshold_decides_who_is_verified():
    assert min(simulate(600, 0.85, by_threshold=True)[1].values()) >= 0.90
