"""How large an analysis is, known before it runs."""

from collections.abc import Sequence
from dataclasses import dataclass

from stats_engine.core.lanes import LANES
from stats_engine.core.ranking import SECONDS_PER_ROW
from stats_engine.errors import InputError
from stats_engine.options import CurveOptions, Options

# On one core of a current server, to within a factor of about five.
SECONDS_PER_ROW_AND_PASS = 1e-9
SECONDS_PER_POINT = 3e-6
SECONDS_PER_VALUE = 3e-8

REPEATED_SHARE = 0.1  # of a shard's time, at the most

MAX_REPLICATE_VALUES = 50_000_000
MAX_CURVE_POINTS = 1_000_000


@dataclass(frozen=True)
class Workload:
    seconds: float
    """A rough time on one core: enough to tell short work from long."""
    most_shards: int
    """Beyond this many, what each shard repeats would outweigh the gain."""


def size_up(sizes: Sequence[int], options: Options) -> Workload:
    """`sizes` are the rows in each sample."""
    effort = options.effort(len(sizes))
    resampling = sum(sizes) * effort.replicates * effort.passes * SECONDS_PER_ROW_AND_PASS
    repeated = sum(sizes) * (SECONDS_PER_ROW + effort.fitting * SECONDS_PER_ROW_AND_PASS)
    repeated += _curve_points(sizes, options) * SECONDS_PER_POINT
    if effort.replicates:
        resampling += len(sizes) * effort.seconds
        repeated += len(sizes) * effort.replicates * effort.values * SECONDS_PER_VALUE
    else:
        repeated += len(sizes) * effort.seconds
    worthwhile = int(REPEATED_SHARE * resampling / repeated) if resampling else 1
    return Workload(resampling + repeated, max(1, min(worthwhile, effort.replicates // LANES)))


def refuse_oversized(sizes: Sequence[int], options: Options) -> None:
    effort = options.effort(len(sizes))
    if effort.replicates * effort.values > MAX_REPLICATE_VALUES:
        most = MAX_REPLICATE_VALUES // effort.values
        raise InputError(f'With this many measures, "replicates" can be at most {most:,}.')
    if _curve_points(sizes, options) > MAX_CURVE_POINTS:
        most = MAX_CURVE_POINTS // len(sizes)
        raise InputError(f'With this many curves, "max_points" can be at most {most:,}.')


def _curve_points(sizes: Sequence[int], options: Options) -> int:
    most = options.max_points if isinstance(options, CurveOptions) else 0
    return sum(min(size, most) for size in sizes)
