"""Power against the number of cases, with a line for each number of readers."""

from stats_engine.methods.readers.mrmc_power.schema import MrmcPowerOptions, MrmcPowerResult
from stats_engine.presentation import charts, words
from stats_engine.presentation.hovering import Spot, hover
from stats_engine.presentation.model import Chart, Series

MOST_LINES = 16
# Numbers of readers have an order, which a scale from light to dark keeps in greyscale too.
BY_READERS = {
    "field": "readers",
    "type": "ordinal",
    "title": "Readers",
    "scale": {"scheme": {"name": "viridis", "extent": [0.85, 0]}},
    "legend": {"columns": 5, "direction": "horizontal", "columnPadding": 12},
}


def power_chart(result: MrmcPowerResult, options: MrmcPowerOptions, source: str) -> Chart:
    designs, notes = charts.first_few(result.designs, MOST_LINES, "numbers of readers")
    rows = [
        {"readers": design.n_readers, "x": size, "y": power}
        for design in designs
        for size, power in zip(design.by_size.sizes, design.by_size.values, strict=True)
    ]
    scale = {"type": "log", "nice": False}
    x = charts.quantity(
        "x", "Cases, with and without the condition", scale=scale, axis=_ticks(rows)
    )
    y = charts.share_axis("y", "Power")
    chosen = [{"x": design.n_total, "y": design.power} for design in designs if design.n_total]
    spots: list[Spot] = [
        (size, power, {"Readers": f"{n:,}", "Cases": f"{size:,}", "Power": words.number(power)})
        for n, size, power in (row.values() for row in rows)
    ]
    layers = [
        charts.layer(rows, {"type": "line", "strokeWidth": 2}, x=x, y=y, color=BY_READERS),
        charts.layer(chosen, {"type": "circle", "color": "black", "opacity": 1}, x=x, y=y),
        hover(spots, x, y),
    ]
    notes.append(f"With the variances of {source}")
    if not options.n_total:
        layers.insert(0, charts.horizontal([options.power], charts.DASHED))
        notes.append(f"Dashed: the goal of {options.power:g}")
    coordinates = [
        Series(f"{d.n_readers:,} readers", {"Cases": d.by_size.sizes, "Power": d.by_size.values})
        for d in designs
    ]
    return charts.chart("Power by study size", layers, coordinates=coordinates, notes=notes)


def _ticks(rows: list[dict[str, float]]) -> dict[str, object]:
    low, high = min(row["x"] for row in rows), max(row["x"] for row in rows)
    steps = (1, 2, 5) if high < 300 * low else (1,)
    round_numbers = (step * 10**power for power in range(11) for step in steps)
    return {"values": [n for n in round_numbers if low <= n <= high], "format": ",d"}
