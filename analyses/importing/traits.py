"""What an import learns about a table that its cells do not show. It is stored with them."""

from typing import Literal

from pydantic import Field

from analyses.importing.recipe import DecimalSign
from stats_engine import Frozen, stand_in
from stats_engine.labels import label_text


class Limit(Frozen):
    value: float
    inclusive: bool
    """Whether a result at the limit counts as beyond it, as after "<=5"."""
    count: int
    """The results beyond it, all stored as one number."""


class DetectionLimits(Frozen):
    low: Limit | None = None
    high: Limit | None = None

    @property
    def sides(self) -> dict[Literal[-1, 1], Limit]:
        """The limits that there are, by their direction: -1 is down and 1 is up."""
        both: dict[Literal[-1, 1], Limit | None] = {-1: self.low, 1: self.high}
        return {side: limit for side, limit in both.items() if limit}

    @property
    def labels(self) -> dict[str, str]:
        """What the results beyond each limit are called, by their stand-in: {"4.5": ">=3"}."""
        return {
            label_text(stand_in(limit.value, side)): (
                f"{'<' if side < 0 else '>'}{'=' * limit.inclusive}{label_text(limit.value)}"
            )
            for side, limit in self.sides.items()
        }

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        return self.low.value if self.low else None, self.high.value if self.high else None


class Traits(Frozen):
    unusable: dict[str, str] = Field(default_factory=dict)
    """Why a column cannot be analysed, by its name."""
    limits: dict[str, DetectionLimits] = Field(default_factory=dict)
    subject: str | None = None
    """The column that tells subjects apart."""
    repeats: bool = False
    """Whether some subject has several rows."""
    pseudonyms: tuple[str, ...] = ()
    """Columns of ids that are stored as pseudonyms."""
    retained: tuple[str, ...] = ()
    """Identifying columns that are stored as they were."""
    recurring_rows: Literal["keep", "merge", "replace"] | None = None
    """What becomes of a row whose subject or encounter is there already, if the recipe says."""
    encounter: str | None = None
    """The recipe's `encounter`. A row that comes again with its id replaces the earlier one."""
    decimal: DecimalSign | None = None
    """The recipe's `read.decimal`."""
    decimal_commas: tuple[str, ...] = ()
    """Numeric columns that were written with decimal commas."""
    real: tuple[float, ...] = ()
    """The recipe's `read.real`."""

    @property
    def row_key(self) -> str | None:
        """The column by which an appended row is known to be there already."""
        if self.encounter or self.recurring_rows not in ("merge", "replace"):
            return self.encounter
        has_index = self.recurring_rows == "replace" and "encounter" in self.pseudonyms
        return "encounter" if has_index else self.subject

    @property
    def identifiers(self) -> tuple[str, ...]:
        return self.pseudonyms + self.retained
