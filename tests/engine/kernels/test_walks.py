"""Sensitivities in 64 replicates at once, against each replicate written out."""

import numpy as np
import pytest

import stats_engine
from stats_engine.core.lanes import LANES
from stats_engine.methods.readers.froc import data as marked
from stats_engine.methods.readers.froc import walks
from stats_engine.methods.readers.froc.cells import Cell
from stats_engine.methods.readers.froc.data import MarkedData
from stats_engine.methods.readers.froc.schema import FrocOptions
from tests.engine import froc_twins as twins

RATES = np.array([0, 0.1, 0.11, 0.5, 1, 30])


@pytest.mark.parametrize("digits", [0, 6])
def test_each_lane_is_the_study_with_its_cases_repeated(digits, monkeypatch):
    monkeypatch.setattr(marked, "cases_by_content", lambda roles, *_: roles)  # the twin's order
    random = np.random.default_rng(digits)
    frame = twins.simulate_marks(random, 6, 5, [[1, 0.3]], digits=digits)
    roles = {role: role for role in ("reader", "case", "lesion")}
    spec = stats_engine.Spec(method="froc", markers=["rating"], columns=roles)
    data = MarkedData.prepare(frame, spec, FrocOptions())
    walk = walks.walk_of([[Cell.of(marks, data.truth) for marks in data.cells]], data.truth, RATES)
    counts, out = random.poisson(1, (11, LANES)).astype(np.uint8), np.empty((LANES, RATES.size))
    counts[walk.lesions, 0] = 0
    counts[walk.lesions[0], 1:] += 1
    walks.read_off(counts, walk, out)

    assert np.isnan(out[0]).all()
    cells = [twins.reads_of(frame, reader, 0) for reader in (0, 1)]
    for lane in range(1, LANES):
        drawn = np.arange(11).repeat(counts[walk.cases, lane])
        studies = [[reads[case] for case in drawn] for reads in cells]
        sums = [sum(twins.sensitivity_at(study, rate) for study in studies) for rate in RATES]
        assert out[lane] == pytest.approx(sums)
