"""Smooth ROC curves.

They give shares as normal deviates, Φ⁻¹(share). Intervals are formed on that scale, and it keeps
its precision where a share would round to 1.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy import special

from stats_engine.core.fits import latent
from stats_engine.core.fits.latent import CALLED, CASES, CONTROLS, REST, Latent, Theta
from stats_engine.core.kernels import Floats
from stats_engine.core.normal import bivariate_cdf
from stats_engine.options import Partial

LOG_OF_NOTHING = -60.0  # the proper model's ln u where d_a is 0
NEGLIGIBLE_SHARE = 1e-13
PANEL_SHARES = special.ndtr(np.arange(-7, 7.1, 0.5))
NODES, WEIGHTS = np.polynomial.legendre.leggauss(8)


class SmoothCurve(ABC):
    @property
    def parameters(self) -> tuple[float, float]:
        """As they are reported; NaN for one that the curve does not have."""
        return math.nan, math.nan

    @abstractmethod
    def auc_deviate(self) -> float: ...

    @abstractmethod
    def other_deviates(self, side: int, shares: Floats) -> Floats:
        """Of the other class's share called positive, where these shares of `side` are."""

    @abstractmethod
    def area_over(self, side: int, low: float, high: float) -> float:
        """The integral of the other class's share called positive, over that of `side`."""

    def auc(self) -> float:
        return float(special.ndtr(self.auc_deviate()))

    def sensitivity_deviates(self, specificities: Floats) -> Floats:
        return self.other_deviates(CONTROLS, 1 - specificities)

    def specificity_deviates(self, sensitivities: Floats) -> Floats:
        return -self.other_deviates(CASES, sensitivities)

    def partial_index(self, partial: Partial) -> float:
        """The partial area over the width of its range."""
        low, high = partial.limits
        if partial.specificity:
            index = self.area_over(CONTROLS, 1 - high, 1 - low) / (high - low)
        else:
            index = 1 - self.area_over(CASES, low, high) / (high - low)
        return min(max(index, 0.0), 1.0)


class PerfectCurve(SmoothCurve):
    def auc_deviate(self) -> float:
        return math.inf

    def other_deviates(self, side: int, shares: Floats) -> Floats:
        return np.full(shares.size, math.inf if side == CONTROLS else -math.inf)

    def area_over(self, side: int, low: float, high: float) -> float:
        return high - low if side == CONTROLS else 0.0


@dataclass(frozen=True)
class LatentCurve(SmoothCurve):
    """The curve of one of the families in `latent`, at the working parameters `theta`."""

    family: ClassVar[int]
    names: ClassVar[tuple[str, str]]
    theta: Theta

    @property
    def latent(self) -> Latent:
        return latent.latent_of(self.family, self.theta)

    def other_deviates(self, side: int, shares: Floats) -> Floats:
        other = latent.cuts_at(self.latent, side, shares)[1][:, 1 - side]
        called, rest = other[:, CALLED], other[:, REST]
        return np.asarray(np.copysign(special.ndtri(np.minimum(called, rest)), called - rest))

    def area_over(self, side: int, low: float, high: float) -> float:
        limits = np.clip([low, high], NEGLIGIBLE_SHARE, 1 - NEGLIGIBLE_SHARE)
        start, stop = latent.cuts_at(self.latent, side, limits)[0]
        marks = [latent.cuts_at(self.latent, each, PANEL_SHARES)[0] for each in (CONTROLS, CASES)]
        cuts, weights = quadrature(start, stop, np.concatenate(marks))
        return float((latent.area_terms(self.latent, side, cuts) * weights).sum())


class BinormalCurve(LatentCurve):
    """Sensitivity = Φ(a + b·Φ⁻¹(1 − specificity))."""

    family, names = latent.BINORMAL, ("a", "b")

    @classmethod
    def of(cls, a: float, b: float) -> Self:
        return cls((a / math.hypot(1, b), math.log(b)))

    @property
    def parameters(self) -> tuple[float, float]:
        b = math.exp(self.theta[1])
        return self.theta[0] * math.hypot(1, b), b

    @property
    def crossing_deviate(self) -> float | None:
        """Of the false positive fraction at which the curve crosses the diagonal."""
        a, b = self.parameters
        return None if b == 1 else a / (1 - b)

    def auc_deviate(self) -> float:
        return self.theta[0]

    def other_deviates(self, side: int, shares: Floats) -> Floats:
        a, b = self._line_over(side)
        return np.asarray(a + b * special.ndtri(shares))

    def area_over(self, side: int, low: float, high: float) -> float:
        """Hillis and Metz (2012)."""
        a, b = self._line_over(side)
        root = math.hypot(1, b)
        ends = bivariate_cdf(a / root, special.ndtri([low, high]), max(-b / root, 1e-16 - 1))
        return float(ends[1] - ends[0])

    def _line_over(self, side: int) -> tuple[float, float]:
        a, b = self.parameters
        return (a, b) if side == CONTROLS else (-a / b, 1 / b)


class ProperCurve(LatentCurve):
    """Two normal distributions, ranked by their likelihood ratio (Metz and Pan 1999)."""

    family, names = latent.PROPER, ("d_a", "c")

    @classmethod
    def of(cls, d_a: float, c: float) -> Self:
        u = d_a * math.hypot(1, c) / 2
        return cls((math.log(u) if u else LOG_OF_NOTHING, math.atanh(c)))

    @property
    def parameters(self) -> tuple[float, float]:
        log_u, c = self.theta[0], math.tanh(self.theta[1])
        return 2 * math.exp(log_u) / math.hypot(1, c) if log_u > LOG_OF_NOTHING else 0.0, c

    def auc_deviate(self) -> float:
        # Metz and Pan's bivariate normal term has a zero argument, so it is one Owen's T.
        d_a, c = self.parameters
        slope = (1 - c * c) / (2 * abs(c)) if c else math.inf
        return -float(special.ndtri(2 * special.owens_t(d_a / math.sqrt(2), slope)))


class BigammaCurve(LatentCurve):
    """Two gamma distributions of one shape (Dorfman et al. 1997)."""

    family, names = latent.BIGAMMA, ("shape", "scale")

    @classmethod
    def of(cls, shape: float, scale: float) -> Self:
        return cls((shape**-0.5, math.log(scale) / latent.gamma_spread(shape**-0.5)))

    @property
    def parameters(self) -> tuple[float, float]:
        skew, shift = self.theta
        return skew**-2 if shift else math.nan, math.exp(shift * latent.gamma_spread(skew))

    def auc_deviate(self) -> float:
        shape, scale = self.parameters
        if scale == 1:
            return 0.0
        return -float(special.ndtri(special.betainc(shape, shape, 1 / (1 + scale))))


def quadrature(start: float, stop: float, marks: Floats) -> tuple[Floats, Floats]:
    """Gauss-Legendre nodes and weights from `start` to `stop`, in panels that end at `marks`."""
    edges = np.sort(np.concatenate([[start, stop], marks[(start < marks) & (marks < stop)]]))
    halves = np.diff(edges)[:, None] / 2
    return (edges[:-1, None] + halves * (1 + NODES)).ravel(), (halves * WEIGHTS).ravel()
