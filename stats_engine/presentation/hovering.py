"""What a chart tells of the point that is nearest to the pointer."""

from collections.abc import Mapping, Sequence
from typing import Any

from stats_engine.presentation.words import MISSING

Layer = dict[str, Any]
Spot = tuple[float, float, Mapping[str, str]]
"""Its x and y, and facts about it by their headings. A heading is never a user's text."""

NEAREST = {"type": "point", "nearest": True, "on": "pointerover", "clear": "pointerout"}
RING = {"type": "point", "size": 110, "stroke": "black", "strokeWidth": 2, "opacity": 1}


def hover(spots: Sequence[Spot], x: dict[str, Any], y: dict[str, Any]) -> Layer:
    """A view has at most one such layer."""
    headings = list(dict.fromkeys(heading for *_, facts in spots for heading in facts))
    blank = dict.fromkeys(headings, MISSING)
    rows = [{"x": across, "y": up, **blank, **facts} for across, up, facts in spots]
    ring = {
        "transform": [{"filter": {"param": "pointed", "empty": False}}],
        "mark": RING | {"clip": False},
        "encoding": {"x": x, "y": y},
    }
    tooltip = [{"field": heading, "type": "nominal"} for heading in headings]
    unseen = {
        "params": [{"name": "pointed", "select": NEAREST}],
        "mark": {"type": "point", "size": 1, "opacity": 0},
        "encoding": {"x": x, "y": y, "tooltip": tooltip},
    }
    return {"data": {"values": rows}, "layer": [ring, unseen]}


def is_hover(layer: Layer) -> bool:
    return "layer" in layer
