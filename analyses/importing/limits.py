"""How large a table may be. Each limit is checked before the cells are parsed."""

from stats_engine import InputError

MAX_FILE_BYTES = 2_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 500_000_000


def refuse_above(limit: int, count: int, unit: str) -> None:
    if count > limit:
        raise InputError(
            f"It has {count:,} {unit}, and the limit is {limit:,}. "
            "Export only the rows and columns that the study needs."
        )
