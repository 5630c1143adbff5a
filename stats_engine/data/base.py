"""What every method's data has in common."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Self

import pandas as pd

from stats_engine.effort import Size
from stats_engine.errors import InputError, quoted
from stats_engine.options import Options
from stats_engine.results import Caution
from stats_engine.spec import Spec


class Data(ABC):
    """What a method receives. Its annotation names the subclass that prepares it."""

    roles: ClassVar[tuple[str, ...]] = ()
    """The keys that the spec's `columns` may have."""

    roles_with_limits: ClassVar[tuple[str, ...]] = ()
    """Those whose values it models, so that the spec's `role_limits` matter."""

    repeating_roles: ClassVar[tuple[str, ...]] = ()
    """Those whose labels are meant to repeat, such as the cases of a reader study."""

    reference_kinds: ClassVar[tuple[str, ...]] = ()
    """Those that it can read. None if it needs no truth."""

    reference_is_optional: ClassVar[bool] = False

    takes_markers: ClassVar[bool] = True

    screens: ClassVar[bool] = False
    """Whether it reads a pattern's columns itself. For any other, the spec comes to list them."""

    directions: ClassVar[tuple[str, ...]] = ("higher", "lower")
    """Those that a marker may have. None if its direction makes no difference."""

    fewest_samples: ClassVar[int] = 1

    is_optional: ClassVar[bool] = False
    """Whether options can stand in for the table, in a spec with no markers and no reference."""

    @classmethod
    @abstractmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        """Raise InputError for whatever cannot be analysed; this runs at submission too."""

    @property
    def sizes(self) -> list[int]:
        """The number of rows in each sample."""
        return []

    def measure(self) -> list[Size]:
        """Each sample, for an estimate of the work."""
        return []

    def cautions(self, options: Options) -> list[Caution]:
        """What preparing the data gave reason to warn of."""
        return []


class NoData(Data):
    """For a method that has only options."""

    @classmethod
    def prepare(cls, frame: pd.DataFrame, spec: Spec, options: Any) -> Self:
        if spec.reference or spec.markers:
            raise InputError(
                f'Method {quoted(spec.method)} reads no data: leave out "reference" and "markers".'
            )
        return cls()
