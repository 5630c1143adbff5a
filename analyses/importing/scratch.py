"""Folders for what an import must put on disk. They hold patients' data, so none may linger."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

PREFIX = "rocservice-import-"
SECONDS_TO_LOCK = 10


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Readable by its owner alone, and removed afterwards."""
    remove_abandoned_folders()
    with tempfile.TemporaryDirectory(prefix=PREFIX) as name, _lock(Path(name)):
        yield Path(name)


def remove_abandoned_folders() -> None:
    """Those of processes that were killed: the system has dropped their locks."""
    for folder in Path(tempfile.gettempdir()).glob(f"{PREFIX}*"):
        with suppress(OSError):  # it is in use, somebody else's, or has just gone
            if not folder.is_symlink() and time.time() - folder.stat().st_mtime > SECONDS_TO_LOCK:
                _lock(folder).acquire().lock.release()
                shutil.rmtree(folder)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder / "lock", blocking=False)
