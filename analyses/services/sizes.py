"""Whether an upload is small enough to read while its request waits."""

import io
import zipfile

from analyses.importing.files.sources import Source, unpack
from analyses.spool import Spool

MOST_BYTES = 32_000_000
MOST_CELLS = 4_000_000


def is_small(spool: Spool) -> bool:
    """Unpacked, that is: an archive, a workbook or a Parquet file can hold 1000 times its size."""
    if spool.size > MOST_BYTES:
        return False
    room = MOST_BYTES
    for source in unpack(spool.uploads()):
        with source.open() as stream:
            content = stream.read(room + 1)
        room -= max(len(content), _declared_size(source, content))
        if room < 0:
            return False
    return True


def _declared_size(source: Source, content: bytes) -> int:
    """A file that does not say is the reader's to judge."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        if source.kind == "excel":
            return sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if source.kind == "parquet":
            layout = pq.read_metadata(pa.BufferReader(content))
            return int(layout.num_rows * layout.num_columns * MOST_BYTES / MOST_CELLS)
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError, pa.ArrowException):
        pass
    return 0
