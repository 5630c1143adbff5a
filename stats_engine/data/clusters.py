"""Which rows belong together, as the two eyes or the repeat visits of one subject do."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

Members = NDArray[np.uint32]


@dataclass(frozen=True)
class Clusters:
    """The cluster of each case and of each control. One cluster may hold both."""

    cases: Members
    controls: Members
    occupied: NDArray[np.intp]
    """The clusters that have a row."""
    n_by_class: tuple[int, int]
    """How many have a case, and how many a control."""

    @classmethod
    def of(cls, cases: Members, controls: Members) -> Self:
        size = 1 + int(max(cases.max(initial=0), controls.max(initial=0)))
        has_case, has_control = np.zeros((2, size), np.bool_)
        has_case[cases] = has_control[controls] = True
        n_by_class = int(np.count_nonzero(has_case)), int(np.count_nonzero(has_control))
        return cls(cases, controls, np.flatnonzero(has_case | has_control), n_by_class)

    def without(self, cases: NDArray[np.bool_], controls: NDArray[np.bool_]) -> Self:
        if not (cases.any() or controls.any()):
            return self
        return self.of(self.cases[~cases], self.controls[~controls])
