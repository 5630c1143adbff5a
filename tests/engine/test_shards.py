"""Every method that resamples can be spread over shards, and gives the same bits."""

from collections import defaultdict

import numpy as np
import pytest

import stats_engine
from stats_engine import Driver, Gathering, Shard
from stats_engine.core import shards
from stats_engine.core.driver import Resampling, Run
from tests.engine.analysing import table_for
from tests.engine.test_every_method import EXAMPLES


class Shelf:
    def __init__(self):
        self.slices = defaultdict(dict)
        self.n_missed = 0

    def put(self, name, place, values):
        self.slices[name][place] = values

    def get(self, name):
        self.n_missed += name not in self.slices
        return [values for _, values in sorted(self.slices.get(name, {}).items())]


def run_shards(spec, n_shards):
    shelf, stage, frame = Shelf(), 0, table_for(spec)
    while stage is not None:
        (stage,) = {
            stats_engine.run_shard(frame, spec, Gathering(shelf, n_shards), Shard(number, stage))
            for number in reversed(range(n_shards))
        }
    return shelf


def whole(spec):
    return stats_engine.run(table_for(spec), spec).to_dict()


def gathered(spec, shelf, n_shards):
    return stats_engine.run(table_for(spec), spec, Gathering(shelf, n_shards)).to_dict()


@pytest.mark.parametrize("n_shards", [2, 7])
@pytest.mark.parametrize("name", EXAMPLES)
def test_shards_do_all_the_resampling_and_change_nothing(name, n_shards):
    spec = EXAMPLES[name]
    shelf = run_shards(spec, n_shards)
    assert gathered(spec, shelf, n_shards) == whole(spec)
    assert shelf.n_missed == 0
    assert all(len(slices) == n_shards for slices in shelf.slices.values())


TWO_STAGES = EXAMPLES["compare_curves-0"]


def test_a_lost_slice_is_made_again():
    shelf = run_shards(TWO_STAGES, 3)
    assert len(shelf.slices) == 2
    for slices in shelf.slices.values():
        del slices[1]
    assert gathered(TWO_STAGES, shelf, 3) == whole(TWO_STAGES)


def test_what_the_shelf_has_no_room_for_is_left_to_the_last_run(monkeypatch):
    monkeypatch.setattr(shards, "MAX_SHELF_BYTES", 10)
    shelf = run_shards(TWO_STAGES, 2)
    assert not shelf.slices
    assert gathered(TWO_STAGES, shelf, 2) == whole(TWO_STAGES)


def test_replicates_that_were_built_on_stand_ins_are_never_read_back():
    def shifted(key, first, out, shift):
        out[:, 0] = np.arange(first, first + len(out)) + shift

    def method(driver):
        run = Run(1, driver)
        mean = run.replicate(Resampling(shifted, (0.0,), 1, 1), 10).mean()
        return run.replicate(Resampling(shifted, (float(mean),), 1, 1), 10).ravel().tolist()

    shelf = Shelf()
    for number in range(2):
        method(shards.Slicing(Gathering(shelf, 2), Shard(number)))
    assert method(Gathering(shelf, 2)) == method(Driver()) == [4.5 + i for i in range(10)]
