"""How far the latest looks at a measure lie below all that came before them.

A look is a period, with any that were carried into it; look 0 is the baseline. Every figure comes
from running sums, so none can depend on a later look.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from stats_engine.core.kernels import Floats
from stats_engine.methods.monitoring.drift.readings import Influences, Reading

LONGEST_WINDOW = 12
GREATEST_SKEW = 3  # beyond this, Wilson and Hilferty's quantile stops rising with it

Looks = NDArray[np.intp]


@dataclass(frozen=True)
class Track:
    """One measure, look by look. The sizes and sums of powers have a column for each `Part`."""

    values: Floats
    sizes: Floats
    squares: Floats
    cubes: Floats
    covariance: Floats | None
    """Between the looks, from their clusters."""

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> Self:
        sizes, squares, cubes = np.array([each.parts for each in readings]).transpose(2, 0, 1)
        influences = [each.influences for each in readings if each.influences]
        covariance = _covariance(influences) if influences else None
        return cls(np.array([each.value for each in readings]), sizes, squares, cubes, covariance)

    @property
    def weights(self) -> Floats:
        return np.asarray(1 / (1 / self.sizes).sum(axis=1))

    def mirrored(self) -> Self:
        """A rise becomes a fall."""
        return replace(self, values=-self.values, cubes=-self.cubes)

    def take(self, looks: Looks) -> "Track":
        covariance = None if self.covariance is None else self.covariance[np.ix_(looks, looks)]
        columns = self.values, self.sizes, self.squares, self.cubes
        values, sizes, squares, cubes = (column[looks] for column in columns)
        return Track(values, sizes, squares, cubes, covariance)


@dataclass(frozen=True)
class Windows:
    """A row for each look after the baseline, and a column for each window that ends with it.

    Those are the last 1 to `LONGEST_WINDOW` looks, and all since the baseline.
    """

    lengths: Looks
    before: Floats
    after: Floats
    se: Floats
    """Of the loss, `before - after`, if nothing has changed."""
    skew: Floats
    last_share: Floats
    """Of the window's weight, what its last look has."""

    def loss_at(self, z: Floats) -> Floats:
        """The loss that is as unlikely as a normal deviate of z (Wilson and Hilferty 1931)."""
        shifted = z - self.skew / 6
        return self.se * shifted * (1 + self.skew * shifted / 6 + (self.skew * shifted) ** 2 / 108)


def windows_of(track: Track) -> Windows:
    last = np.arange(1, track.values.size)[:, None]
    lengths = np.minimum(np.append(np.arange(1, LONGEST_WINDOW + 1), track.values.size), last)
    split, weights = last - lengths, track.weights

    def on_either_side(terms: Floats) -> tuple[Floats, Floats]:
        running = terms.cumsum(axis=0)
        return running[split], running[last] - running[split]

    early, late = on_either_side(weights)
    # From the baseline's value, so that a measure that never moves has a loss of exactly 0.
    moves = track.values - track.values[0]
    moved_early, moved_late = on_either_side(weights * moves)

    def cumulant(order: int, per_unit: Floats) -> Floats:
        """Of the loss, from that of one unit of size in each part."""
        ahead, within = on_either_side(weights[:, None] ** order / track.sizes ** (order - 1))
        factors = ahead / early[..., None] ** order + within / (-late[..., None]) ** order
        return np.asarray((per_unit[last] * factors).sum(axis=2))

    # The spread is pooled over all looks so far, as in a permutation test: with few cases, a
    # period's own spread rises and falls with its estimate.
    sizes = track.sizes.cumsum(axis=0)
    between = (weights * moves**2).cumsum() - (weights * moves).cumsum() ** 2 / weights.cumsum()
    variance = cumulant(2, (track.squares.cumsum(axis=0) + between.clip(0)[:, None]) / sizes)
    third = cumulant(3, track.cubes.cumsum(axis=0) / sizes)
    inflation = _design_effects(track, split, last, early, late)
    skew = _ratio(third, variance**1.5) * np.sqrt(inflation)
    return Windows(
        lengths=lengths,
        before=track.values[0] + moved_early / early,
        after=track.values[0] + moved_late / late,
        se=np.sqrt(variance * inflation),
        skew=skew.clip(0, GREATEST_SKEW),
        last_share=weights[last] / late,
    )


def _design_effects(track: Track, split: Looks, last: Looks, early: Floats, late: Floats) -> Floats:
    """The factor by which clusters inflate each loss's variance. One may span several looks."""
    if track.covariance is None:
        return np.ones(split.shape)
    weights = track.weights

    def variances(covariance: Floats) -> Floats:
        corner = (np.outer(weights, weights) * covariance).cumsum(axis=0).cumsum(axis=1)
        ahead, across = corner[split, split], corner[split, last] - corner[split, split]
        within = corner[last, last] - 2 * across - ahead
        return np.asarray(ahead / early**2 - 2 * across / (early * late) + within / late**2)

    independent = np.diag((track.squares / track.sizes**2).sum(axis=1))
    return _ratio(variances(track.covariance), variances(independent)).clip(1)


def _covariance(looks: Sequence[Influences]) -> Floats:
    from scipy.sparse import csr_array  # slow to import, and needed only with clusters

    clusters, totals = (np.concatenate(column) for column in zip(*looks, strict=True))
    starts = np.cumsum([0, *(look.clusters.size for look in looks)])
    by_look = csr_array((totals, clusters, starts))
    return np.asarray((by_look @ by_look.T).toarray())


def _ratio(above: Floats, below: Floats) -> Floats:
    """0 where there is no variance."""
    return np.asarray(np.divide(above, below, out=np.zeros(above.shape), where=below > 0))
