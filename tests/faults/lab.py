"""A test's hands on a running service, and its account of what that service has accepted."""

import os
import signal
from itertools import count
from typing import NamedTuple

from benchmarks.chaos.audit import Audit, Promise
from benchmarks.chaos.work import Work
from benchmarks.processes import eventually
from tests.faults.traps import Trap

_seeds = count(1)


def new_work(kind):
    """Traps know it by its seed."""
    return Work(kind, next(_seeds))


class Held(NamedTuple):
    """An analysis with one unit caught in a trap, whose lease is still being renewed."""

    id: str
    trap: Trap
    pid: int


class Lab:
    def __init__(self, client, study, query, traps):
        self.client, self.study, self.query, self.traps = client, study, query, traps
        self.audit = Audit(query)

    def submit(self, work, **options):
        analysis = self.client.submit(self.study, work.spec, **options)
        self.audit.promises[analysis] = Promise(work)
        return analysis

    def hold(self, work, trap):
        return Held(self.submit(work), trap, trap.catch())

    def hold_end(self, kind="sharded"):
        work = new_work(kind)
        return self.hold(work, self.traps.at_end(work))

    def hold_shard(self, kind="sharded", stage=0):
        """Shard 0, once the others have finished. That takes a second free slot."""
        work = new_work(kind)
        held = self.hold(work, self.traps.in_shard(work, 0, stage))
        eventually(lambda: self.units(held.id, "status").count("succeeded") == self._others(held))
        return held

    def expect(self, analysis, status):
        self.audit.promises[analysis] = Promise(self.audit.promises[analysis].work, status)

    def units(self, analysis, column):
        of_it = f"analysis_id = '{analysis.replace('-', '')}'"
        rows = self.query(f'SELECT {column} FROM analyses_unit WHERE {of_it} ORDER BY "index"')
        return [value for (value,) in rows]

    def reruns(self, analysis):
        """The stage, shard and attempts of each unit that was claimed more than once."""
        columns = (self.units(analysis, column) for column in ("stage", "shard", "attempt"))
        return [unit for unit in zip(*columns, strict=True) if unit[-1] > 1]

    def lose(self, *held_pids):
        """Kill workers' children, and spare the test the wait for their leases to run out."""
        for pid in held_pids:
            os.kill(pid, signal.SIGKILL)
        self.query("UPDATE analyses_unit SET lease_until = now() WHERE queue = 'short'")

    def findings(self):
        """Let everything run to its end."""
        self.traps.clear()
        eventually(lambda: self.audit.n_unfinished() == 0)
        return self.audit.findings()

    def _others(self, held):
        return len(self.units(held.id, "status")) - 1
