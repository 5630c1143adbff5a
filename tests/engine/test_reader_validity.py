"""Do the intervals and tests of `mrmc` hold their level over new readers and new cases?"""

import numpy as np
import pytest
from scipy import special

from tests.engine.reader_twins import mrmc, study

pytestmark = pytest.mark.slow

N_STUDIES = 1000
SLACK = 3 * np.sqrt(0.05 * 0.95 / N_STUDIES)


def split_plot(frame):
    return frame[frame["reader"] % 2 == frame["case"] % 2]


def rates(skill, arrange=lambda frame: frame, columns=None, **layout):
    """How often equal modalities are found to differ, and how often a mean's interval covers."""
    # A case's lead over a control has the variance of two ratings, and of the reader's skill.
    truth, found = special.ndtr(skill / np.sqrt(2 + 0.2**2 + 0.15**2)), []
    for seed in range(N_STUDIES):
        result = mrmc(arrange(study(seed, skill=skill, digits=6, **layout)), columns, max_points=10)
        low, high = result["modalities"][0]["measure"]["ci"]
        found.append((result["global_test"]["p_value"] < 0.05, low <= truth <= high))
    return np.mean(found, axis=0)


def patients_of_one_class(frame):
    """Patients are pairs of cases; this keeps those whose two are both sick or both well."""
    return frame[frame["patient"] % 5 < 2]


@pytest.mark.parametrize(
    "design",
    [
        {"skill": 1.2, "r": 5, "n_cases": 100, "per_patient": 1},
        {"skill": 1.2, "r": 3, "n_cases": 50, "per_patient": 1},
        {"skill": 1.2, "r": 8, "n_cases": 160, "per_patient": 1, "arrange": split_plot},
        {
            "skill": 1.2,
            "r": 5,
            "n_cases": 300,
            "arrange": patients_of_one_class,
            "columns": {"cluster": "patient"},
        },
    ],
    ids=["usual", "small", "split-plot", "clustered"],
)
def test_size_and_coverage(design):
    size, coverage = rates(**design)
    assert size < 0.05 + SLACK
    assert coverage > 0.94 - SLACK  # a mean's interval is symmetric, and so falls a little short


def test_near_the_ceiling_the_test_holds_and_a_means_interval_covers_about_91_percent():
    size, coverage = rates(2.5, r=5, n_cases=100, per_patient=1)
    assert size < 0.05 + SLACK
    assert coverage == pytest.approx(0.91, abs=SLACK)


def test_ignoring_clusters_finds_differences_too_often():
    size, _ = rates(1.2, patients_of_one_class, r=5, n_cases=300)
    assert size > 0.05 + SLACK
