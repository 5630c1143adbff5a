"""The pilot study of `mrmc_power`, where there is one."""

from dataclasses import dataclass
from typing import ClassVar, Self

import pandas as pd

from stats_engine.core.driver import Driver, Run
from stats_engine.core.readers.ratings import Ratings
from stats_engine.data.base import Data
from stats_engine.data.readings import SEE_DESIGN
from stats_engine.effort import Size
from stats_engine.errors import InputError, listed, quoted
from stats_engine.methods.readers.mrmc_power.designs import refuse_impossible
from stats_engine.methods.readers.mrmc_power.pilot import analysed
from stats_engine.methods.readers.mrmc_power.schema import MrmcPowerOptions, Variances
from stats_engine.options import Options
from stats_engine.results import Caution
from stats_engine.spec import Spec


@dataclass(frozen=True)
class PilotData(Data):
    roles: ClassVar[tuple[str, ...]] = Ratings.roles
    repeating_roles: ClassVar[tuple[str, ...]] = Ratings.repeating_roles
    reference_kinds: ClassVar[tuple[str, ...]] = Ratings.reference_kinds
    is_optional: ClassVar[bool] = True

    ratings: Ratings | None

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: MrmcPowerOptions) -> Self:
        if (has_pilot := bool(spec.used_columns)) == bool(options.components):
            raise InputError(
                f'Method {quoted(spec.method)} needs either "components", or else pilot data with '
                f"a reference, a rating and their columns{', but not both' * has_pilot}."
            )
        if options.components:
            refuse_impossible(Variances(**vars(options.components)), options)
            return cls(None)
        ratings = Ratings.prepare(frame, spec, options)
        _refuse_design(ratings)
        # The plain jackknife is quick, and shows as well as any whether anything varies.
        quick = {"covariance": "jackknife", "measure": options.measure.removeprefix("binormal_")}
        _, variances = analysed(ratings, options.model_copy(update=quick), Run(0, Driver(1)))
        refuse_impossible(variances, options)
        return cls(ratings)

    @property
    def sizes(self) -> list[int]:
        return self.ratings.sizes if self.ratings else []

    def measure(self) -> list[Size]:
        return self.ratings.measure() if self.ratings else []

    def cautions(self, options: Options) -> list[Caution]:
        return self.ratings.cautions(options) if self.ratings else []


def _refuse_design(ratings: Ratings) -> None:
    if len(ratings.modalities) != 2:
        remedy = 'Name two in "modalities"' if ratings.modalities[2:] else 'Give their "modality"'
        raise InputError(
            f"A pilot needs two modalities, but this has {listed(ratings.modalities)}. {remedy}."
        )
    if len(ratings.readers) < 2:
        raise InputError(
            'A pilot needs at least 2 labels of "reader": one cannot show how readers vary.'
        )
    if ratings.design != "factorial":
        raise InputError(
            "A pilot must be factorial, with every case read by every reader in both modalities, "
            f"but its design is {quoted(ratings.design)}. Keep only the cases that all have read. "
            f"{SEE_DESIGN}"
        )
