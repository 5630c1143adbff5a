"""Whom a cutoff that was fixed beforehand calls positive."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats
from stats_engine.core.points import score_sign
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import label_key, label_text
from stats_engine.spec import Marker


class Split(NamedTuple):
    """Who is called positive."""

    cutoff: float | str | None
    """As it is reported."""
    score: float
    inclusive: bool

    def calls(self, scores: Floats) -> NDArray[np.bool_]:
        return scores >= self.score if self.inclusive else scores > self.score


def split_at(marker: Marker, cutoff: float | str, inclusive: bool) -> Split:
    sign, fault = score_sign(marker), f'The "cutoff" {quoted(label_text(cutoff))}'
    if not marker.levels:
        if isinstance(cutoff, str):
            raise InputError(f'{fault} is text, but {quoted(marker.name)} has no "levels".')
        return Split(cutoff, sign * cutoff, inclusive)
    for place, level in enumerate(marker.levels):
        if label_key(level) == label_key(cutoff):
            return Split(label_text(level), sign * place, inclusive=True)
    raise InputError(
        f'{fault} is not among the "levels" of {quoted(marker.name)}: {listed(marker.levels)}.'
    )
