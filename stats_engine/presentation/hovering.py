"""What a chart tells of the point that is nearest to the pointer."""

from collections.abc import Mapping, Sequence
from typing import Any

from stats_engine.presentation.words import MISSING

Layer = dict[str, Any]
Spot = tuple[float, float, Mapping[str, str]]
"""Its x and y, and facts about it by their headings. A heading is never a user's text."""

NEAREST = {"type": "point", "nearest": True, "on": "pointerover", "clear": "pointerout"}
RING = {"type": "point", "size": 110, "stroke": "black", "strokeWidth": 2}
ONLY_THE_NEAREST = {"condition": {"param": "pointed", "empty": False, "value": 1}, "value": 0}
MOST_SPOTS = 4000  # more lie within a pixel of each other, and make the pointer lag


def hover(spots: Sequence[Spot], x: dict[str, Any], y: dict[str, Any]) -> Layer:
    """A chart has at most one such layer."""
    kept = spots[:: 1 + max(len(spots) - 1, 0) // MOST_SPOTS]
    headings = list(dict.fromkeys(heading for *_, facts in kept for heading in facts))
    blank = dict.fromkeys(headings, MISSING)
    # Without a format, Vega-Lite 6.4 looks for a nearest point's text in the wrong place.
    tooltip = [{"field": heading, "type": "ordinal", "format": ""} for heading in headings]
    return {
        "data": {
            "values": [{"x": across, "y": up, **blank, **facts} for across, up, facts in kept]
        },
        "params": [{"name": "pointed", "select": NEAREST}],
        "mark": RING,
        "encoding": {"x": x, "y": y, "opacity": ONLY_THE_NEAREST, "tooltip": tooltip},
    }


def is_hover(layer: Layer) -> bool:
    return "params" in layer
