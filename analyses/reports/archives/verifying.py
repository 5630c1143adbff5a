"""Whether an archive's table and spec still give its result."""

from pathlib import Path
from typing import Literal

import stats_engine
from analyses.reports.archives.manifest import Manifest
from analyses.reports.archives.reading import Archive, Damaged, read_archive
from stats_engine import METHODS, Driver, InputError
from stats_engine.discrepancy import Discrepancy, discrepancy
from stats_engine.results import Output

Verdict = Literal["identical", "different", "not_rerun", "damaged", "unreadable"]
INTACT = "Every hash holds"


class Verification(Output):
    verdict: Verdict
    message: str
    manifest: Manifest | None = None
    """Null unless every hash holds."""
    differences: Discrepancy | None = None
    """Null unless it was run again."""


def verify(path: Path, driver: Driver | None = None) -> Verification:
    try:
        return _rerun(read_archive(path), driver)
    except Damaged as error:
        return Verification(verdict="damaged", message=str(error))
    except (InputError, OSError) as error:
        return Verification(verdict="unreadable", message=str(error))


def _rerun(archive: Archive, driver: Driver | None) -> Verification:
    manifest, provenance = archive.manifest, archive.answer["provenance"]
    if manifest.data in ("withheld", "erased"):
        return _not_rerun(manifest, manifest.account_of_data)
    method = METHODS.get(provenance["method"])
    if not method or method.version < provenance["method_version"]:
        return _not_rerun(manifest, "Its method is newer than this rocservice. Upgrade rocservice.")
    try:
        again = stats_engine.run(archive.frame, provenance["spec"], driver).to_dict()
    except InputError as error:
        release = provenance["software"].get("rocservice")
        return _not_rerun(manifest, f"It was made by rocservice {release}, and now: {error}")
    differences = discrepancy(archive.answer, again)
    is_identical = again["provenance"]["result_sha256"] == manifest.result_sha256
    return Verification(
        verdict="identical" if is_identical else "different",
        message=f"Identical. {INTACT}, and running the analysis again gave the same result."
        if is_identical
        else f"Not identical. {INTACT}, but running the analysis again gave another result.",
        manifest=manifest,
        differences=differences,
    )


def _not_rerun(manifest: Manifest, why: str) -> Verification:
    message = f"{INTACT}, but the analysis could not be run again. {why}"
    return Verification(verdict="not_rerun", message=message, manifest=manifest)
