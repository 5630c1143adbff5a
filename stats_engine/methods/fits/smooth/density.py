"""The curve of two Gaussian kernel estimates (Zou, Hall and Shapiro 1997), in linear time.

A fast Gauss transform (Greengard and Strain 1991) turns a class's smoothed distribution function
into one polynomial for each cell of one bandwidth, right to about 1e-9. Cells far from every
value are left out, so outliers cost little. Positions are negated scores, so that the share
called positive rises with them.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from stats_engine.core.fits.curves import SmoothCurve, quadrature
from stats_engine.core.kernels import Floats, kernel

N_TERMS = 12
REACH = 6  # in cells; beyond it a kernel is 0 or 1 to within 1e-9
NORMAL_IQR = 1.34


def _expansion() -> Floats:
    """[j, N_TERMS·c + i] is the coefficient of dʲ·eⁱ in Φ(c − REACH + e − d)."""
    offsets = np.arange(-REACH, REACH + 1.0)[:, None]
    j, i = np.arange(N_TERMS)[:, None, None], np.arange(N_TERMS)
    density = np.exp(-(offsets**2) / 2) / math.sqrt(2 * math.pi)
    higher = special.eval_hermitenorm(np.maximum(i + j - 1, 0), -offsets) * density
    derivatives = np.where(i + j == 0, special.ndtr(offsets), higher)
    terms = derivatives * (-1.0) ** j / (special.factorial(i) * special.factorial(j))
    return np.ascontiguousarray(terms.reshape(N_TERMS, -1))


EXPANSION = _expansion()


class Masses(NamedTuple):
    """One class: its distinct positions, rising, and how many subjects have each."""

    positions: Floats
    counts: Floats


class Smoothed(NamedTuple):
    bandwidth: float
    centres: Floats
    polynomials: Floats
    """For each cell, in the distance from its centre in bandwidths, lowest power first."""


@dataclass(frozen=True)
class KernelCurve(SmoothCurve):
    """Each pair has the controls first."""

    masses: tuple[Masses, Masses]
    smoothed: tuple[Smoothed, Smoothed]

    def auc_deviate(self) -> float:
        """The mean over all pairs of Φ((case − control)/√(sum of the squared bandwidths))."""
        controls, cases = self.masses
        both = math.hypot(*(each.bandwidth for each in self.smoothed))
        beaten_by = smoothed_at(smooth_class(cases, both), controls.positions)[0]
        return float(special.ndtri((beaten_by * controls.counts).sum() / controls.counts.sum()))

    def other_deviates(self, side: int, shares: Floats) -> Floats:
        cuts = smoothed_quantiles(self.smoothed[side], shares)
        return np.asarray(special.ndtri(smoothed_at(self.smoothed[1 - side], cuts)[0]))

    def area_over(self, side: int, low: float, high: float) -> float:
        own, other = self.smoothed[side], self.smoothed[1 - side]
        edges = [
            each.centres + end * each.bandwidth for each in (own, other) for end in (-0.5, 0.5)
        ]
        limits = smoothed_quantiles(own, np.array([low, high]))
        start, stop = np.clip(limits, edges[0][0], edges[1][-1])
        cuts, weights = quadrature(start, stop, np.concatenate(edges))
        return float((smoothed_at(own, cuts)[1] * smoothed_at(other, cuts)[0] * weights).sum())


@kernel
def silverman_bandwidth(masses: Masses, sd: float) -> float:
    """Silverman's (1986) rule of thumb."""
    n = masses.counts.sum()
    spread = (_quantile(masses, 0.75 * (n - 1)) - _quantile(masses, 0.25 * (n - 1))) / NORMAL_IQR
    return float(0.9 * (min(sd, spread) if spread > 0 else sd) * n**-0.2)


@kernel
def smooth_class(masses: Masses, bandwidth: float) -> Smoothed:
    cells, centres, moments = _boxes(masses, bandwidth)
    n_cells, total = cells[-1] + REACH + 1, masses.counts.sum()
    all_centres, flat = np.empty(n_cells), np.zeros(n_cells * N_TERMS)
    passed = np.zeros(n_cells + 1)
    for box in range(cells.size):
        first = cells[box] - REACH
        for offset in range(2 * REACH + 1):
            all_centres[first + offset] = centres[box] + (offset - REACH) * bandwidth
        near = flat[first * N_TERMS :]
        for j in range(N_TERMS):
            moment = moments[box, j] / total
            for i in range(EXPANSION.shape[1]):
                near[i] += moment * EXPANSION[j, i]
        passed[first + 2 * REACH + 1] = moments[box, 0]
    so_far = 0.0
    for cell in range(n_cells):
        so_far += passed[cell]
        flat[cell * N_TERMS] += so_far / total
    return Smoothed(bandwidth, all_centres, flat.reshape(n_cells, N_TERMS))


