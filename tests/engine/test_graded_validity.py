"""Coverage and size for `multiclass`, `concordance` and `fuzzy`, by simulation.

The true value is the estimate from a study thousands of times the size.
"""

from functools import partial
from itertools import combinations, product

import numpy as np
import pytest
from scipy import special

from stats_engine.core.blocks import tie_blocks
from stats_engine.core.indices import IndexOptions
from stats_engine.core.levels import MeanOfPairs
from stats_engine.core.ranking import rank
from stats_engine.core.weighted import weighted_curve
from stats_engine.methods.standards.concordance.continuous import Measured
from stats_engine.methods.standards.fuzzy.jackknife import jackknifed
from stats_engine.methods.standards.multiclass.volume import volume

pytestmark = pytest.mark.slow

N_STUDIES, LARGER = 600, 3000
Z = special.ndtri(0.975)


def vus(levels):
    blocks, ends = tie_blocks(np.concatenate(levels)), np.cumsum([x.size for x in levels[:-1]])
    return volume(np.split(blocks.of_subjects, ends), blocks.scores.size)


def ordinal(levels):
    sizes = [each.size for each in levels]
    mean, n_pairs = MeanOfPairs(sizes), np.triu(np.outer(sizes, sizes), 1)
    for low, high in combinations(range(len(sizes)), 2):
        mean.add(rank(levels[high], levels[low]), high, low, n_pairs[low, high] / n_pairs.sum())
    return mean.index()


def in_levels(index, sizes, step, spread, rated, random, times=1):
    """Two markers that are as good as each other. The highest level has `spread` times the sd."""
    top = len(sizes) - 1
    edges = np.linspace(-0.3, top * step + 0.3, 4)
    for _ in range(2):
        drawn = [
            random.normal(k * step, spread ** (k / top), n * times) for k, n in enumerate(sizes)
        ]
        yield index([np.digitize(each, edges) * 1.0 for each in drawn] if rated else drawn)


def latent(n, correlation, random):
    truth, *errors = random.normal(size=(3, n))
    return truth, [correlation * truth + np.sqrt(1 - correlation**2) * each for each in errors]


def continuous(n, correlation, random, times=1):
    truth, markers = latent(n * times, correlation, random)
    return map(Measured(truth).index, markers)


def five_votes(n, threshold, correlation, agreement, random, times=1):
    truth, markers = latent(n * times, correlation, random)
    votes = random.binomial(5, special.expit(agreement * (truth - threshold))) / 5
    weights = votes, 1 - votes
    return [jackknifed(weighted_curve(tie_blocks(x), *weights), *weights) for x in markers]


SIZES = [(10, 10, 10), (10, 30, 100), (25, 25, 25, 25)]
SHAPES = [(0, 1, False), (1, 2.5, False), (1.5, 1, True), (3, 1, False)]
PANELS = product([(20, 0), (110, 1.4), (200, 0)], (0.5, 0.95), (2, 10))
SETTINGS = {
    "multiclass": [partial(in_levels, vus, n, *shape) for n, shape in product(SIZES, SHAPES)],
    "concordance": [
        *(partial(in_levels, ordinal, n, *shape) for n, shape in product(SIZES, SHAPES)),
        *(partial(continuous, *each) for each in product((20, 100), (0, 0.7, 0.98))),
    ],
    "fuzzy": [partial(five_votes, *size, *rest) for size, *rest in PANELS],
}


def simulate(study):
    """Coverage among the studies with an interval, and how often equal markers seem to differ."""
    random, options = np.random.default_rng(1), IndexOptions()
    true = np.mean([index.value for index in study(random, LARGER)])
    covered, rejected, differ = [], [], []
    for _ in range(N_STUDIES):
        first, second = study(random)
        for each in (first.estimate(options), second.estimate(options)):
            if each.ci:
                covered.append(each.ci[0] <= true <= each.ci[1])
                rejected.append(abs(each.estimate - true) > Z * each.se)
        se = np.linalg.norm(first.deviations - second.deviations)
        differ.append(abs(first.value - second.value) > Z * se > 0)
    rates = {"covers": covered, "z test of the true value": rejected, "pairs": differ}
    print(study.args[-4:], *(f"{name} {np.mean(each):.1%};" for name, each in rates.items()))
    return np.mean(covered), np.mean(differ)


@pytest.mark.parametrize("method", SETTINGS)
def test_intervals_cover_and_comparisons_keep_their_size_on_average(method):
    coverage, size = np.array([simulate(study) for study in SETTINGS[method]]).T
    print(method, f"covers {coverage.mean():.1%}; pairs {size.mean():.1%}, on average")
    assert coverage.min() >= 0.90
    assert 0.94 <= coverage.mean() <= 0.975
    assert size.mean() <= 0.065
