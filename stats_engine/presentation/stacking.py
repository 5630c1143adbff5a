"""Charts of several panels, one above the other, that share their horizontal axis."""

from collections.abc import Sequence

from stats_engine.presentation import charts
from stats_engine.presentation.charts import Layer
from stats_engine.presentation.model import Chart, Series


def stacked(
    title: str,
    panels: Sequence[tuple[Sequence[Layer], int]],
    *,
    coordinates: Sequence[Series],
    notes: Sequence[str] = (),
) -> Chart:
    """Each panel is its layers and its height. One of them may have a layer to hover over."""
    whole = charts.chart(title, [], coordinates=coordinates, notes=notes)
    parts = [
        {"width": charts.SIDE, "height": height, "layer": list(layers)} for layers, height in panels
    ]
    frame = {key: whole.vega_lite[key] for key in ("$schema", "description", "title", "config")}
    return whole.model_copy(update={"vega_lite": frame | {"vconcat": parts, "spacing": 14}})
