"""The FROC and the AFROC: each modality's average, over its readers' own curves."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from stats_engine.core.kernels import Floats
from stats_engine.methods.readers.froc.schema import (
    FrocModality,
    FrocOptions,
    FrocReader,
    FrocResult,
    FrocStandalone,
)
from stats_engine.presentation import charts, words
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.curve_charts import joined, lines_through
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Columns, Series
from stats_engine.presentation.readers_charts import thin_lines

MOST_THIN_LINES, MOST_STEPS, STEPS_ON_LOG_AXIS = 30, 400, 60
RATE, FOUND = "False positives per case", "Share of lesions found"
DOTTED = {"strokeWidth": 1.5, "strokeDash": [1, 3], "opacity": 1}

Line = tuple[Floats, Floats]
"""Its x, which never falls, and its y."""


class Panel(NamedTuple):
    """What one thick line stands for: a modality's readers, or an algorithm."""

    name: str
    found: FrocModality | FrocStandalone
    readers: Sequence[FrocReader]


def froc_chart(result: FrocResult, options: FrocOptions) -> Chart:
    panels, notes = _panels(result)
    notes.append(f"{result.n_lesions:,} lesions; marks in order of {result.markers[0].name}")
    own = [[_froc(reader) for reader in panel.readers] for panel in panels]
    furthest = max(float(xs[-1]) for lines in own for xs, _ in lines)
    least, most = min(options.at_fp_rate), max(options.at_fp_rate)
    x, y = charts.quantity("x", RATE, axis={"tickCount": 6}), charts.share_axis("y", FOUND)
    means = [_average(lines, 0, furthest) for lines in own]
    # Detectors are judged over rates that double, and their curves go far beyond those.
    if result.n_readers == 1 and 0 < 4 * least <= min(most, furthest):
        scale = {"type": "log", "base": 2, "domain": [least, most], "nice": False}
        x = charts.quantity("x", RATE, scale=scale, axis={"format": "~g"})
        grid = np.geomspace(least, most, STEPS_ON_LOG_AXIS)
        means, furthest = [_average(lines, least, most, grid) for lines in own], most
    labels = [f"{p.name}: {words.percent_with_interval(p.found.mean_sensitivity)}" for p in panels]
    legend = f"Mean sensitivity at the chosen rates ({words.percent(options.level)} CI)"
    spots = [_spots(panel, mean, RATE) for panel, mean in zip(panels, means, strict=True)]
    layers = [*_beneath(own, x, y, notes), lines_through(labels, spots, legend, x, y)]
    for panel, colour in zip(panels, charts.COLOURS, strict=False):
        layers += _sensitivity_marks(panel, furthest, colour, x, y)
    notes.append(f"Dots: the chosen rates, with {words.percent(options.level)} intervals")
    coordinates = [_froc_series(panel, reader) for panel in panels for reader in panel.readers]
    coordinates += [*_average_series(panels, means, RATE), *map(_sensitivity_series, panels)]
    layers.append(hover(joined(spots), x, y))
    return charts.chart("FROC", layers, coordinates=coordinates, notes=notes)


def afroc_chart(result: FrocResult, options: FrocOptions, measure: str) -> Chart:
    panels, notes = _panels(result)
    is_weighted, of_all = options.measure in ("wafroc", "wafroc1"), options.measure == "wafroc1"
    across = f"Share of {'cases' if of_all else 'controls'} with a false positive"
    x, y = (
        charts.share_axis("x", across),
        charts.share_axis("y", FOUND + ", weighted" * is_weighted),
    )
    own = [[_afroc(reader) for reader in panel.readers] for panel in panels]
    marked = [[(xs[:-1], ys[:-1]) for xs, ys in lines] for lines in own]
    means = [_average(lines, 0, 1) for lines in own]
    layers, spots = _beneath(marked, x, y, notes), []
    for panel, lines, (xs, ys), colour in zip(panels, marked, means, charts.COLOURS, strict=False):
        n_solid = max(xs.searchsorted(max(line[0][-1] for line in lines), "right"), 1)
        spots.append(_spots(panel, (xs[:n_solid], ys[:n_solid]), across))
        extension = xs[n_solid - 1 :], ys[n_solid - 1 :]
        layers.append(_lines([extension], x, y, color=colour, **DOTTED))
    labels, legend = [panel.name for panel in panels], None
    if options.measure != "highest_rating":  # which is the area under another curve
        labels = [f"{p.name}: {words.with_interval(p.found.measure)}" for p in panels]
        legend = f"{words.capitalised(measure)} ({words.percent(options.level)} CI)"
    layers += [lines_through(labels, spots, legend, x, y), hover(joined(spots), x, y)]
    notes.append("Dotted: the straight extension, for what went unmarked")
    coordinates = [
        _series(
            panel, reader, {across: xs.tolist(), FOUND: ys.tolist()}, reader.afroc_curve.thinned
        )
        for panel, lines in zip(panels, own, strict=True)
        for reader, (xs, ys) in zip(panel.readers, lines, strict=True)
    ]
    coordinates += _average_series(panels, means, across)
    return charts.chart("AFROC", layers, coordinates=coordinates, notes=notes)


