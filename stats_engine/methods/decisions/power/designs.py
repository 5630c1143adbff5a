"""What a study of m cases and n controls achieves. Neither need be a whole number."""

import math

from scipy import special

from stats_engine.core import intervals
from stats_engine.core.auc import hanley_mcneil_variance
from stats_engine.core.proportions import binomial_se
from stats_engine.methods.decisions.power.schema import Measure, PowerOptions


def obuchowski_variance(auc: float, m: float, n: float) -> float:
    """Obuchowski (1994), with her rounded constants, on which published tables rest."""
    a_squared = (1.414 * float(special.ndtri(auc))) ** 2
    return 0.0099 * math.exp(-a_squared / 2) * ((5 * a_squared + 8) / m + (a_squared + 8) / n)


def binormal_variance(auc: float, m: float, n: float) -> float:
    """Exact for the empirical AUC of two normal classes with one spread."""
    beats_two = auc - 2 * float(special.owens_t(special.ndtri(auc), 1 / math.sqrt(3)))
    return (auc * (1 - auc) + (m + n - 2) * (beats_two - auc**2)) / (m * n)


VARIANCES = {
    "obuchowski": obuchowski_variance,
    "hanley_mcneil": hanley_mcneil_variance,
    "binormal": binormal_variance,
}


def measures(options: PowerOptions) -> list[Measure]:
    """What the design is judged by: the power, or the half-widths of these estimates."""
    if options.design != "accuracy_precision":
        return ["power" if options.is_test else "auc"]
    shares: list[Measure] = ["sensitivity", "specificity"]
    return [share for share in shares if getattr(options, share)]


def achieved(measure: Measure, m: float, n: float, options: PowerOptions) -> float:
    if measure == "power":
        return _power(m, n, options)
    z = intervals.critical_value(options.level)
    if measure == "auc":
        return z * math.sqrt(VARIANCES[options.variance](options.aucs[0], m, n))
    share, size = float(getattr(options, measure)), m if measure == "sensitivity" else n
    if options.ci == "wald":  # Buderer (1996)
        return z * binomial_se(share, size)
    low, high = intervals.wilson(share, size, options.level)
    return (high - low) / 2


def _power(m: float, n: float, options: PowerOptions) -> float:
    """By the normal approximation, leaving out rejections on the wrong side."""
    variance = VARIANCES[options.variance]
    expected = variance(options.aucs[0], m, n)
    if options.correlation is None:
        under_null = variance(options.null_auc, m, n)
    else:
        first, second, r = expected, variance(options.aucs[1], m, n), options.correlation
        # The variance of a difference, in a form that stays positive as r nears 1.
        expected = (first**0.5 - second**0.5) ** 2 + 2 * (1 - r) * math.sqrt(first * second)
        pooled = 2 * (1 - r) * variance(sum(options.aucs) / 2, m, n)
        under_null = expected if options.margin else pooled
    critical = -special.ndtri(options.alpha if options.is_one_sided else options.alpha / 2)
    reach = abs(options.effect) - critical * math.sqrt(under_null)
    return float(special.ndtr(reach / math.sqrt(expected)))
