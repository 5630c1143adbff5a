"""What can go wrong, and the supervisor that starts again whatever has died."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from random import Random

import psycopg

from benchmarks.chaos.work import LEASE
from benchmarks.stack import Stack

WORKERS = ("worker-short", "worker-long")
LONGEST_AMBUSH = 1.0  # seconds
JUST_CLAIMED = f"""
    SELECT 1 FROM analyses_unit
    WHERE status = 'running' AND queue = %s AND lease_until > now() + '{LEASE - 0.05} s'
"""  # noqa: S608


@contextmanager
def supervising(stack: Stack) -> Iterator[None]:
    """As Compose's `restart: unless-stopped` does."""
    over = threading.Event()

    def supervise() -> None:
        while not over.wait(0.2):
            with suppress(ChildProcessError):  # killed again while it started
                stack.revive()

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        over.set()
        supervisor.join()


def kill(services: tuple[str, ...], stack: Stack, random: Random) -> None:
    stack.processes[_one_of(services, stack, random)].kill()


def kill_child(stack: Stack, random: Random) -> None:
    worker = stack.processes[_one_of(WORKERS, stack, random)]
    with suppress(ProcessLookupError):
        os.kill(random.choice(worker.wait_until(worker.children)), signal.SIGKILL)


def freeze(services: tuple[str, ...], seconds: float, stack: Stack, random: Random) -> None:
    process = stack.processes[_one_of(services, stack, random)]
    process.signal_all(signal.SIGSTOP)
    time.sleep(seconds)
    process.signal_all(signal.SIGCONT)


def crash_postgres(stack: Stack, random: Random) -> None:
    """An immediate shutdown: nothing is flushed, and the next start replays the log."""
    stack.processes[_one_of(("postgres",), stack, random)].stop(signal.SIGQUIT)


def _one_of(services: tuple[str, ...], stack: Stack, random: Random) -> str:
    """Returns once it is up, so that every fault that is counted has hit something."""
    name = random.choice(sorted(n for n in stack.processes if n.partition(".")[0] in services))
    stack.wait_for(name)
    if name.startswith(WORKERS):
        _wait_for_work(stack, queue=name.partition(".")[0].removeprefix("worker-"))
    return name


def _wait_for_work(stack: Stack, queue: str) -> None:
    """Briefly. Killing an idle worker would prove less."""
    deadline = time.monotonic() + LONGEST_AMBUSH
    with suppress(psycopg.OperationalError), stack.connect(autocommit=True) as database:
        while time.monotonic() < deadline and not database.execute(JUST_CLAIMED, [queue]).rowcount:
            time.sleep(0.005)


# Each with its share of twenty faults. Those that take long to mend are rarer.
FAULTS: dict[str, tuple[int, Callable[[Stack, Random], None]]] = {
    "child killed": (5, kill_child),
    "worker killed": (3, partial(kill, WORKERS)),
    "web killed": (2, partial(kill, ("web",))),
    "beat killed": (2, partial(kill, ("beat",))),
    "reconciler killed": (2, partial(kill, ("worker-control",))),
    "Redis restarted empty": (2, partial(kill, ("redis",))),
    "Redis frozen": (1, partial(freeze, ("redis",), 3)),
    "PostgreSQL crashed": (2, crash_postgres),
    "worker frozen past its lease": (1, partial(freeze, WORKERS, 1.5 * LEASE)),
}


def schedule(n_faults: int, random: Random) -> list[str]:
    """Dealt from shuffled packs, so that even a short run has every kind."""
    pack = [name for name, (share, _) in FAULTS.items() for _ in range(share)]
    packs = (random.sample(pack, len(pack)) for _ in range(0, n_faults, len(pack)))
    return [name for shuffled in packs for name in shuffled][:n_faults]
