"""Lays out the plot of score against cost.

Positions are in percent across and in pixels down, so that the plot fills any width and its text keeps its size.
"""

import math
from typing import NamedTuple

from msgspec import Struct

from toolselect.reports.formats.html.cost_points import CostPoint
from toolselect.wording import printable

_HEIGHT = 240
_STEPS = 4
# Labels that keep apart on a phone do so on any wider screen.
_NARROWEST_WIDTH = 240
_CHARACTER_WIDTH = 7.3
_LINE_HEIGHT = 15
_LABEL_GAP = 12
_MARKER_RADIUS = 7
_LONGEST_NAME = 14


class Tick(NamedTuple):
    """A line of the grid, and its value."""

    position: float
    label: str


class _Box(NamedTuple):
    """The room that a marker or a label takes on the narrowest screen, in pixels."""

    left: float
    right: float
    middle: float

    def overlaps(self, other: "_Box") -> bool:
        return self.left < other.right and other.left < self.right and abs(self.middle - other.middle) < _LINE_HEIGHT


class Mark(Struct, kw_only=True):
    """A point in its place. Its label is `label_x` and `label_y` pixels away from it."""

    point: CostPoint
    label: str
    x: float
    y: float
    label_x: int = _LABEL_GAP
    label_y: int = 0


class CostPlot(Struct, frozen=True, kw_only=True):
    """What the page's template draws."""

    marks: list[Mark]
    unpriced: list[CostPoint]
    cost_ticks: list[Tick]
    score_ticks: list[Tick]
    height: int = _HEIGHT


def cost_plot(points: list[CostPoint]) -> CostPlot | None:
    if not points:
        return None
    priced = [(point, point.cost_per_1000) for point in points if point.cost_per_1000 is not None]
    cost_step = _round_step(max((cost for _, cost in priced), default=0) / _STEPS)
    score_step = _score_step(min((point.share for point, _ in priced), default=0))

    marks = []
    for number, (point, cost) in enumerate(priced, start=1):
        mark = Mark(
            point=point,
            label=f"{number} {_short_name(point.model)}",
            x=round(100 * cost / (_STEPS * cost_step), 2),
            y=round(_HEIGHT * 100 * (1 - point.share) / (_STEPS * score_step), 1),
        )
        marks.append(mark)
    _place_labels(marks)

    return CostPlot(
        marks=marks,
        unpriced=[point for point in points if point.cost_per_1000 is None],
        cost_ticks=_cost_ticks(cost_step),
        score_ticks=_score_ticks(score_step),
    )


def _cost_ticks(step: float) -> list[Tick]:
    return [Tick(position=100 * line / _STEPS, label=_dollars(line * step, step)) for line in range(_STEPS + 1)]


def _score_ticks(step: int) -> list[Tick]:
    return [Tick(position=_HEIGHT * line / _STEPS, label=f"{100 - line * step}%") for line in range(_STEPS + 1)]


def _round_step(least: float) -> float:
    """The smallest round number that is at least `least`."""
    if not least:
        return 1
    power = 10.0 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 3, 5, 10, 20) if factor * power >= least)


def _score_step(lowest_share: float) -> int:
    """In percent. The axis runs down from 100%, to below the lowest score or to 0."""
    for step in (5, 10, 15, 20):
        if 100 - _STEPS * step < 100 * lowest_share:
            return step
    return 25


def _dollars(value: float, step: float) -> str:
    decimals = 0 if step >= 1 or not value else max(2, -math.floor(math.log10(step)))
    return f"${value:,.{decimals}f}"


def _short_name(model: str) -> str:
    """The end of a name is what tells a family's models apart. The key under the plot has it whole."""
    name = printable(model.rpartition("/")[2] or model)
    if len(name) <= _LONGEST_NAME:
        return name
    return "\N{HORIZONTAL ELLIPSIS}" + name[1 - _LONGEST_NAME :]


def _place_labels(marks: list[Mark]) -> None:
    """Puts each label on the roomier side of its marker, on the nearest line where it covers the least."""
    taken = []
    for mark in marks:
        centre = _NARROWEST_WIDTH * mark.x / 100
        taken.append(_Box(left=centre - _MARKER_RADIUS, right=centre + _MARKER_RADIUS, middle=mark.y))

    shifts = sorted(range(-_HEIGHT, _HEIGHT + 1, _LINE_HEIGHT), key=abs)
    for mark in sorted(marks, key=lambda mark: mark.y):
        if mark.x > 50:
            mark.label_x = -_LABEL_GAP
        boxes = {shift: _label_box(mark, shift) for shift in shifts if 0 <= mark.y + shift <= _HEIGHT}
        overlaps = {shift: sum(map(box.overlaps, taken)) for shift, box in boxes.items()}
        mark.label_y = min(overlaps, key=overlaps.__getitem__)
        taken.append(boxes[mark.label_y])


def _label_box(mark: Mark, shift: int) -> _Box:
    width = _CHARACTER_WIDTH * len(mark.label)
    left = _NARROWEST_WIDTH * mark.x / 100 + mark.label_x
    if mark.label_x < 0:
        left -= width
    return _Box(left=left, right=left + width, middle=mark.y + shift)
