"""An analysis as one file that can be verified elsewhere. Each download goes on the audit trail."""

import hashlib
import tempfile
from contextlib import ExitStack
from functools import partial
from typing import IO, Any, Literal, NamedTuple

from analyses import storage
from analyses.importing import Traits
from analyses.models import Analysis, Dataset, Role, Status, User
from analyses.reports.archives.manifest import DatasetRecord
from analyses.reports.archives.writing import Data, used_columns, write_archive
from analyses.reports.file import file_name
from analyses.services import audit
from analyses.services.admission import turn_to_read
from analyses.services.errors import Conflict, Forbidden
from analyses.services.roles import role_in
from stats_engine import Frozen


class ArchiveChoice(Frozen):
    table: Literal["used", "all", "none"] = "used"
    """The columns that the analysis read, all the version's, or none. Only owners get any."""


class ArchiveFile(NamedTuple):
    name: str
    content: IO[bytes]
    """Open, and with no name on disk. It goes when it is closed."""


def download_archive(*, actor: User, analysis: Analysis, choice: ArchiveChoice) -> ArchiveFile:
    """Nothing else hands out patients' rows, so that is an owner's decision, as erasing is."""
    role = role_in(actor, analysis.study.group_id)
    if analysis.status not in (Status.SUCCEEDED, Status.ERASED):
        raise Conflict(f"There is no result to archive: this analysis is {analysis.status}.")
    answer, dataset = analysis.read_answer(), analysis.dataset
    columns = _columns(answer, dataset, choice)
    if columns and role != Role.OWNER:
        raise Forbidden(
            "This archive would hold patients' rows, which only an owner of the group may take "
            'away. Ask an owner for it, or take the archive without its table ("table=none").'
        )
    data = _data(dataset) if dataset else None
    with ExitStack() as on_failure, turn_to_read(len(columns) * (data.record.rows if data else 0)):
        file = on_failure.enter_context(tempfile.TemporaryFile())
        manifest = write_archive(file, answer, data, columns)
        held = {"data": manifest.data, "columns": len(columns)}
        sha256 = hashlib.sha256(manifest.text).hexdigest()
        audit.record(actor, "archive.downloaded", analysis, **held, manifest_sha256=sha256)
        on_failure.pop_all()
    file.seek(0)
    name = file_name("archive", str(analysis.pk)[:8], analysis.shown_title, ending="zip")
    return ArchiveFile(name, file)


def _columns(answer: dict[str, Any], dataset: Dataset | None, choice: ArchiveChoice) -> list[str]:
    if dataset is None or dataset.erased_at or choice.table == "none":
        return []
    return list(dataset.columns) if choice.table == "all" else used_columns(answer, dataset.columns)


def _data(dataset: Dataset) -> Data:
    return Data(
        record=DatasetRecord(
            version=dataset.version,
            sha256=dataset.sha256,
            rows=dataset.rows or 0,
            erased_at=dataset.erased_at,
        ),
        columns=dataset.columns,
        load=partial(storage.load_columns, dataset),
        traits=Traits.model_validate(dataset.traits),
        recipe=dataset.recipe,
        report=dataset.report | {"files": dataset.files},
    )
