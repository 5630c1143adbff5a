"""The AUC at a time, by inverse probability of censoring weights, in O(n).

Uno et al. (2007) JASA 102:527; Blanche, Dartigues and Jacqmin-Gadda (2013) Stat Med 32:5381.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from stats_engine.core.blocks import Blocks
from stats_engine.core.kernels import Floats
from stats_engine.core.weighted import WeightedCurve, weighted_curve
from stats_engine.methods.models.time_dependent.follow_up import (
    CENSORED,
    COMPETING,
    EVENT,
    FollowUp,
)


@dataclass(frozen=True)
class Weights:
    """How much each subject counts as a case, and as a control, at one time."""

    follow_up: FollowUp
    n_ended: int
    as_case: Floats
    as_control: Floats

    @classmethod
    def at(cls, time: float, follow_up: FollowUp, *, competing_are_controls: bool) -> Self:
        n_ended = follow_up.n_ended(time)
        status, weights = follow_up.status[:n_ended], follow_up.weights[:n_ended]
        as_case, as_control = np.zeros((2, follow_up.times.size))
        as_case[:n_ended] = weights * (status == EVENT)
        as_control[n_ended:] = 1 / follow_up.uncensored_at(time)
        if competing_are_controls:
            as_control[:n_ended] = weights * (status == COMPETING)
        return cls(follow_up, n_ended, as_case, as_control)

    def curve(self, blocks: Blocks) -> WeightedCurve:
        return weighted_curve(blocks, self.as_case, self.as_control)

    def deviations(self, curve: WeightedCurve) -> Floats:
        """Each subject's influence on the area, scaled so that the squares add up to a variance."""
        placed, n = curve.placements(), self.as_case.size
        direct = self.as_case * (placed.cases - curve.auc) / curve.case_weight
        direct += self.as_control * (placed.controls - curve.auc) / curve.control_weight
        return (direct + self._through_censoring(direct)) * math.sqrt(n / (n - 1))

    def _through_censoring(self, direct: Floats) -> Floats:
        """Each subject also moves the censoring curve, and so the weights of those who stay."""
        follow_up, steps = self.follow_up, self.follow_up.steps
        passed = np.bincount(steps, direct).cumsum()
        jumps = (passed[-1] - passed) / follow_up.n_exposed
        jumps[steps[self.n_ended - 1] + 1 :] = 0
        expected = jumps * follow_up.n_censored / follow_up.n_exposed
        before = expected.cumsum() - expected
        own = (follow_up.status == CENSORED) * (jumps - expected)[steps]
        return np.asarray(own - before[steps])
