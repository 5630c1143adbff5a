"""The data of `roc`."""

from dataclasses import dataclass
from typing import Self

import pandas as pd

from stats_engine.data.samples import BinaryData
from stats_engine.data.screens import Screen
from stats_engine.effort import Size
from stats_engine.errors import InputError, quoted
from stats_engine.methods.empirical.roc.schema import BEST_FEW, RocOptions
from stats_engine.spec import MAX_MARKERS, Spec


@dataclass(frozen=True)
class RocData(BinaryData):
    roles = ("group", "cluster")
    screens = True

    screen: Screen | None = None
    """In place of `samples`, where a pattern chose the markers."""

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: RocOptions) -> Self:
        if not spec.patterns:
            return super().prepare(frame, spec, options)
        if spec.columns.get("group"):
            raise InputError('A pattern cannot be screened by "group". Give one marker instead.')
        screen = Screen.read(frame, spec)
        if len(screen.names) > MAX_MARKERS and (slow := options.resampling):
            raise InputError(
                f'"{slow[0]}" needs the bootstrap, which a screen offers for at most '
                f"{MAX_MARKERS:,} markers, and {quoted(spec.patterns[0].pattern)} makes them "
                f"{len(screen.names):,}. Screen without it, then ask for it on the best."
            )
        return cls(screen.truth.classes, [], screen=screen)

    @property
    def sizes(self) -> list[int]:
        if not self.screen:
            return super().sizes
        return [self.screen.n_rows] * min(len(self.screen.names), BEST_FEW)

    def measure(self) -> list[Size]:
        if not self.screen:
            return super().measure()
        rows, n = self.screen.n_rows, len(self.screen.names)
        size = Size(rows, rows, n_samples=n, clustered=bool(self.screen.truth.clusters))
        return [size] * len(self.sizes) + [size._replace(has_curve=False)] * (n - len(self.sizes))
