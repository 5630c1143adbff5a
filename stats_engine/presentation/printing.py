"""Charts' definitions, made ready for paper: wider if there is room, and with nothing to hover."""

from collections.abc import Sequence
from typing import Any

from stats_engine.presentation.charts import CONFIG, FIXED_HEIGHT
from stats_engine.presentation.hovering import is_hover
from stats_engine.presentation.model import Chart

Definition = dict[str, Any]

NATURAL_WIDTH = 402
"""Of a chart with its axes, in pixels. Text is wrapped so that none is much wider."""
GAP = 10  # what the padding of two charts comes to


def for_print(charts: Sequence[Chart], width: float, *, titled: bool) -> tuple[Definition, int]:
    """One figure whose panels have about this width, and how many of them stand side by side."""
    panels = [_widened(chart.vega_lite, width - NATURAL_WIDTH) for chart in charts]
    if not titled:
        panels = [_without(panel, "title") for panel in panels]
    if len(panels) == 1:
        return panels[0], 1
    n_columns = 2 if len(panels) in (2, 4) else 3
    own = dict.fromkeys(("color", "fill", "strokeDash", "shape"), "independent")
    figure = {
        "concat": [_without(panel, "$schema", "config", "usermeta") for panel in panels],
        "columns": n_columns,
        "spacing": {"row": 3 * GAP, "column": 2 * GAP},
        "resolve": {"scale": own},
        "config": CONFIG,
    }
    return figure, n_columns


def _widened(view: Definition, extra: float) -> Definition:
    """Square axes stay square. Rows of text keep their height."""
    if "vconcat" in view:
        return view | {"vconcat": [_widened(panel, extra) for panel in view["vconcat"]]}
    width, height = round(view["width"] + extra), view["height"]
    if view.get("usermeta") != FIXED_HEIGHT:
        height = round(height * width / view["width"])
    layers = [layer for layer in view["layer"] if not is_hover(layer)]
    return view | {"width": width, "height": height, "layer": layers}


def _without(view: Definition, *keys: str) -> Definition:
    return {key: part for key, part in view.items() if key not in keys}
