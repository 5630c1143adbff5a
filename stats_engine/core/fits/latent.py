"""The latent distributions of the rank models.

A subject is called positive when a latent value is below the cut t, so both classes' shares rise
with t. Each family is searched in two working parameters θ, chosen to keep the ridges of the
likelihood straight:

- binormal: Φ⁻¹(AUC) and ln b;
- proper: ln u and artanh c, where u = d_a·√(1 + c²)/2 (Metz and Pan 1999);
- bigamma: 1/√shape, and ln(scale) in units of about one standard deviation of a latent logarithm.
"""

import math

import numpy as np
from llvmlite import binding
from numba import extending, types

from stats_engine.core.kernels import Floats, kernel

BINORMAL, PROPER, BIGAMMA = range(3)
CONTROLS, CASES = range(2)
# What a table of points holds for each cut and class. Both tails are kept, for their precision.
CALLED, REST, DENSITY, BY_FIRST, BY_SECOND = range(5)
N_COLUMNS = 5

SHAPE_STEP = 1e-3  # a shorter one would magnify the rounding of the incomplete gamma function
MOST_ROOT_STEPS = 200

Theta = tuple[float, float]
Latent = tuple[int, float, float, float, float]
"""A family, and what its formulas need of θ."""


def _from_scipy(name: str) -> types.ExternalFunction:
    """Linked by name, because a kernel that holds an address cannot be kept on disk."""
    address = extending.get_cython_function_address("scipy.special.cython_special", name)
    binding.add_symbol(f"stats_engine_{name}", address)
    signature = types.float64(types.float64, types.float64, types.intc)
    return types.ExternalFunction(f"stats_engine_{name}", signature)


_gammainc, _gammaincc = _from_scipy("gammainc"), _from_scipy("gammaincc")


@kernel
def latent_of(family: int, theta: Theta) -> Latent:
    first, second = theta
    if family == BINORMAL:
        b = math.exp(second)
        root = math.hypot(1.0, b)
        return family, first * root, b, root, first * b * b / root
    if family == PROPER:
        return family, math.exp(first), math.tanh(second), 0.0, 0.0
    return family, first, second, math.lgamma(first**-2), 0.0


@kernel
def shares_at(latent: Latent, side: int, t: float) -> tuple[float, float, float]:
    """The share of one class that the cut t calls positive, the rest, and the density there."""
    if latent[0] == PROPER:
        return _proper_shares(latent[1], latent[2], side, t)
    if latent[0] == BIGAMMA:
        return _gamma_shares(latent[1], latent[3], t + side * latent[2])
    a, b = (latent[1], latent[2]) if side == CASES else (0.0, 1.0)
    called, rest = _normal_tails(a + b * t)
    return called, rest, b * _normal_density(a + b * t)


@kernel
def slopes_at(latent: Latent, side: int, t: float, called: float, density: float) -> Theta:
    """How the share called positive changes with each working parameter."""
    if latent[0] == PROPER:
        return _proper_slopes(latent[1], latent[2], side, t)
    if latent[0] == BIGAMMA:
        z, upper = t + side * latent[2], called < 0.5
        after = _gamma_tail(latent[1] + SHAPE_STEP, z, upper)
        rise = (after - _gamma_tail(latent[1] - SHAPE_STEP, z, upper)) / (2 * SHAPE_STEP)
        return rise if upper else -rise, side * density
    _, _, b, root, a_by_log_b = latent
    height = side * density / b
    return height * root, height * (a_by_log_b + b * t)


@kernel
def find_cut(
    latent: Latent, weight: float, share: float, t: float, tolerance: float, points: Floats, k: int
) -> float:
    """The cut at which weight·TPF + (1 − weight)·FPF is `share`; its shares go to `points[k]`.

    Newton's method on the logit scale from `t`, kept inside a bracket.
    """
    low, high, reach = -math.inf, math.inf, 1.0
    for _ in range(MOST_ROOT_STEPS):
        called = rest = density = 0.0
        for side in range(2):
            shares = shares_at(latent, side, t)
            points[k, side, CALLED], points[k, side, REST], points[k, side, DENSITY] = shares
            part = weight if side == CASES else 1 - weight
            called += part * shares[0]
            rest += part * shares[1]
            density += part * shares[2]
        above, below = called * (1 - share), rest * share
        if abs(above - below) <= tolerance:
            break
        low, high = (low, t) if above > below else (t, high)
        following = t - math.log(above / below) * called * rest / density
        if not (low <= following <= high and abs(following - t) <= reach):
            following = min(max((low + high) / 2, t - reach), t + reach)
            reach *= 2
        if abs(following - t) <= 1e-15 * abs(t):
            break
        t = following
    return t


