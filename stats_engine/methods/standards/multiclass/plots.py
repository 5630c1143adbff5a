"""The charts of one marker in `multiclass`."""

from collections.abc import Sequence

from stats_engine.methods.standards.multiclass.schema import DrawnPair, Surface
from stats_engine.presentation import charts, words
from stats_engine.presentation.curve_charts import curves_chart
from stats_engine.presentation.graded import pair_title
from stats_engine.presentation.hovering import hover
from stats_engine.presentation.model import Chart, Series

SHADES = ["#FFFFFF", "#56B4E9", "#003554"]
HEADINGS = ("Lowest level", "Highest level", "Middle level")


def pairwise_chart(name: str, pairs: Sequence[DrawnPair], level: float) -> Chart:
    curves = [(pair_title(p), words.with_interval(p.auc), p.curve) for p in pairs if p.curve]
    shown, notes = charts.first_few(curves, charts.MOST_SERIES, "curves")
    if len(curves) < len(pairs):
        notes.insert(0, "Neighbouring levels only")
    legend = f"AUC ({words.percent(level)} CI)"
    return curves_chart(f"ROC curves of {name} between levels", shown, legend, notes)


def surface_chart(name: str, surface: Surface, levels: Sequence[str]) -> Chart:
    """Seen from above, with its height as a shade."""
    x = charts.share_axis("x", f"Share of {levels[0]} classed correctly")
    y = charts.share_axis("y", f"Share of {levels[2]} classed correctly")
    points = [
        (lowest, highest, middle)
        for lowest, row in zip(surface.rates, surface.middle, strict=True)
        for highest, middle in zip(surface.rates, row, strict=True)
    ]
    half = 0.5 / len(surface.rates)
    cells = [
        {"x": across - half, "x2": across + half, "y": up - half, "y2": up + half, "z": height}
        for across, up, height in points
    ]
    shade = charts.quantity(
        "z",
        f"Share of {levels[1]} classed correctly",
        scale={"domain": [0, 1], "range": SHADES, "interpolate": "rgb"},
        legend={"direction": "horizontal", "gradientLength": charts.SIDE, "format": ".1f"},
    )
    ends = {"x2": {"field": "x2"}, "y2": {"field": "y2"}}
    spots = [
        (point[0], point[1], dict(zip(HEADINGS, map(words.number, point), strict=True)))
        for point in points
    ]
    return charts.chart(
        f"ROC surface of {name}",
        [charts.layer(cells, {"type": "rect"}, x=x, y=y, color=shade, **ends), hover(spots, x, y)],
        coordinates=[Series(name, dict(zip(HEADINGS, zip(*points, strict=True), strict=True)))],
        notes=["What two cutoffs can get right. The mean shade is the volume under the surface"],
    )
