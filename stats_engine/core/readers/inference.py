"""Intervals and tests from a table of figures: Obuchowski and Rockette (1995), Hillis (2007)."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import special

from stats_engine.core import intervals
from stats_engine.core.differences import Difference, difference_se
from stats_engine.core.driver import Run
from stats_engine.core.kernels import Floats
from stats_engine.core.readers.cautions import warn_of_findings
from stats_engine.core.readers.options import Fixed, InferenceOptions
from stats_engine.core.readers.results import (
    Modality,
    PlainFindings,
    Reader,
    ReaderDifference,
    ReaderPair,
)
from stats_engine.core.readers.table import FigureTable, excess, mean_square, on_and_off_diagonal
from stats_engine.core.significance import with_holm
from stats_engine.data.readings_roles import Design
from stats_engine.errors import InputError, listed, quoted
from stats_engine.labels import label_key
from stats_engine.results import NO_TEST, Entry, Estimate, Test

PANEL = "the readers"


class ErrorTerm(NamedTuple):
    """The mean square against which an effect is judged."""

    value: float
    df: float | None
    """None where it is as good as known."""


def refuse_unanswerable(
    modalities: list[str], readers: list[str], options: InferenceOptions
) -> None:
    """For `Data.prepare`: what `infer` could not do with these modalities and readers."""
    has_algorithm = _algorithm(readers, options) is not None
    if has_algorithm and len(modalities) > 1:
        raise InputError(
            f'"standalone" needs one modality, but there are {listed(modalities)}. '
            'Name one in "modalities".'
        )
    n_readers = len(readers) - has_algorithm
    if not n_readers:
        raise InputError('"standalone" names the only reader, so there is nobody to compare with.')
    if n_readers == 1 and options.fixed == "cases":
        raise InputError(
            'With one reader and "fixed": "cases" nothing is left to vary. Leave out "fixed", or '
            'name the column of readers in "columns.reader".'
        )
    if options.margin and len(modalities) == 1 and not has_algorithm:
        raise InputError('A "margin" needs two modalities to compare, or a "standalone" reader.')


def infer(
    table: FigureTable,
    entry: Entry,
    design: Design,
    options: InferenceOptions,
    run: Run,
    *,
    has_reader_column: bool,
) -> PlainFindings:
    algorithm = _algorithm(table.readers, options)
    panel = table if algorithm is None else table.without_reader(algorithm)
    t, r = panel.values.shape
    fixed: Fixed = "readers" if r == 1 else options.fixed
    options = options.model_copy(update={"fixed": fixed})
    if algorithm is None:
        pairs = [_modality_pair(panel, *both, options) for both in combinations(range(t), 2)]
    else:
        pairs = [_standalone_pair(table, algorithm, options)]
    findings = PlainFindings(
        markers=[entry],
        n_readers=r,
        design=design,
        fixed=fixed,
        modalities=[_modality(panel, i, options) for i in range(t)],
        pairs=with_holm(pairs),
        global_test=_global_test(panel, fixed) if t > 1 and not options.margin else None,
        components=None if fixed == "cases" else panel.components(),
        dbm_components=panel.dbm_components() if design == "factorial" else None,
        standalone=None if algorithm is None else _reader(table, 0, algorithm, options),
    )
    warn_of_findings(findings, options.level, has_reader_column, run)
    return findings


def error_term(
    square: float, df: int, variance: float, shared: float, r: int, fixed: Fixed
) -> ErrorTerm:
    """r times the variance of a mean over r readers.

    `square` is the mean square between them, on `df`. The sampling of cases gives each reader's
    term the `variance`, and any two of them the covariance `shared`, which is not negative.
    """
    if fixed == "readers":
        return ErrorTerm(variance + (r - 1) * shared, None)
    value = square + (r * shared if fixed == "none" else 0)
    return ErrorTerm(value, df * (value / square) ** 2 if square else None)


def _interaction(table: FigureTable, fixed: Fixed) -> ErrorTerm:
    """Pooled over all modalities."""
    (t, r), (error, cov1, cov2, cov3) = table.values.shape, table.covariances
    square, df = table.mean_squares.modality_reader, (t - 1) * (r - 1)
    return error_term(square, df, excess(error, cov1), excess(cov2, cov3), r, fixed)


def _mean_over_readers(values: Floats, covariance: Floats, fixed: Fixed) -> Difference:
    r, mean = values.size, float(values.mean())
    variance, shared = (excess(each, 0) for each in on_and_off_diagonal(covariance))
    term = error_term(mean_square(values - mean, r - 1), r - 1, variance, shared, r, fixed)
    return Difference(mean, math.sqrt(term.value / r), term.df)


def _global_test(table: FigureTable, fixed: Fixed) -> Test:
    square, term = table.mean_squares.modality, _interaction(table, fixed)
    if not term.value:
        return NO_TEST if square else Test(statistic=0, df=None, p_value=1)
    f, df = square / term.value, len(table.modalities) - 1
    if term.df is None:
        return Test(statistic=df * f, df=df, p_value=special.chdtrc(df, df * f))
    return Test(statistic=f, df=(df, term.df), p_value=special.fdtrc(df, term.df, f))


def _modality(table: FigureTable, i: int, options: InferenceOptions) -> Modality[Reader]:
    mean = _mean_over_readers(table.values[i], table.covariance[i, :, i], options.fixed)
    return Modality[Reader](
        name=table.modalities[i],
        measure=_figure(mean, options.level),
        df=mean.df,
        readers=[_reader(table, i, j, options) for j in range(len(table.readers))],
    )


def _reader(table: FigureTable, i: int, j: int, options: InferenceOptions) -> Reader:
    value, se = table.values.item(i, j), math.sqrt(excess(table.covariance.item(i, j, i, j), 0))
    if options.fixed == "cases":
        return Reader(name=table.readers[j], measure=Estimate(estimate=value, se=None, ci=None))
    return Reader(name=table.readers[j], measure=_figure(Difference(value, se), options.level))


def _figure(found: Difference, level: float) -> Estimate:
    ci = intervals.clipped(intervals.wald(found.value, found.se, level, found.df))
    return Estimate(estimate=found.value, se=found.se, ci=ci if found.se else None)


def _modality_pair(table: FigureTable, a: int, b: int, options: InferenceOptions) -> ReaderPair:
    term, gaps = _interaction(table, options.fixed), table.values[a] - table.values[b]
    mean = Difference(float(gaps.mean()), math.sqrt(2 * term.value / gaps.size), term.df)
    readers = [_reader_difference(table, (a, j), (b, j), options) for j in range(gaps.size)]
    return _pair(table.modalities[a], table.modalities[b], mean, readers, options)


def _standalone_pair(table: FigureTable, a: int, options: InferenceOptions) -> ReaderPair:
    """The algorithm is one fixed reader, so its lead over each of the others is what varies."""
    values, covariance = table.values[0], table.covariance[0, :, 0]
    others = np.delete(np.arange(values.size), a)
    spread = (covariance[a, a] - covariance[a]) - (covariance[:, a, None] - covariance)
    leads = values[a] - values[others]
    mean = _mean_over_readers(leads, spread[np.ix_(others, others)], options.fixed)
    readers = [_reader_difference(table, (0, a), (0, j), options) for j in others.tolist()]
    return _pair(table.readers[a], PANEL, mean, readers, options)


def _pair(
    first: str,
    second: str,
    mean: Difference,
    readers: list[ReaderDifference],
    options: InferenceOptions,
) -> ReaderPair:
    test, margin_met = _judged(mean, options)
    return ReaderPair(
        first=first,
        second=second,
        difference=mean.estimate(options.level),
        test=test,
        p_adjusted=None,
        margin_met=margin_met,
        readers=readers,
    )


def _reader_difference(
    table: FigureTable, a: tuple[int, int], b: tuple[int, int], options: InferenceOptions
) -> ReaderDifference:
    """Of two cells. It bears the name of the second one's reader."""
    name, value = table.readers[b[1]], table.values.item(a) - table.values.item(b)
    if options.fixed == "cases":
        bare = Estimate(estimate=value, se=None, ci=None)
        return ReaderDifference(name=name, difference=bare, test=None)
    gap = Difference(value, difference_se(*map(table.covariance.item, (a + a, b + b, a + b))))
    test, _ = _judged(gap, options)
    return ReaderDifference(name=name, difference=gap.estimate(options.level), test=test)


def _judged(difference: Difference, options: InferenceOptions) -> tuple[Test, bool | None]:
    if options.margin:
        return difference.margin_test(options.hypothesis, options.margin, options.level)
    return difference.test(options.alternative), None


def _algorithm(readers: list[str], options: InferenceOptions) -> int | None:
    if options.standalone is None:
        return None
    keys = list(map(label_key, readers))
    if label_key(options.standalone) not in keys:
        raise InputError(
            f'"standalone" is {quoted(options.standalone)}, but the readers are {listed(readers)}.'
        )
    return keys.index(label_key(options.standalone))
