"""How large an analysis is, known before it runs. The constants are measured."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from stats_engine.effort import Effort, Size
from stats_engine.errors import InputError
from stats_engine.options import MAX_CURVE_POINTS, CurveOptions, Options

NANOSECONDS_PER_SAMPLE = 500_000
NANOSECONDS_PER_SCREENED, BYTES_PER_SCREENED = 50_000, 6000
NANOSECONDS_PER_CELL, BYTES_PER_CELL = 10, 16
NANOSECONDS_PER_ROW, BYTES_PER_ROW = 70, 24
NANOSECONDS_PER_CLUSTERED_ROW, BYTES_PER_CLUSTERED_ROW = 100, 160  # their labels may be text
NANOSECONDS_PER_POINT, BYTES_PER_POINT = 1000, 700
NANOSECONDS_PER_FIGURE, BYTES_PER_FIGURE = 15_000, 2000
NANOSECONDS_PER_VALUE, BYTES_PER_VALUE = 20, 48
LEAST_BYTES = 30_000_000
ROWS_IN_CACHE = 2_000_000  # replicates of more take twice as long for each

REPEATED_SHARE = 0.2  # of a shard's time, at the most
FEWEST_REPLICATES_IN_SHARD = 4

MAX_REPLICATE_VALUES = 50_000_000


@dataclass(frozen=True)
class Workload:
    seconds: float
    """On one core, to within a factor of about three."""
    bytes: int
    """The most memory that it adds to a process, the table's columns included."""
    most_shards: int
    """Beyond this many, what each shard repeats would outweigh the gain."""


@dataclass(frozen=True)
class Extent:
    """All that a workload depends on."""

    n_rows: int
    n_columns: int
    sizes: Sequence[Size]
    options: Options
    threads: int


def size_up(extent: Extent) -> Workload:
    repeated, resampling = extent.n_rows * extent.n_columns * NANOSECONDS_PER_CELL + 1.0, 0.0
    held = LEAST_BYTES + extent.n_rows * (BYTES_PER_ROW + extent.n_columns * BYTES_PER_CELL)
    working = replicates = 0
    for size, count in Counter(map(_rounded_up, extent.sizes)).items():
        effort = extent.options.effort(size)
        points = size.has_curve * _curve_points(size.distinct, extent.options)
        repeated += count * _repeated_nanoseconds(size, effort, points)
        slowdown = 1 + min(size.rows / ROWS_IN_CACHE, 1) ** 2
        resampling += count * effort.replicates * effort.each * slowdown
        held += count * _held_bytes(size, effort, points)
        working = max(working, _working_bytes(size, effort, extent.threads))
        replicates = effort.replicates
    if any(size.clustered for size in extent.sizes):
        held += extent.n_rows * BYTES_PER_CLUSTERED_ROW
    worthwhile = int(REPEATED_SHARE * resampling / repeated)
    most_shards = max(1, min(worthwhile, replicates // FEWEST_REPLICATES_IN_SHARD))
    return Workload((repeated + resampling) / 1e9, held + working, most_shards)


def refuse_oversized(sizes: Sequence[int], options: Options) -> None:
    """The limits that hold everywhere. `sizes` are the rows in each sample."""
    effort = options.effort(Size(n_samples=len(sizes)))
    if effort.replicates * effort.values > MAX_REPLICATE_VALUES:
        most = MAX_REPLICATE_VALUES // effort.values
        raise InputError(f'With this many measures, "replicates" can be at most {most:,}.')
    if sum(_curve_points(size, options) for size in sizes) > MAX_CURVE_POINTS:
        most = MAX_CURVE_POINTS // len(sizes)
        raise InputError(f'With this many curves, "max_points" can be at most {most:,}.')


def _repeated_nanoseconds(size: Size, effort: Effort, points: int) -> float:
    return (
        (NANOSECONDS_PER_SAMPLE if size.has_curve else NANOSECONDS_PER_SCREENED)
        + effort.once
        + size.rows * (NANOSECONDS_PER_ROW + size.clustered * NANOSECONDS_PER_CLUSTERED_ROW)
        + points * NANOSECONDS_PER_POINT
        + effort.figures * NANOSECONDS_PER_FIGURE
        + effort.replicates * effort.stored * NANOSECONDS_PER_VALUE
    )


def _held_bytes(size: Size, effort: Effort, points: int) -> int:
    in_result = points * BYTES_PER_POINT + int(effort.figures * BYTES_PER_FIGURE)
    return size.rows * effort.memory.held + in_result + (not size.has_curve) * BYTES_PER_SCREENED


def _working_bytes(size: Size, effort: Effort, threads: int) -> int:
    per_row = effort.memory.working + threads * effort.memory.in_each_thread
    return size.rows * per_row + effort.replicates * max(effort.values, 1) * BYTES_PER_VALUE


def _curve_points(n_values: int, options: Options) -> int:
    return min(n_values, options.max_points) if isinstance(options, CurveOptions) else 0


def _rounded_up(size: Size) -> Size:
    """To two digits, so that a thousand markers are only a few different sizes."""
    rows, distinct = (n + -n % 10 ** max(len(str(n)) - 2, 0) for n in (size.rows, size.distinct))
    return size._replace(rows=rows, distinct=distinct)
