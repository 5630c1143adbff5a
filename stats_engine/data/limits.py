"""What cannot be asked of a marker that has detection limits."""

from collections.abc import Iterable

import pandas as pd

from stats_engine.data.columns import read_scores
from stats_engine.errors import InputError, quoted
from stats_engine.labels import label_text
from stats_engine.spec import Marker


def refuse_beyond_limits(marker: Marker, option: str, values: Iterable[float]) -> None:
    low, high = marker.measurable
    for value in values:
        if not low <= value <= high:
            side, limit = ("below", low) if value < low else ("above", high)
            raise InputError(
                f'"{option}" has {label_text(value)}, which is {side} the detection limit '
                f"{label_text(limit)} of {quoted(marker.name)}. Results {side} that limit cannot "
                'be told apart: give a value within the "limits".'
            )


def refuse_undecidable(
    frame: pd.DataFrame, marker: Marker, option: str, cutoffs: list[float], *, equal_is_above: bool
) -> None:
    """Refuse cutoffs that could divide a tied group.

    The group may hold its limit, as results of "<=0.01" do, unless that value was also measured.
    """
    refuse_beyond_limits(marker, option, cutoffs)
    limit = marker.measurable[0 if equal_is_above else 1]
    if limit not in cutoffs:
        return
    values = read_scores(frame[marker.column], marker.model_copy(update={"direction": "higher"}))
    beyond = values < limit if equal_is_above else values > limit
    if beyond.any() and limit not in values:
        sign, side = ("<=", "above") if equal_is_above else (">=", "below")
        raise InputError(
            f'"{option}" has {label_text(limit)}, the detection limit of {quoted(marker.name)}. '
            f'A result of "{sign}{label_text(limit)}" could lie on either side of it: give a '
            f"value just {side} the limit."
        )
