"""`rocservice verify`: an archive's hashes and result, with no server."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rocservice.cli import inputs, terminal

if TYPE_CHECKING:
    from analyses.reports.archives.manifest import Manifest
    from analyses.reports.archives.verifying import Verdict, Verification

# 1 is left to Python, so that a crash cannot pass for a verdict.
EXIT_CODES: "dict[Verdict, int]" = {
    "identical": 0,
    "unreadable": inputs.BAD_INPUT,
    "different": 3,
    "damaged": 4,
    "not_rerun": 5,
}


def verify(
    archive: Annotated[
        Path, typer.Argument(exists=True, help="The zip file, or the folder it was unpacked to.")
    ],
    as_json: inputs.AsJSON = False,
    threads: Annotated[int | None, typer.Option(min=1, max=1024, help="Default: all.")] = None,
) -> None:
    """Check an analysis's archive and run it again, with no server.

    Exits with 0 if the result is identical, 2 if the file cannot be read as an archive, 3 if the
    result differs, 4 if the archive is damaged, and 5 if it is intact but cannot be run again.
    """
    from analyses.reports.archives import verifying
    from stats_engine import Driver

    with terminal.progress_bar("Verifying") as on_progress:
        found = verifying.verify(archive, Driver(threads, on_progress))
    if as_json:
        print(found.model_dump_json())
    elif found.manifest:
        _show(found, found.manifest)
    else:
        terminal.show_refusal(found.message)
    raise typer.Exit(EXIT_CODES[found.verdict])


def _show(found: "Verification", manifest: "Manifest") -> None:
    terminal.show_finding(found.message, [])
    if found.differences:
        print(manifest.account_of_data)
        for table in found.differences.tables:
            terminal.show_table(table, numeric=False)
        if not found.differences.software:
            print("The software is the same as it was.")
    dataset = manifest.dataset
    unchecked = "" if manifest.data == "all_columns" else " (as stated; needs the whole table)"
    recorded = {
        "Manifest's SHA-256": found.manifest_sha256,
        "Analysis": manifest.analysis,
        "Result's SHA-256": manifest.result_sha256,
        "Data version": dataset and dataset.version,
        "Table's SHA-256": dataset and dataset.sha256 + unchecked,
    }
    print()
    terminal.show_finding(found.caveat or "", [])
    for label, value in recorded.items():
        if value:
            print(f"  {label:20}{value}")  # not in a grid, which would break a hash in two
