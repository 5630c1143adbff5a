"""Least squares and the ROC-GLM, for many replicates at once. A fit that fails is NaN."""

from typing import NamedTuple

import numpy as np
from scipy import special

from stats_engine.core.kernels import Floats, Positions
from stats_engine.data.covariates import COLLINEAR
from stats_engine.methods.models.adjust import kernels

GLM_RATES = np.arange(1, 11) / 11
MOST_STEPS = 25
SETTLED = 1e-4  # a step of Newton's this small leaves an error of about its square
LEAST_SIGMA = 1e-9


class Line(NamedTuple):
    """A row of coefficients, and a residual SD, for each replicate."""

    coefficients: Floats
    sigma: Floats

    def residuals(self, values: Floats, drawn: Positions) -> Floats:
        residuals = np.empty(drawn.shape)
        kernels.subtract_fit(values, drawn, self.coefficients, residuals)
        return residuals


def least_squares(values: Floats, drawn: Positions) -> Line:
    n_subjects, width = values.shape
    products = np.zeros((len(drawn), width, width))
    kernels.add_products(values, drawn, products)
    coefficients, squares = _solve(products)
    # A slope that is only rounding would break ties between subjects whose covariates differ.
    coefficients[np.abs(coefficients) < kernels.ROUNDING] = 0
    return Line(
        coefficients, np.sqrt(np.maximum(squares / (n_subjects - width + 1), LEAST_SIGMA**2))
    )


def roc_glm(terms: Floats, drawn: Positions, low: Floats, high: Floats, start: Floats) -> Floats:
    """The terms' coefficients and then the slope, by Newton's method. Under separation the steps
    do not shrink, and the fit fails."""
    coefficients, width = np.tile(start, (len(drawn), 1)), start.size + 1
    grid, going = (GLM_RATES, special.ndtri(GLM_RATES)), np.arange(len(drawn))
    for _ in range(MOST_STEPS):
        system, placed = np.zeros((going.size, width, width)), (low[going], high[going])
        kernels.add_probit_system(terms, drawn[going], placed, grid, coefficients[going], system)
        steps = _solve(system)[0]
        coefficients[going] += steps
        going = going[np.abs(steps).max(axis=1) > SETTLED]
        if not going.size:
            break
    coefficients[going] = np.nan
    return coefficients


def _solve(systems: Floats) -> tuple[Floats, Floats]:
    """Lower triangles, whose last row is the right-hand side: solutions, and what is left of the
    last corner. By plain elimination, as LAPACK's last digits vary with the processor."""
    p = systems.shape[1] - 1
    least = COLLINEAR * systems.diagonal(axis1=1, axis2=2)
    for j in range(p):
        pivot = np.where(systems[:, j, j] > least[:, j], systems[:, j, j], np.nan)
        column = systems[:, j + 1 :, j].copy()
        systems[:, j + 1 :, j] /= pivot[:, None]
        systems[:, j + 1 :, j + 1 :] -= systems[:, j + 1 :, j, None] * column[:, None, :]
    solutions = systems[:, p, :p].copy()
    for j in range(p - 1, 0, -1):
        solutions[:, :j] -= solutions[:, j, None] * systems[:, j, :j]
    return solutions, systems[:, p, p]
