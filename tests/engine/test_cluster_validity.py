"""Coverage and size where rows are correlated within clusters. `make simulate` prints the rates."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import special

from tests.engine.analysing import analyse

pytestmark = pytest.mark.slow

SIZES = [(10, 10), (10, 100), (20, 20), (20, 200), (41, 72), (100, 100)]
"""Subjects with the condition, and without."""
DESIGNS = [("eyes", 0.8, 1), ("visits", 0.3, 1), ("visits", 0.8, 2.5), ("episodes", 0.5, 2.5)]
"""The kind of cluster, the correlation within it, and the cases' standard deviation."""
N_STUDIES = 2000


def studies(random, size, design, auc):
    """Two markers with this AUC. A subject has two eyes, or three visits on average; of a sick
    subject's episodes, the first and half of the others are cases."""
    (n_sick, n_well), (kind, correlation, spread) = size, design
    n = n_sick + n_well
    for _ in range(N_STUDIES):
        subject = np.arange(n).repeat(2 if kind == "eyes" else random.geometric(1 / 3, n))
        sick = subject < n_sick
        if kind == "episodes":
            sick &= (np.diff(subject, prepend=-1) > 0) | (random.random(sick.size) < 0.5)
        shared, own = random.normal(size=(2, n))[:, subject], random.normal(size=(2, sick.size))
        a, b = np.sqrt(correlation) * shared + np.sqrt(1 - correlation) * own
        a, b = (
            np.where(sick, spread * z + special.ndtri(auc) * np.hypot(1, spread), z)
            for z in (a, a / 2 + np.sqrt(0.75) * b)
        )
        yield pd.DataFrame({"sick": sick, "subject": subject, "a": a, "b": b})


def run(method, markers, frame, cluster="subject"):
    return analyse(method, markers, frame, reference="sick", cluster=cluster, max_points=10)


def test_the_default_interval_covers():
    random, rates = np.random.default_rng(1), {}
    for size, design, auc in product(SIZES, DESIGNS, [0.6, 0.9, 0.98]):
        found = (run("roc", ["a"], frame) for frame in studies(random, size, design, auc))
        low, high = np.array([each["markers"][0]["auc"]["ci"] for each in found]).T
        rates[size, design, auc] = float(np.mean((low <= auc) & (auc <= high)))
    coverage, short = list(rates.values()), {k: v for k, v in rates.items() if v < 0.93}
    print(f"auto: lowest {min(coverage):.1%}, mean {np.mean(coverage):.1%}, under 93%: {short}")
    assert len(short) <= len(rates) / 20
    assert min(coverage) >= 0.90
    assert np.mean(coverage) <= 0.975


@pytest.mark.parametrize("size", SIZES, ids=str)
@pytest.mark.parametrize(
    ("method", "markers", "field", "auc"),
    [("roc", ["a"], "markers", 0.5), ("compare", ["a", "b"], "pairs", 0.75)],
    ids=["against chance", "paired"],
)
def test_the_default_tests_keep_their_size(method, markers, field, auc, size, request):
    if (method, size) == ("roc", (100, 100)):
        request.applymarker(pytest.mark.xfail(reason="6.55% with unequal visits", strict=True))
    random, rates = np.random.default_rng(2), []
    for design in DESIGNS:
        found = (run(method, markers, frame) for frame in studies(random, size, design, auc))
        rates.append(np.mean([(each[field][0]["test"]["p_value"] or 1) < 0.05 for each in found]))
    print(method, size, *(f"{rate:.1%}" for rate in rates))
    assert max(rates) <= 0.065


def test_the_same_rows_taken_as_independent_cover_far_too_seldom():
    frames = studies(np.random.default_rng(3), (100, 100), DESIGNS[2], 0.6)
    found = (run("roc", ["a"], frame, cluster=None) for frame in frames)
    low, high = np.array([each["markers"][0]["auc"]["ci"] for each in found]).T
    coverage = np.mean((low <= 0.6) & (high >= 0.6))
    print(f"as independent: {coverage:.1%}")
    assert coverage < 0.8
