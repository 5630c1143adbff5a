"""Coverage of `meta`'s summaries, by simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import special

import stats_engine
from stats_engine.methods.trials.meta.data import CELLS

pytestmark = pytest.mark.slow

N_REVIEWS = 200
MEAN, BETWEEN = [1.5, 2], [[0.5, -0.25], [-0.25, 0.5]]
SPEC = {"method": "meta", "columns": {cell: cell for cell in CELLS}}


@pytest.mark.parametrize(("n_studies", "least_for_wald"), [(5, 0.8), (10, 0.88), (20, 0.9)])
def test_t_intervals_cover_where_walds_fall_short(n_studies, least_for_wald):
    random, by_t, by_wald = np.random.default_rng(n_studies), [], []
    for _ in range(N_REVIEWS):
        sizes = random.integers(10, 200, (n_studies, 2))
        logits = random.multivariate_normal(MEAN, BETWEEN, n_studies)
        right = random.binomial(sizes, special.expit(logits))
        (tp, tn), (fn, fp) = right.T, (sizes - right).T
        frame = pd.DataFrame({"tp": tp, "fp": fp, "fn": fn, "tn": tn})
        result = stats_engine.run(frame, SPEC).to_dict()["result"]
        for name, truth in zip(("logit_sensitivity", "logit_specificity"), MEAN, strict=True):
            for covered, found in ((by_wald, result), (by_t, result["student"])):
                low, high = found[name]["ci"]
                covered.append(low <= truth <= high)
    print(f"{n_studies} studies: Wald {np.mean(by_wald):.1%}, t {np.mean(by_t):.1%}")
    assert np.mean(by_t) >= 0.92
    assert np.mean(by_wald) >= least_for_wald
