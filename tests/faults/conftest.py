import signal

import pytest

from benchmarks.chaos.audit import count_endings
from benchmarks.chaos.work import SETTINGS, table
from benchmarks.stack import Stack
from tests.faults.lab import Lab
from tests.faults.traps import Traps
from tests.needs import require_servers


class TrappedStack(Stack):
    """Its one long worker has three slots, which start sooner than three workers would."""

    def __init__(self, logs, traps):
        super().__init__(logs, **SETTINGS)
        self.traps = traps
        self.services["worker-long"]["command"] += " --concurrency 3"

    def start(self, name):
        super().start(name, **self.traps.settings(name))


@pytest.fixture(scope="package")
def traps(tmp_path_factory):
    return Traps(tmp_path_factory.mktemp("traps"))


@pytest.fixture(scope="package")
def stack(tmp_path_factory, traps):
    require_servers()
    with TrappedStack(tmp_path_factory.mktemp("stack"), traps) as stack:
        count_endings(stack.query)
        yield stack


@pytest.fixture(scope="package")
def study(stack):
    return stack.client.study_of(table())


@pytest.fixture
def lab(stack, study, traps):
    """However a test ends, the next finds the stack whole."""
    for name in stack.processes:
        stack.wait_for(name)
    yield Lab(stack.client, study, stack.query, traps)
    traps.clear()
    for name, process in list(stack.processes.items()):
        process.signal_all(signal.SIGCONT)
        if "." in name:
            stack.processes.pop(name).kill()
    stack.revive()
