"""Whether overlapping exports were appended to a table that cannot tell which rows it has already.

Rows may be equal by chance. How often shows within each export, where no row is a copy.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import pdtrc

from analyses.importing import Traits
from analyses.models import Dataset
from analyses.services.admission import MOST_CELLS_LOADED
from analyses.services.monitors.profiles import Feed

CHANCE = 1e-4
LEEWAY = 1.5  # times the equal pairs expected, which are only estimated
UNSEEN_PAIRS = 3  # the rule of three: seeing no equal pair does not rule them out

FINDING = (
    "Rows that were appended repeat earlier ones, and would be counted twice. In the recipe, name "
    "the column that identifies each encounter, or upload the whole history as one table."
)

Hashes = NDArray[np.uint64]


def has_copies(feed: Feed, *, since_version: int) -> bool:
    traits = Traits.model_validate(feed.dataset.traits)
    ends = feed.batch_ends()
    appends = [version for version in list(ends)[1:] if version > since_version]
    if traits.row_key or not appends:
        return False
    uploads = Dataset.objects.filter(study=feed.dataset.study_id, version__in=appends)
    if any(each["code"] == "copied_rows" for upload in uploads for each in upload.warnings):
        return True
    places = np.arange(feed.dataset.rows or 0)
    batches = np.searchsorted(np.maximum.accumulate(list(ends.values())), places, side="right")
    periods = _hashes(feed, [feed.period_column] if feed.period_column else [])
    first_new = len(ends) - len(appends)
    return any(
        _recur_beyond_chance(_hashes(feed, names), periods, batches, first_new)
        for names in _likenesses(feed, traits)
    )


def _likenesses(feed: Feed, traits: Traits) -> list[list[str]]:
    """The columns in which a copy may be equal. Never the outcome, which gets corrected.

    All the others tell rows apart best, unless one of them is the day of the export.
    """
    outcomes = {feed.stored_name(name) for name in feed.outcome_columns}
    used = [name for name in feed.spec.used_columns if name not in feed.outcome_columns]
    everything = [name for name in feed.dataset.columns if name not in outcomes]
    few = used + [name for name in traits.identifiers if name in feed.dataset.columns]
    is_large = len(everything) * (feed.dataset.rows or 0) > MOST_CELLS_LOADED
    return [few] if is_large else [few, everything]


def _hashes(feed: Feed, names: list[str]) -> Hashes:
    hashes = np.zeros(feed.dataset.rows or 0, np.uint64)
    for name in names:
        column = pd.util.hash_pandas_object(feed.column(name), index=False).to_numpy()
        hashes = hashes * np.uint64(1_000_003) + column
    return hashes


def _recur_beyond_chance(
    rows: Hashes, periods: Hashes, batches: NDArray[np.intp], first_new: int
) -> bool:
    equal_within, equal_across = _pairs(rows, batches, first_new)
    all_within, all_across = _pairs(periods, batches, first_new)
    expected = all_across * (equal_within + UNSEEN_PAIRS) / max(all_within, 1)
    return equal_across > 0 and bool(pdtrc(equal_across - 1, LEEWAY * expected) < CHANCE)


def _pairs(keys: Hashes, batches: NDArray[np.intp], first_new: int) -> tuple[int, int]:
    """Of rows with one key: those within a batch, and those of a new batch with an earlier one."""
    counts = pd.DataFrame({"key": keys, "batch": batches}).groupby(["key", "batch"]).size()
    before = counts.groupby(level="key").cumsum() - counts
    is_new = counts.index.get_level_values("batch") >= first_new
    return int((counts * (counts - 1) // 2).sum()), int((counts * before)[is_new].sum())
