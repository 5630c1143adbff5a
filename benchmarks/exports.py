"""Figures and tables through Python, the command line and REST: `python -m benchmarks.exports`."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from analyses.reports.exports import Exports
from analyses.reports.figures import MEDIA_TYPES
from benchmarks.client import Client
from benchmarks.server import ROCSERVICE, serving
from benchmarks.timing import duration, least_time, study

SPEC = {"method": "compare", "reference": "sick", "markers": ["a", "b"]}
FORMATS = [*MEDIA_TYPES, "csv", "xlsx"]


def in_python(answer: dict[str, Any], frame: pd.DataFrame, kind: Any) -> object:
    exports = Exports(answer)
    if kind == "xlsx":
        return exports.workbook()
    return exports.coordinates(1, frame) if kind == "csv" else exports.figure(1, kind)


def by_command(saved: Path, kind: str) -> None:
    """Both figures, and the coordinates only as they are drawn."""
    flags = ["--tables", "t.xlsx"] if kind == "xlsx" else ["--figures", "f", "--format", kind]
    command = [str(ROCSERVICE), "export", str(saved), *flags]
    subprocess.run(command, cwd=saved.parent, check=True, capture_output=True)


def over_rest(client: Client, analysis: str, kind: str) -> None:
    part = "tables" if kind == "xlsx" else "figure"
    client.request("GET", f"/api/v1/analyses/{analysis}/{part}/?format={kind}").raise_for_status()


def first_and_later(work: Callable[[], object]) -> str:
    start = time.perf_counter()
    work()
    return f"{duration(time.perf_counter() - start)} | {duration(least_time(work)[0])}"


def main() -> None:
    print("| Rows | Format | Python, first | later | REST, first | later | Command |")
    print("| --- " * 7 + "|")
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as (client, _):
        for n_rows in (200, 10**6):
            frame, saved = study(n_rows), Path(folder, "result.json")
            place = client.study_of(frame.to_csv(index=False).encode())
            answer = client.finish(client.submit(place, SPEC))
            saved.write_text(json.dumps(answer))
            for kind in FORMATS:
                python = first_and_later(partial(in_python, answer, frame, kind))
                rest = first_and_later(partial(over_rest, client, answer["id"], kind))
                command = duration(least_time(partial(by_command, saved, kind))[0])
                print(f"| {n_rows:,} | {kind} | {python} | {rest} | {command} |", flush=True)


if __name__ == "__main__":
    main()