def _panels(result: FrocResult) -> tuple[Sequence[Panel], list[str]]:
    panels = [Panel(each.name, each, each.readers) for each in result.modalities]
    if algorithm := result.standalone:
        readers = panels[0]._replace(name="The readers")
        panels = [Panel(algorithm.name, algorithm, [algorithm]), readers]
    return charts.first_few(panels, charts.MOST_SERIES, "modalities")


def _froc(reader: FrocReader) -> Line:
    return np.array(reader.froc_curve.fp_rate), np.array(reader.froc_curve.sensitivity)


def _afroc(reader: FrocReader) -> Line:
    curve = reader.afroc_curve
    return 1 - np.array(curve.specificity), np.array(curve.sensitivity)


def _average(lines: Sequence[Line], start: float, stop: float, grid: Floats | None = None) -> Line:
    """The mean height, with both ends of each vertical step, as far as the longest line goes.

    The others keep their last height, as they do in the sensitivities that are reported.
    """
    ends = [xs[-2:] for xs, _ in lines]  # where an AFROC's extension starts
    stop = max(min(stop, max(each[-1] for each in ends)), start)
    steps = np.unique(np.concatenate([xs for xs, _ in lines]))
    steps = steps[(steps > start) & (steps < stop)][:: 1 + steps.size // MOST_STEPS]
    at = np.unique(np.concatenate([steps, *ends, [start, stop], [] if grid is None else grid]))
    at = at[(at >= start) & (at <= stop)]
    bottoms = np.mean([np.interp(-at, -xs[::-1], ys[::-1]) for xs, ys in lines], axis=0)
    tops = np.mean([np.interp(at, xs, ys) for xs, ys in lines], axis=0)
    kept = np.column_stack([tops - bottoms > 1e-12, np.ones(at.size, np.bool_)]).ravel()
    return at.repeat(2)[kept], np.column_stack([bottoms, tops]).ravel()[kept]


def _lines(lines: Sequence[Line], x: dict[str, Any], y: dict[str, Any], **style: Any) -> Layer:
    layer = thin_lines([(xs.tolist(), ys.tolist()) for xs, ys in lines], x, y)
    return layer | {"mark": layer["mark"] | style}


def _beneath(
    own: Sequence[Sequence[Line]], x: dict[str, Any], y: dict[str, Any], notes: list[str]
) -> list[Layer]:
    """The readers' own curves, where there are several but not a thicket. It adds their note."""
    if max(map(len, own)) == 1:
        return []
    if sum(map(len, own)) > MOST_THIN_LINES:
        notes.append("Lines: the readers' average")
        return []
    notes.append("Thick lines: the readers' average. Thin lines: each reader")
    return [
        _lines(lines, x, y, color=colour, opacity=0.3)
        for lines, colour in zip(own, charts.COLOURS, strict=False)
        if lines[1:]
    ]


def _spots(panel: Panel, line: Line, across: str) -> list[Spot]:
    return [
        (x, y, {"Curve": panel.name, across: words.number(x), FOUND: words.number(y)})
        for x, y in zip(line[0].tolist(), line[1].tolist(), strict=True)
    ]


def _sensitivity_marks(
    panel: Panel, furthest: float, colour: str, x: dict[str, Any], y: dict[str, Any]
) -> list[Layer]:
    points = [(at.fp_rate, at.sensitivity) for at in panel.found.sensitivity_at]
    dots = [{"x": rate, "y": share.estimate} for rate, share in points if rate <= furthest]
    bars = [
        {"x": rate, "y": share.ci[0], "y2": share.ci[1]}
        for rate, share in points
        if share.ci and rate <= furthest
    ]
    return [
        charts.layer(bars, {"type": "rule", "color": colour}, x=x, y=y, y2={"field": "y2"}),
        charts.layer(dots, {"type": "circle", "size": 50, "opacity": 1, "color": colour}, x=x, y=y),
    ]


def _series(panel: Panel, reader: FrocReader, columns: Columns, thinned: bool) -> Series:
    name = f"{panel.name}: {reader.name}" if panel.readers[1:] else panel.name
    return Series(name, columns, thinned=thinned)


def _froc_series(panel: Panel, reader: FrocReader) -> Series:
    curve = reader.froc_curve
    columns: Columns = {"Cutoff": curve.cutoffs, RATE: curve.fp_rate, FOUND: curve.sensitivity}
    return _series(panel, reader, columns, curve.thinned)


def _average_series(panels: Sequence[Panel], means: Sequence[Line], across: str) -> list[Series]:
    return [
        Series(f"{panel.name}: average", {across: xs.tolist(), FOUND: ys.tolist()})
        for panel, (xs, ys) in zip(panels, means, strict=True)
        if panel.readers[1:]
    ]


def _sensitivity_series(panel: Panel) -> Series:
    shares = [at.sensitivity for at in panel.found.sensitivity_at]
    columns: Columns = {
        RATE: [at.fp_rate for at in panel.found.sensitivity_at],
        FOUND: [share.estimate for share in shares],
        "Lower": [share.ci[0] if share.ci else None for share in shares],
        "Upper": [share.ci[1] if share.ci else None for share in shares],
    }
    return Series(f"{panel.name}: at the chosen rates", columns)