@kernel
def cuts_at(latent: Latent, side: int, shares: Floats) -> tuple[Floats, Floats]:
    """The cuts that call these shares of one class positive, and their table of points."""
    cuts, points = np.empty(shares.size), np.empty((shares.size, 2, N_COLUMNS))
    t = 0.0
    for k in range(shares.size):
        share = shares[k]
        if 0 < share < 1:
            tolerance = 1e-12 * min(share, 1 - share)
            cuts[k] = t = find_cut(latent, float(side), share, t, tolerance, points, k)
            continue
        cuts[k] = math.inf if share else -math.inf
        for each in range(2):
            points[k, each, CALLED], points[k, each, REST] = share, 1 - share
    return cuts, points


@kernel
def area_terms(latent: Latent, side: int, cuts: Floats) -> Floats:
    """At each cut, one class's density times the share of the other that is called positive."""
    terms = np.empty(cuts.size)
    for k in range(cuts.size):
        terms[k] = shares_at(latent, side, cuts[k])[2] * shares_at(latent, 1 - side, cuts[k])[0]
    return terms


@kernel
def _normal_tails(z: float) -> tuple[float, float]:
    nearer = math.erfc(abs(z) * math.sqrt(0.5)) / 2
    return (nearer, 1 - nearer) if z < 0 else (1 - nearer, nearer)


@kernel
def _normal_density(z: float) -> float:
    return math.exp(-z * z / 2) / math.sqrt(2 * math.pi)


@kernel
def _proper_shares(u: float, c: float, side: int, t: float) -> tuple[float, float, float]:
    """The likelihood ratio is a parabola, so a cut has a near root and a far one."""
    sign = 2 * side - 1
    slope = 1 + sign * c
    near = slope * t + sign * u
    called, rest = _normal_tails(near)
    if c == 0:
        return called, rest, _normal_density(near)
    if 2 * c * t + u <= 0:  # past the vertex
        return (0.0, 1.0, 0.0) if c > 0 else (1.0, 0.0, 0.0)
    far = slope * t + u / c
    below, above = _normal_tails(far)
    folded = -above if c > 0 else below
    density = slope * (_normal_density(near) + _normal_density(far))
    return max(called + folded, 0.0), max(rest - folded, 0.0), density


@kernel
def _proper_slopes(u: float, c: float, side: int, t: float) -> Theta:
    sign = 2 * side - 1
    scaled = (1 + sign * c) * t
    near = _normal_density(scaled + sign * u)
    by_u, by_c = sign * near, sign * t * near
    if c != 0:
        far = _normal_density(scaled + u / c)
        by_u += far / c
        by_c += far * (sign * t - u / (c * c))
    return by_u * u, by_c * (1 - c * c)


@kernel
def gamma_spread(skew: float) -> float:
    """About the standard deviation of the logarithm of a gamma variate of shape 1/skew²."""
    return skew * math.sqrt(1 + skew * skew)


@kernel
def _gamma_tail(skew: float, z: float, upper: bool) -> float:
    shape = skew**-2
    x = shape * math.exp(-z * gamma_spread(skew))
    return float(_gammaincc(shape, x, 0) if upper else _gammainc(shape, x, 0))


@kernel
def _gamma_shares(skew: float, log_gamma: float, z: float) -> tuple[float, float, float]:
    shape, spread = skew**-2, gamma_spread(skew)
    nearer = _gamma_tail(skew, z, z < 0)
    log_x = math.log(shape) - z * spread
    density = spread * math.exp(shape * log_x - math.exp(log_x) - log_gamma)
    return (nearer, 1 - nearer, density) if z < 0 else (1 - nearer, nearer, density)
