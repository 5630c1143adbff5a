"""Coverage and size for `multiclass`, `concordance` and `fuzzy`, by simulation.

The true value is the estimate from a study thousands of times the size.
"""

from functools import partial
from itertools import product

import numpy as np
import pytest
from scipy import special

from tests.engine.graded import on_levels, on_numbers

pytestmark = pytest.mark.slow

N_STUDIES, LARGER = 600, 3000


def levels(method, sizes, step, spread, rated, random, times=1):
    """Two markers that are as good as each other. The highest level has `spread` times the sd."""
    top = len(sizes) - 1

    def marker():
        values = [
            random.normal(k * step, spread ** (k / top), n * times) for k, n in enumerate(sizes)
        ]
        edges = np.linspace(-0.3, top * step + 0.3, 4)
        return [np.digitize(each, edges) for each in values] if rated else values

    return on_levels(method, {"a": marker(), "b": marker()})


def latent(method, n, correlation, random, times=1, *, agreement=2, threshold=0):
    """A continuous truth, or the share of five votes on it."""
    truth, *errors = random.normal(size=(3, n * times))
    a, b = (correlation * truth + np.sqrt(1 - correlation**2) * each for each in errors)
    if method == "concordance":
        return on_numbers(method, "continuous", truth, {"a": a, "b": b})
    votes = random.binomial(5, special.expit(agreement * (truth - threshold))) / 5
    return on_numbers(method, "fuzzy", votes, {"a": a, "b": b}, max_points=10)


SIZES = [(10, 10, 10), (10, 30, 100), (25, 25, 25, 25)]
SHAPES = [(0, 1, False), (1, 2.5, False), (1.5, 1, True), (3, 1, False)]
SETTINGS = {
    "vus": [partial(levels, "multiclass", n, *shape) for n, shape in product(SIZES, SHAPES)],
    "concordance": [
        *(partial(levels, "concordance", n, *shape) for n, shape in product(SIZES, SHAPES)),
        *(partial(latent, "concordance", n, r) for n, r in product((20, 100), (0, 0.7, 0.98))),
    ],
    "auc": [
        partial(latent, "fuzzy", n, r, agreement=agreement, threshold=threshold)
        for (n, threshold), r, agreement in product(
            ((20, 0), (110, 1.4), (200, 0)), (0.5, 0.95), (2, 10)
        )
    ],
}


def simulate(study, index):
    """Coverage among the studies with an interval, and how often equal markers seem to differ."""
    random = np.random.default_rng(1)
    true = np.mean([entry[index]["estimate"] for entry in study(random, LARGER)["markers"]])
    results = [study(random) for _ in range(N_STUDIES)]
    entries = [entry for result in results for entry in result["markers"]]
    covered = [ci[0] <= true <= ci[1] for entry in entries if (ci := entry[index]["ci"])]
    rejected = [(result["pairs"][0]["test"]["p_value"] or 1) < 0.05 for result in results]
    better = [(each["test"]["p_value"] or 1) < 0.05 for each in entries if "test" in each]
    against_chance = f"against chance {np.mean(better):.1%}" if better else ""
    print(
        *study.args, f"covers {np.mean(covered):.1%}, pairs {np.mean(rejected):.1%}", against_chance
    )
    return np.mean(covered), np.mean(rejected)


@pytest.mark.parametrize("index", SETTINGS)
def test_intervals_cover_and_comparisons_keep_their_size(index):
    coverage, size = np.array([simulate(study, index) for study in SETTINGS[index]]).T
    print(index, f"covers {coverage.mean():.1%}, pairs {size.mean():.1%} on average")
    assert coverage.min() >= 0.90
    assert 0.94 <= coverage.mean() <= 0.975
    assert size.mean() <= 0.065
