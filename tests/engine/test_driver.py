import threading

import numpy as np
import pytest

from stats_engine import Cancelled, Driver
from stats_engine.core.driver import Resampling, Run


def counting(batches):
    def kernel(key, first, out):
        batches.append((first, len(out)))
        out[:, 0] = first + np.arange(len(out))

    return Resampling(kernel, (), n_values=1, nanoseconds=1e7, at_once=4)


@pytest.mark.parametrize("threads", [1, 4])
def test_every_replicate_is_made_once_in_whole_multiples(threads):
    batches = []
    values = Run(1, Driver(threads)).replicate(counting(batches), 1001)
    assert values[:, 0].tolist() == list(range(1001))
    assert sum(size for _, size in batches) == 1001
    assert all(first % 4 == 0 for first, _ in batches)


@pytest.mark.parametrize("threads", [1, 4])
def test_cancelling_midway_stops_the_batches_and_leaves_no_thread(threads):
    batches, before = [], set(threading.enumerate())
    with pytest.raises(Cancelled):
        Run(1, Driver(threads, cancelled=lambda: len(batches) >= 5)).replicate(
            counting(batches), 1000
        )
    assert 5 <= len(batches) <= 5 + threads
    assert set(threading.enumerate()) <= before


def test_tracked_items_share_the_progress_equally():
    reports = []
    run = Run(1, Driver(1, on_progress=reports.append))
    for _ in run.track("abcd"):
        start = len(reports)
        run.replicate(counting([]), 100)
        assert len(reports) - start > 10
        reports.append(None)
    ends = [reports[i - 1] for i, report in enumerate(reports) if report is None]
    assert ends == pytest.approx([0.25, 0.5, 0.75, 1])
