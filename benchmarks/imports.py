"""Imports beside the bare parser of each format: `python -m benchmarks.imports [--memory]`."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pandas as pd
import pyreadstat

from analyses.importing import Upload, read_table
from benchmarks import fhir_export, lab_export
from benchmarks.memory import MOST_BYTES, resident
from benchmarks.server import ROCSERVICE, Server, serving
from benchmarks.timing import duration, least_time

# Linux would count the memory of this process towards a child that it forks.
PEAK_OF_COMMAND = (
    "import resource, subprocess, sys; subprocess.check_output(sys.argv[1:]);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


@dataclass(frozen=True)
class Import:
    title: str
    paths: list[Path]
    peer: str
    read_with_peer: Callable[[], object]
    recipe: dict[str, Any] | None = None
    most: float | None = None
    """The target, as a multiple of the peer's time."""


def wide_table(n_rows: int) -> pd.DataFrame:
    """Ten columns of full precision, five rounded with gaps, three of counts and two of labels."""
    random = np.random.default_rng(1)
    columns: dict[str, Any] = {f"score{i}": random.standard_normal(n_rows) for i in range(10)}
    for i in range(5):
        values = random.lognormal(2, 1, n_rows).round(2)
        columns[f"lab{i}"] = np.where(random.random(n_rows) < 0.05, np.nan, values)
    columns |= {f"count{i}": random.poisson(20, n_rows) for i in range(3)}
    columns["outcome"] = random.choice(["Good", "Poor"], n_rows)
    columns["site"] = random.choice([f"Site {i}" for i in range(12)], n_rows)
    return pd.DataFrame(columns)


def imports(folder: Path) -> Iterator[Import]:
    def wide(title: str, name: str, read: Callable[[Path], object], most: float = 0) -> Import:
        path, peer = folder / name, f"pandas {pd.__version__}"
        return Import(title, [path], peer, lambda: read(path), most=most or None)

    for n_rows, most in ((1000, 0), (10**6, 2)):
        table = wide_table(n_rows)
        table.to_csv(folder / "wide.csv", index=False)
        yield wide(f"CSV, {n_rows:,} × 20", "wide.csv", pd.read_csv, most)
    table.to_csv(folder / "wide.csv", index=False, sep=";", decimal=",")
    yield wide("with decimal commas", "wide.csv", lambda p: pd.read_csv(p, sep=";", decimal=","))
    table.to_parquet(folder / "wide.parquet")
    yield wide("Parquet, 1,000,000 × 20", "wide.parquet", pd.read_parquet)
    pyreadstat.write_sav(table[:100_000], str(folder / "wide.sav"))
    yield wide("SPSS, 100,000 × 20", "wide.sav", pd.read_spss)
    table[:20_000].to_excel(folder / "wide.xlsx", index=False)
    yield wide("Excel, 20,000 × 20", "wide.xlsx", lambda p: pd.read_excel(p, engine="calamine"))

    labs = lab_export.write_export(folder, 3_000_000)
    ours = read_table([Upload(path.name, path) for path in labs], lab_export.RECIPE).frame
    theirs = lab_export.with_pandas(labs)
    pd.testing.assert_frame_equal(ours[theirs.columns], theirs)
    title, peer = "3,000,000 laboratory results", "the same steps in pandas"
    yield Import(title, labs, peer, lambda: lab_export.with_pandas(labs), lab_export.RECIPE)

    fhir = fhir_export.write_export(folder, 10**6)
    title, peer = "1,000,000 FHIR Observations", "orjson on each line"
    yield Import(title, fhir, peer, lambda: parse_lines(fhir), fhir_export.RECIPE, most=4)


def parse_lines(paths: list[Path]) -> None:
    for path in paths:
        with path.open("rb") as lines:
            for line in lines:
                orjson.loads(line)


def command(paths: list[Path], recipe: dict[str, Any] | None) -> list[str]:
    recipe_file = paths[0].with_name("recipe.json")
    recipe_file.write_text(json.dumps(recipe or {}))
    return [str(ROCSERVICE), "import", *map(str, paths), "--recipe", str(recipe_file), "--json"]


def upload(server: Server, paths: list[Path], recipe: dict[str, Any] | None) -> None:
    """To a new study each time, since a repeat would not be read. curl streams the files."""
    form = [part for path in paths for part in ("--form", f"file=@{path}")]
    form += ["--form-string", f"recipe={json.dumps(recipe or {})}"]
    header = f"Authorization: {server.client.headers['Authorization']}"
    url = f"{server.client.url}/api/v1/studies/{server.client.new_study()}/datasets/"
    curl = ["curl", "--silent", "--noproxy", "*", "--header", header, *form, url]
    dataset = json.loads(subprocess.check_output(curl))
    while dataset.get("status") == "importing":
        dataset = server.client.call("GET", f"datasets/{dataset['id']}/?wait=60")
    if dataset.get("status") != "ready":
        raise RuntimeError(dataset["error"])


def time_import(each: Import, server: Server) -> bool:
    uploads = [Upload(path.name, path) for path in each.paths]
    works: list[Callable[[], object]] = [
        each.read_with_peer,
        lambda: read_table(uploads, each.recipe),
    ]
    rounds = [[least_time(work)[0] for work in works] for _ in range(3)]
    peer, ours = map(min, zip(*rounds, strict=True))
    shell, _ = least_time(lambda: subprocess.check_output(command(each.paths, each.recipe)))
    rest, _ = least_time(lambda: upload(server, each.paths, each.recipe))
    holds = each.most is None or ours <= each.most * peer
    target = f"{each.most}×{'' if holds else ', missed'}" if each.most else "none"
    cells = [each.title, duration(ours), each.peer, duration(peer), f"{ours / peer:.1f}×", target]
    print(f"| {' | '.join([*cells, duration(shell), duration(rest)])} |", flush=True)
    return holds


def measure_memory(title: str, paths: list[Path], recipe: dict[str, Any]) -> bool:
    """Peak resident memory, as Linux counts it."""
    start = time.perf_counter()
    measuring = [sys.executable, "-c", PEAK_OF_COMMAND, *command(paths, recipe)]
    peaks = [1024 * int(subprocess.check_output(measuring))]
    times = [time.perf_counter() - start]
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        start = time.perf_counter()
        upload(server, paths, recipe)
        times.append(time.perf_counter() - start)
        peaks.append(resident(pid=server.process.popen.pid))
    size = sum(path.stat().st_size for path in paths)
    cells = [f"{duration(t)}, {peak / 1e9:.2f} GB" for t, peak in zip(times, peaks, strict=True)]
    print(f"| {title} | {size / 1e9:.1f} GB | {' | '.join(cells)} |", flush=True)
    for path in paths:
        path.unlink()
    return max(peaks) < MOST_BYTES


def main() -> bool:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if "--memory" in sys.argv:
            print("| Export | Size | Command line | `rocservice serve` |\n" + "| --- " * 4 + "|")
            fhir = fhir_export.write_export(folder, 7_000_000)
            holds = measure_memory("7,000,000 FHIR Observations", fhir, fhir_export.RECIPE)
            labs = lab_export.write_export(folder, 62_000_000)
            return measure_memory("62,000,000 laboratory results", labs, lab_export.RECIPE) & holds
        print("| Import | Python | Peer | Its time | Ratio | At most | Command line | REST |")
        print("| --- | ---: | --- | ---: | ---: | ---: | ---: | ---: |")
        with serving(folder) as server:
            outcomes = [time_import(each, server) for each in imports(folder)]
        return all(outcomes)


if __name__ == "__main__":
    sys.exit(not main())