@kernel
def smoothed_at(smoothed: Smoothed, cuts: Floats) -> tuple[Floats, Floats]:
    """The distribution function and the density; fastest where `cuts` are in order."""
    bandwidth, centres, polynomials = smoothed
    shares, densities, cell = np.empty(cuts.size), np.zeros(cuts.size), 0
    for k in range(cuts.size):
        while cell > 0 and (cuts[k] - centres[cell]) < -bandwidth / 2:
            cell -= 1
        while cell + 1 < centres.size and (cuts[k] - centres[cell + 1]) >= -bandwidth / 2:
            cell += 1
        distance = (cuts[k] - centres[cell]) / bandwidth
        share, slope = _horner(polynomials, cell, min(max(distance, -0.5), 0.5))
        if abs(distance) < 1:  # further off lies a gap, or an end
            densities[k] = slope / bandwidth
        elif cell == (0 if distance < 0 else centres.size - 1):
            share = 1.0 if distance > 0 else 0.0
        shares[k] = min(max(share, 0.0), 1.0)
    return shares, densities


@kernel
def smoothed_quantiles(smoothed: Smoothed, shares: Floats) -> Floats:
    """Newton's method inside the cell that holds each share; fastest where they are in order."""
    bandwidth, centres, polynomials = smoothed
    cuts, starts, cell, at = np.empty(shares.size), np.empty(centres.size), 0, 0.0
    for each in range(centres.size):
        starts[each] = _horner(polynomials, each, -0.5)[0]
    for k in range(shares.size):
        while cell > 0 and shares[k] < starts[cell]:
            cell, at = cell - 1, 0.5
        while cell + 1 < centres.size and shares[k] >= starts[cell + 1]:
            cell, at = cell + 1, -0.5
        low, high = -0.5, 0.5
        while high - low > 1e-12:
            share, slope = _horner(polynomials, cell, at)
            low, high = (low, at) if share > shares[k] else (at, high)
            step = (shares[k] - share) / slope
            if abs(step) < 1e-6:  # what is left is about its square
                at += step
                break
            at = at + step if low < at + step < high else (low + high) / 2
        inner = 0 < shares[k] < 1
        cuts[k] = centres[cell] + at * bandwidth if inner else (shares[k] - 0.5) * math.inf
    return cuts


@kernel
def _boxes(masses: Masses, bandwidth: float) -> tuple[np.ndarray, Floats, Floats]:
    """For each cell that holds values: its number, its centre, and their moments about that."""
    positions, counts = masses
    cells, centres = np.empty(positions.size, np.int64), np.empty(positions.size)
    moments, box = np.empty((positions.size, N_TERMS)), -1
    for k in range(positions.size):
        distance = (positions[k] - centres[box]) / bandwidth if k else math.inf
        if distance >= 0.5:
            box += 1
            if distance < 2 * REACH + 1.5:
                ahead = int(distance + 0.5)
                cells[box] = cells[box - 1] + ahead
                centres[box], distance = centres[box - 1] + ahead * bandwidth, distance - ahead
            else:  # out of the last one's reach, so skip the gap
                cells[box] = cells[box - 1] + 2 * REACH + 1 if k else REACH
                centres[box], distance = positions[k], 0.0
            for j in range(N_TERMS):
                moments[box, j] = 0.0
        term = counts[k]
        for j in range(N_TERMS):
            moments[box, j] += term
            term *= distance
    return cells[: box + 1], centres, moments


@kernel
def _horner(polynomials: Floats, cell: int, at: float) -> tuple[float, float]:
    value = slope = 0.0
    for i in range(N_TERMS - 1, -1, -1):
        slope = slope * at + value
        value = value * at + polynomials[cell, i]
    return value, slope


@kernel
def _quantile(masses: Masses, place: float) -> float:
    """The position of the subject at `place`, counted from 0, or between two."""
    positions, counts = masses
    k, last = 0, counts[0] - 1
    while last + 1 <= place:
        k += 1
        last += counts[k]
    beyond = place - last
    return float(positions[k] + (beyond * (positions[k + 1] - positions[k]) if beyond > 0 else 0))
