"""The delta method, for anything that can be read off a curve with two parameters."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from stats_engine.core.fits.curves import LatentCurve
from stats_engine.core.kernels import Floats

STEP = 1e-5

Reading = Callable[[LatentCurve], ArrayLike]


def gradients(read: Reading, curve: LatentCurve) -> Floats:
    """A row of central differences for each working parameter; NaN for an infinite reading."""
    rows = []
    for step in np.diag(STEP * np.maximum(np.abs(curve.theta), 1)):
        after, before = (
            np.atleast_1d(read(replace(curve, theta=tuple((curve.theta + way).tolist()))))
            for way in (step, -step)
        )
        with np.errstate(invalid="ignore"):
            rows.append((after - before) / (2 * step.sum()))
    return np.array(rows)


def standard_errors(read: Reading, curve: LatentCurve, covariance: Floats) -> Floats:
    """`covariance` is that of the working parameters."""
    slopes = gradients(read, curve)
    return np.asarray(np.sqrt(np.maximum(np.einsum("ik,ij,jk->k", slopes, covariance, slopes), 0)))


def parameter_covariance(curve: LatentCurve, covariance: Floats) -> Floats:
    """Of the parameters as they are reported, from that of the working ones."""
    slopes = gradients(lambda moved: moved.parameters, curve)
    product = np.einsum("ik,ij,jl->kl", slopes, covariance, slopes)
    return np.asarray((product + product.T) / 2)
