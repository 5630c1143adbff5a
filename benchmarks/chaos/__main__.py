"""python -m benchmarks.chaos [--seed N] [--faults 200] [--analyses 2000]

The seed fixes the analyses and the order of the faults; the moments that they hit vary.
"""

import shutil
import tempfile
import time
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Annotated

import typer

from benchmarks.chaos.audit import VERDICTS, Audit, count_endings
from benchmarks.chaos.faults import FAULTS, schedule, supervising
from benchmarks.chaos.groups import Group, Order
from benchmarks.chaos.work import SETTINGS
from benchmarks.processes import eventually
from benchmarks.stack import Stack

SCALE = {"worker-long": 2, "beat": 2}
USERS = ("ada", "grace", "edsger", "barbara")
N_CONNECTIONS = 8
LONGEST_PAUSE = 3.0  # seconds between two faults


def main(
    seed: int = 1,
    faults: Annotated[int, typer.Option(min=1)] = 200,
    analyses: Annotated[int, typer.Option(min=1)] = 2000,
) -> None:
    logs, start = Path(tempfile.mkdtemp(prefix="rocservice-chaos-")), time.monotonic()
    typer.echo(f"Logs are in {logs}, and are kept if anything goes wrong.")
    random = Random(seed)  # noqa: S311
    names, orders = schedule(faults, random), [Order.draw(random) for _ in range(analyses)]
    with Stack(logs, SCALE, **SETTINGS) as stack:
        count_endings(stack.query)
        audit = Audit(stack.query)
        groups = [Group(stack.client_for(user), audit) for user in USERS]
        with supervising(stack):
            wreak(stack, groups, names, orders, random)
            stack.wait_for("postgres")
            with suppress(TimeoutError):  # what is left counts as stuck
                eventually(lambda: audit.n_unfinished() == 0)
        findings = audit.findings()
        report(stack, audit, names, findings)
    typer.echo(f"Seed {seed} took {time.monotonic() - start:.0f} s.")
    if findings:
        raise typer.Exit(1)
    shutil.rmtree(logs)


def wreak(
    stack: Stack, groups: list[Group], names: list[str], orders: list[Order], random: Random
) -> None:
    """Each fault comes amid its share of the submissions, and mostly before the last is mended."""
    placed: list[Future[None]] = []
    with ThreadPoolExecutor(N_CONNECTIONS) as pool:
        for number, name in enumerate(names):
            time.sleep(random.uniform(0, LONGEST_PAUSE))
            for order in orders[number :: len(names)]:
                placed.append(pool.submit(random.choice(groups).place, order))
            typer.echo(f"{number + 1:4} {name}", err=True)
            _, fault = FAULTS[name]
            fault(stack, Random(random.random()))  # noqa: S311
    for each in placed:
        each.result()


def report(stack: Stack, audit: Audit, names: list[str], findings: dict[str, str]) -> None:
    promises, verdicts = audit.promises.values(), Counter(findings.values())
    [(units, rerun, most_losses)] = stack.query(
        "SELECT count(*), count(*) FILTER (WHERE attempt > 1), max(n_lost) FROM analyses_unit"
    )
    sections = {
        f"{len(names)} faults": Counter(names),
        f"{len(promises)} analyses": Counter(f"{p.work.kind}, {p.status}" for p in promises),
        f"{units} units": {"run again": rerun, "most losses of one": most_losses},
        "Gone wrong": {verdict: verdicts[verdict] for verdict in VERDICTS},
    }
    for title, counts in sections.items():
        typer.echo(title)
        for name, count in sorted(counts.items()):
            typer.echo(f"{count:8}  {name}")
    for analysis, verdict in findings.items():
        typer.echo(f"{analysis} is {verdict}")


if __name__ == "__main__":
    typer.run(main)
