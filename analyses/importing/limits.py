"""How large an upload may be. Each limit is checked before the memory is spent."""

from stats_engine import InputError

MAX_FILE_BYTES = 20_000_000_000
MAX_UNPACKED_BYTES = 100_000_000_000
MAX_EXPANSION = 200
"""How many times its size an archive may unpack to, once past `SMALL_ARCHIVE_BYTES`."""
SMALL_ARCHIVE_BYTES = 500_000_000
MAX_FILES = 200_000
MAX_ARCHIVE_DEPTH = 3

MAX_ROWS = 20_000_000
MAX_CELLS = 500_000_000
MAX_TABLE_BYTES = 8_000_000_000
"""These three hold for a table that is kept in memory."""
MAX_STREAMED_ROWS = 2_000_000_000
MAX_COLUMNS = 100_000
MAX_ROW_BYTES = 16_000_000
MAX_RATING_COLUMNS = 2_000
"""In all files and sheets of a reader study."""

MAX_LOADED_CELLS = 50_000_000
"""Of a sheet, a statistical file or JSON rows, none of which is read a part at a time."""
MAX_JSON_BYTES = 1_000_000_000
MAX_PARSER_BYTES = 6_000_000_000
"""The memory that the parser of a workbook, or of another binary format, may take."""


def refuse_above(limit: int, count: int, unit: str) -> None:
    if count > limit:
        raise InputError(
            f"It has at least {count:,} {unit}, and the limit is {limit:,}. "
            "Export only the rows and columns that the study needs."
        )
