"""Charts drawn as an image, with no browser and no network."""

from collections.abc import Callable, Sequence
from typing import Any

import vl_convert

from stats_engine.presentation.charts import CONFIG
from stats_engine.presentation.model import Chart

Definition = dict[str, Any]

FORMATS: dict[str, Callable[[Definition], bytes]] = {
    "png": lambda figure: vl_convert.vegalite_to_png(figure, ppi=300, allowed_base_urls=[]),
    "svg": lambda figure: vl_convert.vegalite_to_svg(figure, allowed_base_urls=[]).encode(),
    "pdf": lambda figure: vl_convert.vegalite_to_pdf(figure, allowed_base_urls=[]),
}


def draw(charts: Sequence[Chart], image_format: str) -> bytes:
    """The charts as one figure, in one of `FORMATS`. A process that has drawn must not fork."""
    panels = [
        {key: part for key, part in chart.vega_lite.items() if key not in ("$schema", "config")}
        for chart in charts
    ]
    own = {"color": "independent", "strokeDash": "independent"}
    return FORMATS[image_format](
        {
            "concat": panels,
            "columns": 2 if len(panels) == 4 else 3,
            "spacing": 40,
            "padding": 12,
            "resolve": {"scale": own},
            "config": CONFIG,
        }
    )
