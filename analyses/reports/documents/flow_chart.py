"""The participant flow diagram, as a chart like any other: boxes, text and arrows."""

import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from analyses.reports.documents.flow import Branch, Flow, Losses, Stage
from analyses.reports.documents.model import TEXT_MM
from analyses.reports.documents.phrases import cited, counted
from analyses.reports.figures import Layout
from stats_engine.presentation import printing
from stats_engine.presentation.charts import CONFIG, layer
from stats_engine.presentation.model import Chart
from stats_engine.presentation.words import series

MOST_BRANCHES = 3
MOST_REASONS = 6
MOST_LINES = 4  # of one label
MOST_NAMES = 3
# In the pixels of a figure as wide as the page.
WIDTH = Layout(width=TEXT_MM).pixels - printing.GAP
FONT, LETTER, LINE, PADDING, GAP, ARROW = 11, 6.1, 14, 6, 12, 7
INK = "#333333"


class Line(NamedTuple):
    text: str
    is_bold: bool = False


class Lane(NamedTuple):
    """The room for a column of stages, and for the exclusions beside it."""

    left: float
    width: float
    spine: float
    losses_left: float
    losses_width: float


TRUNK = Lane(0.10 * WIDTH, 0.38 * WIDTH, 0.29 * WIDTH, 0.53 * WIDTH, 0.42 * WIDTH)
CENTRED = TRUNK._replace(left=(WIDTH - TRUNK.width) / 2, spine=WIDTH / 2)  # if none is excluded


def distinct_ends(flow: Flow) -> list[Stage]:
    """One for the markers whose counts are all the same, labelled with their names."""
    alike: dict[Stage, list[Branch]] = {}
    for branch in flow.branches:
        alike.setdefault(branch.stage, []).append(branch)
    is_shared = len(alike) > 1 and len({branch.analysis for branch in flow.branches}) > 1
    ends = []
    for stage, branches in alike.items():
        names = series(list(dict.fromkeys(branch.marker for branch in branches)), most=MOST_NAMES)
        analyses = cited(f"Analysis {branch.analysis}" for branch in branches).lower()
        within = f" in {analyses}" if is_shared else ""
        ends.append(stage._replace(label=f"Analysed for {names}{within}"))
    return ends


def flow_chart(flow: Flow, repeated_unit: str) -> Chart:
    """With more than `MOST_BRANCHES` distinct ends, only the trunk is drawn."""
    ends = distinct_ends(flow)
    drawing, bottom = Drawing(repeated_unit), 0.0
    stages = flow.trunk + ends if len(ends) == 1 else flow.trunk
    lane = TRUNK if any(stage.losses for stage in stages) else CENTRED
    for place, stage in enumerate(stages):
        top = drawing.descend(lane, bottom, stage.losses) if place else 0
        bottom = drawing.stage(lane, top, stage)
    if 1 < len(ends) <= MOST_BRANCHES:
        bottom = drawing.fork(lane, bottom, ends)
    return drawing.chart(bottom)


def in_words(flow: Flow) -> str:
    ends = distinct_ends(flow)
    stages = [*flow.trunk, *(ends if len(ends) <= MOST_BRANCHES else ())]
    return " ".join(f"{stage.label}: {counted(stage.n, stage.unit)}." for stage in stages)


