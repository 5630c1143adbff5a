"""Columns of numbers that a few words, such as "haemolysed", have turned into text."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analyses.importing import Traits
from analyses.importing.cells.detection import SIGN
from analyses.importing.cells.missing import PLAIN_NUMBER
from stats_engine.errors import listed

SAMPLED = 1000
LEAST_SHARE = 0.75
FEWEST_VALUES = 4
"""With fewer different numbers, it is as likely a column of codes."""
NUMBER = f"^({SIGN})?{PLAIN_NUMBER}$"
"""With results such as "<0.01", which nobody must be advised to call missing."""


def stray_words(name: str, values: Any, traits: Traits) -> str | None:
    """Advice in the manner of the reader, which stores such a column as labels without a word."""
    if isinstance(values, np.ndarray) or name in traits.identifiers or name in traits.unusable:
        return None
    cells = pa.array(values, from_pandas=True).drop_null()
    sample = cells[:SAMPLED]
    numbers = sample.filter(pc.match_substring_regex(sample, NUMBER))
    if len(numbers) < LEAST_SHARE * len(sample) or len(pc.unique(numbers)) < FEWEST_VALUES:
        return None
    others = cells.filter(pc.invert(pc.match_substring_regex(cells, NUMBER)))
    # Such as 007, which shows the numbers to be codes.
    words = pc.unique(others.filter(pc.invert(pc.ascii_is_decimal(others))))
    if not len(words):
        return None
    return (
        f"It holds numbers, but also {listed(words[:SAMPLED].to_pylist())}. Correct the file or,"
        " if that means no result, list it in `missing`."
    )
