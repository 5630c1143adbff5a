"""What an archive holds. Later releases must read every format that was ever written."""

import builtins
import hashlib
from datetime import datetime
from typing import IO, Annotated, Final, Literal, Self
from uuid import UUID

from pydantic import Field, NonNegativeInt, StringConstraints, model_validator

from stats_engine import Frozen

FORMAT: Final = "rocservice-archive"
FORMAT_VERSION = 1
CHUNK_BYTES = 2**20

MANIFEST = "manifest.json"
README = "README.txt"
TABLE = "table.parquet"
SPEC = "spec.json"
RESULT = "result.json"
RECIPE = "recipe.json"
IMPORT_REPORT = "import-report.json"

Sha256 = Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")]
Member = Literal[
    "README.txt", "table.parquet", "spec.json", "result.json", "recipe.json", "import-report.json"
]
Holding = Literal["all_columns", "used_columns", "withheld", "erased", "not_needed"]


class Checksum(Frozen):
    bytes: NonNegativeInt
    sha256: Sha256

    @classmethod
    def of_copy(cls, source: IO[builtins.bytes], target: IO[builtins.bytes]) -> Self:
        digest, size = hashlib.sha256(), 0
        while chunk := source.read(CHUNK_BYTES):
            digest.update(chunk)
            size += target.write(chunk)
        return cls(bytes=size, sha256=digest.hexdigest())


class DatasetRecord(Frozen):
    """The whole table that was analysed."""

    version: int | None
    """Null if no server stored it."""
    sha256: Sha256
    rows: NonNegativeInt
    erased_at: datetime | None = None


class Manifest(Frozen):
    format: Literal["rocservice-archive"] = FORMAT
    format_version: int = Field(FORMAT_VERSION, ge=1, le=FORMAT_VERSION)
    analysis: UUID | None
    result_sha256: Sha256
    data: Holding
    dataset: DatasetRecord | None
    table_sha256: Sha256 | None
    """Of the columns that are here, in the form of a version's hash."""
    files: dict[Member, Checksum]

    @model_validator(mode="after")
    def _holds_what_it_says(self) -> Self:
        has_table = self.data in ("all_columns", "used_columns")
        is_whole = (
            {SPEC, RESULT} <= self.files.keys()
            and has_table == (TABLE in self.files) == (self.table_sha256 is not None)
            and (self.dataset is None) == (self.data == "not_needed")
        )
        if not is_whole:
            raise ValueError("Its entries contradict one another.")
        return self

    @property
    def text(self) -> bytes:
        """As it is written. Its hash stands for the whole archive."""
        return self.model_dump_json(indent=2).encode()

    @property
    def account_of_data(self) -> str:
        erased_at = self.dataset and self.dataset.erased_at
        day = f" on {erased_at.day} {erased_at:%b %Y}" if erased_at else ""
        return ACCOUNTS[self.data].format(day=day)


ACCOUNTS: dict[Holding, str] = {
    "all_columns": "It holds the whole table, whose hash is that of the dataset version.",
    "used_columns": "It holds every row, but only the columns that the analysis read.",
    "withheld": "It was downloaded without its table. An owner of the study can include that.",
    "erased": "The data were erased{day}, so it holds their hash and no table.",
    "not_needed": "This analysis reads no data, so it holds no table.",
}
