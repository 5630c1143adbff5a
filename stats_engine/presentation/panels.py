"""Charts of several panels, one above the other, that share their horizontal axis."""

from collections.abc import Sequence

from stats_engine.presentation import charts
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.model import Chart


def stacked(
    title: str, panels: Sequence[tuple[Sequence[Layer], int]], *, notes: Sequence[str] = ()
) -> Chart:
    """Each panel is its layers and its height."""
    whole = charts.chart(title, [], notes=notes).vega_lite
    parts = [
        {"width": charts.SIDE, "height": height, "layer": list(layers)} for layers, height in panels
    ]
    frame = {key: whole[key] for key in ("$schema", "title", "config")}
    return Chart(title=title, vega_lite=frame | {"vconcat": parts, "spacing": 14})