class Drawing:
    def __init__(self, repeated_unit: str) -> None:
        self._repeated_unit = repeated_unit
        self._boxes: list[dict[str, Any]] = []
        self._texts: list[dict[str, Any]] = []
        self._rules: list[dict[str, Any]] = []
        self._heads: list[dict[str, Any]] = []

    def stage(self, lane: Lane, top: float, stage: Stage) -> float:
        size = counted(stage.n, stage.unit)
        if stage.n_repeated is not None:
            size += f" from {counted(stage.n_repeated, self._repeated_unit)}"
        lines = _wrapped(stage.label, lane.width, is_bold=True) + _wrapped(size, lane.width)
        if stage.classes:
            cases, controls = stage.classes
            split = f"{counted(cases, 'case')}, {counted(controls, 'control')}"
            lines += _wrapped(split, lane.width)
        if stage.makeup:
            lines += _wrapped(stage.makeup, lane.width)
        return self._box(lane.left, lane.width, top, lines, is_stage=True)

    def descend(self, lane: Lane, top: float, losses: Losses, room: float = 0) -> float:
        """An arrow down, past a box of exclusions if there are any. Returns where it ends."""
        if losses:
            lines = _loss_lines(losses, lane.losses_width)
            self._box(lane.losses_left, lane.losses_width, top + GAP, lines, is_stage=False)
            middle = top + GAP + _height(lines) / 2
            self._rule(lane.spine, middle, lane.losses_left - 1, middle)
            self._heads.append({"x": lane.losses_left - ARROW / 2, "y": middle, "down": False})
            room = max(room, _height(lines))
        end = top + room + 2 * GAP
        self._rule(lane.spine, top, lane.spine, end - 1)
        self._heads.append({"x": lane.spine, "y": end - ARROW / 2, "down": True})
        return end

    def fork(self, trunk: Lane, top: float, ends: Sequence[Stage]) -> float:
        width = (WIDTH - GAP * (len(ends) - 1)) / len(ends)
        lefts = [place * (width + GAP) for place in range(len(ends))]
        lanes = [Lane(x, width, x + GAP, x + 2.5 * GAP, width - 2.5 * GAP) for x in lefts]
        bar = top + GAP
        self._rule(trunk.spine, top, trunk.spine, bar)
        self._rule(lanes[0].spine, bar, lanes[-1].spine, bar)
        room = max(_height(_loss_lines(end.losses, lanes[0].losses_width)) for end in ends)
        return max(
            self.stage(lane, self.descend(lane, bar, end.losses, room), end)
            for lane, end in zip(lanes, ends, strict=True)
        )

    def chart(self, height: float) -> Chart:
        x = {"field": "x", "type": "quantitative", "axis": None, "scale": _scale(0, WIDTH)}
        y = {"field": "y", "type": "quantitative", "axis": None, "scale": _scale(height, 0)}
        spans = {"x": x, "y": y, "x2": {"field": "x2"}, "y2": {"field": "y2"}}
        layers = [layer(self._rules, {"type": "rule", "color": INK}, **spans)]
        for is_stage, fill in ((True, "#E8F2F8"), (False, "white")):
            boxes = [box for box in self._boxes if box["is_stage"] == is_stage]
            layers.append(layer(boxes, {"type": "rect", "fill": fill, "stroke": INK}, **spans))
        for down, shape in ((True, "triangle-down"), (False, "triangle-right")):
            mark = {"type": "point", "shape": shape, "size": ARROW**2, "opacity": 1}
            heads = [head for head in self._heads if head["down"] == down]
            layers.append(layer(heads, mark | {"filled": True, "color": INK}, x=x, y=y))
        for is_bold, weight in ((True, "bold"), (False, "normal")):
            mark = {"type": "text", "align": "left", "fontSize": FONT, "fontWeight": weight}
            texts = [text for text in self._texts if text["is_bold"] == is_bold]
            layers.append(layer(texts, mark, x=x, y=y, text={"field": "text"}))
        natural = printing.NATURAL_WIDTH - printing.GAP  # from which printing widens it to WIDTH
        size = {"width": natural, "height": height * natural / WIDTH}
        drawn = [each for each in layers if each["data"]["values"]]
        return Chart(title="Participant flow", vega_lite=size | {"layer": drawn, "config": CONFIG})

    def _box(
        self, left: float, width: float, top: float, lines: Sequence[Line], *, is_stage: bool
    ) -> float:
        bottom = top + _height(lines)
        corners = {"x": left, "x2": left + width, "y": top, "y2": bottom}
        self._boxes.append(corners | {"is_stage": is_stage})
        for place, line in enumerate(lines):
            middle = top + PADDING + (place + 0.5) * LINE
            self._texts.append({"x": left + PADDING + 2, "y": middle} | line._asdict())
        return bottom

    def _rule(self, x: float, y: float, x2: float, y2: float) -> None:
        self._rules.append({"x": x, "y": y, "x2": x2, "y2": y2})


def _loss_lines(losses: Losses, width: float) -> list[Line]:
    if len(losses) > MOST_REASONS:
        rest = losses[MOST_REASONS - 1 :]
        pooled = f"{len(rest):,} further reasons", sum(n for _, n in rest)
        losses = (*losses[: MOST_REASONS - 1], pooled)
    lines = [Line(f"Excluded (n = {sum(n for _, n in losses):,})", is_bold=True)]
    for reason, n in losses:
        lines += _wrapped(reason, width, ending=f" (n\xa0=\xa0{n:,})")
    return lines


def _wrapped(text: str, width: float, *, ending: str = "", is_bold: bool = False) -> list[Line]:
    """Long text is cut short, but never its ending."""
    letters = int((width - 2 * PADDING) / LETTER)
    if any(ord(letter) >= 0x2E80 for letter in text):  # East Asian letters are twice as wide
        letters //= 2
    lines = textwrap.wrap(text, letters, max_lines=MOST_LINES, placeholder="…")
    lines[-1:] = textwrap.wrap(lines[-1] + ending, letters)
    return [Line(line, is_bold) for line in lines]


def _height(lines: Sequence[Line]) -> float:
    return 2 * PADDING + LINE * len(lines)


def _scale(start: float, end: float) -> dict[str, Any]:
    return {"domain": [start, end], "nice": False, "zero": False}
