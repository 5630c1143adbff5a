"""`smooth` beside ordinal and pROC, or beside plain numpy and scipy where they lack a model."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
from scipy import optimize, special, stats

from benchmarks.families.empirical import auc, interval_width
from benchmarks.peers import Peer, RTasks, Timing
from benchmarks.race import MONTE_CARLO, ONE, Race, Work, spec
from benchmarks.timing import least_time, study
from stats_engine.core.kernels import Floats
from stats_engine.methods.fits.smooth.schema import SPECIFICITIES

OPTIMISED = 1e-3

in_r = RTasks(__file__)


def plain(work: Callable[[Floats, Floats, int], float]) -> Peer:
    """`work` takes the cases, the controls and the number of replicates."""

    def timed(frame: pd.DataFrame, replicates: int) -> Timing:
        cases, controls = (frame["a"].to_numpy()[frame["sick"] == label] for label in (1, 0))
        timing = least_time(lambda: work(cases, controls, replicates))
        return Timing(f"numpy {version('numpy')} and scipy {version('scipy')}", *timing)

    return timed


def optimised_auc(cases: Floats, controls: Floats, tails: Callable[..., Any], starts: Any) -> float:
    """`tails(θ, z)` gives both classes' shares above the latent thresholds z."""
    values = np.unique(np.concatenate([cases, controls]))
    counts = np.array([(each[:, None] == values).sum(axis=0) for each in (controls, cases)])
    z = special.ndtri(counts[0].cumsum()[:-1].clip(0.5, controls.size - 0.5) / controls.size)

    def loss(x: Floats) -> float:
        above = np.array(tails(x[:2], x[2] + np.append(0, np.exp(x[3:])).cumsum()))
        return -float((counts * np.log((-np.diff(above, prepend=1, append=0)).clip(1e-300))).sum())

    cuts = [z[0], *np.log(np.diff(z).clip(0.01))]
    best = min((optimize.minimize(loss, [*each, *cuts]) for each in starts), key=lambda f: f.fun)
    f, t = np.clip(tails(best.x[:2], np.linspace(8, -8, 4001)), 0, 1)
    return float(np.trapezoid(t, f))


@plain
def plain_proper(cases: Floats, controls: Floats, replicates: int) -> float:
    def tails(theta: Floats, v: Floats) -> list[Floats]:
        u, c = abs(theta[0]), np.tanh(theta[1])
        return [
            special.ndtr(s * u - (1 + s * c) * v) + special.ndtr(u / c - (1 + s * c) * v) - (c > 0)
            for s in (-1, 1)
        ]

    return optimised_auc(cases, controls, tails, [(0.5, 0.01), (0.5, -0.1), (0.3, -0.5), (2, 0.3)])


@plain
def plain_bigamma(cases: Floats, controls: Floats, replicates: int) -> float:
    def tails(theta: Floats, z: Floats) -> list[Floats]:
        shape, scale = np.exp(theta.clip(-3, 7))
        x = special.gammainccinv(shape, special.ndtr(-z))
        return [special.ndtr(-z), special.gammaincc(shape, x / scale)]

    return optimised_auc(cases, controls, tails, [(np.log(r), 0.5) for r in (0.2, 1, 5)])


def width(areas: Any) -> float:
    return float(np.ptp(np.quantile(areas, [0.025, 0.975])))


@plain
def plain_box_cox(cases: Floats, controls: Floats, replicates: int) -> float:
    random, areas = np.random.default_rng(1), []
    for _ in range(replicates):
        drawn = [random.choice(each, each.size) for each in (cases, controls)]

        def loss(power: float, drawn: list[Floats] = drawn) -> float:
            spread = sum(x.size / 2 * np.log(special.boxcox(x, power).var()) for x in drawn)
            return float(spread - (power - 1) * sum(np.log(x).sum() for x in drawn))

        power = optimize.minimize_scalar(loss, bounds=(-5, 5)).x
        x, y = (special.boxcox(each, power) for each in drawn)
        areas.append(special.ndtr((x.mean() - y.mean()) / np.sqrt(x.var(ddof=1) + y.var(ddof=1))))
    return width(areas)


@plain
def plain_bayesian(cases: Floats, controls: Floats, replicates: int) -> float:
    random, areas, heights = np.random.default_rng(1), [], []
    controls_above = np.searchsorted(np.sort(-controls), np.sort(-cases))
    for _ in range(replicates):
        weights = random.dirichlet(np.ones(cases.size))
        f = np.append(0, random.dirichlet(np.ones(controls.size)).cumsum())[controls_above]
        areas.append(1 - (weights * f).sum())
        heights.append(np.append(0, weights.cumsum())[f.searchsorted(1 - SPECIFICITIES, "right")])
    np.quantile(heights, [0.025, 0.975], axis=0)
    return width(areas)


def ratings(n_rows: int) -> pd.DataFrame:
    frame = study(n_rows)
    spread = frame["a"] * (1 + 0.3 * frame["sick"])
    return frame.assign(a=np.digitize(spread, stats.norm.ppf(np.linspace(0.1, 0.99, 9))))


def log_normal(n_rows: int) -> pd.DataFrame:
    frame = study(n_rows)
    return frame.assign(a=np.exp(frame["a"]))


def fit(title: str, table: Callable[[int], pd.DataFrame], **options: Any) -> Work:
    return Work(title, spec("smooth", ONE, options), auc, OPTIMISED, table)


def resampled(title: str, table: Callable[[int], pd.DataFrame], **options: Any) -> Work:
    return Work(title, spec("smooth", ONE, options), interval_width, MONTE_CARLO, table)


RACES: list[Race] = [
    (fit("Binormal fit", study), 1000, {in_r("ordinal", "binormal"): 5}),
    (fit("Proper fit, ten ratings", ratings, model="proper"), 1000, {plain_proper: 5}),
    (fit("Bigamma fit, ten ratings", ratings, model="bigamma"), 1000, {plain_bigamma: 5}),
    (
        resampled("Bootstrap of the binormal fit", study, ci="bootstrap"),
        200,
        {in_r("pROC", "binormal"): 5},
    ),
    (
        resampled("Bootstrap of the normal model", study, model="normal", ci="bootstrap"),
        1000,
        {in_r("pROC", "fitdistr"): 5},
    ),
    (
        resampled("Box-Cox with its bootstrap", log_normal, model="normal", transform="box_cox"),
        1000,
        {plain_box_cox: 5},
    ),
    (
        resampled("Kernel curve with its bootstrap", study, model="kernel"),
        1000,
        {in_r("pROC", "density"): 5},
    ),
    (
        resampled("Bayesian bootstrap", study, model="bayesian_bootstrap"),
        10_000,
        {plain_bayesian: 5},
    ),
]
