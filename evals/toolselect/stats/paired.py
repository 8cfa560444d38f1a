"""One measure of one case, on one model, on the two sides of a comparison."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Measure(StrEnum):
    FIRST_TOOL = "first_tool"
    REACHED = "reached"
    TURNS = "turns"
    LOOPS = "loops"
    FORBIDDEN = "forbidden"


class Direction(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    SIDEWAYS = "sideways"


class Mark(NamedTuple):
    value: float
    """From 0 to 1. More is better."""
    choice: str


Draw = Callable[[int], Mark | None]
Fetch = Callable[[], bool]
"""Tries to record the draws that were just found missing, and says whether to look again."""
EPSILON = 1e-9


@dataclass(eq=False)
class Series:
    case: str
    model: str
    condition: str
    measure: Measure
    pair: str
    """Names the two requests. Series that share it share their answers."""
    base: list[Mark]
    head: list[Mark]
    draw_base: Draw
    """The numbered confirming draw, or None while it is not recorded."""
    draw_head: Draw
    deterministic: bool = False
    names_comparable: bool = True
    """False where a tool was renamed or merged, and only credit can be compared."""
    fresh_base: list[Mark] = field(default_factory=list)
    fresh_head: list[Mark] = field(default_factory=list)

    @property
    def all_base(self) -> list[Mark]:
        return self.base + self.fresh_base

    @property
    def all_head(self) -> list[Mark]:
        return self.head + self.fresh_head

    @property
    def first_change(self) -> float:
        return mean(self.head) - mean(self.base)

    @property
    def change(self) -> float:
        return mean(self.all_head) - mean(self.all_base)

    @property
    def values(self) -> tuple[list[float], list[float]]:
        return [mark.value for mark in self.all_base], [mark.value for mark in self.all_head]

    def kinds(self, marks: Iterable[Mark]) -> list[str]:
        return [mark.choice if self.names_comparable else str(mark.value) for mark in marks]

    @property
    def share_moved(self) -> float:
        """The share of picks that would have to change to turn one side into the other."""
        base, head = Counter(self.kinds(self.all_base)), Counter(self.kinds(self.all_head))
        return sum(abs(base[kind] / base.total() - head[kind] / head.total()) for kind in base | head) / 2


def mean(marks: list[Mark]) -> float:
    return sum(mark.value for mark in marks) / len(marks)


def direction_of(change: float) -> Direction:
    return Direction.SIDEWAYS if abs(change) < EPSILON else Direction.WORSE if change < 0 else Direction.BETTER


def by_case(series: Iterable[Series]) -> list[list[Series]]:
    groups: dict[tuple[str, Measure], list[Series]] = {}
    for one in series:
        groups.setdefault((one.case, one.measure), []).append(one)
    return list(groups.values())


def distinct(series: Iterable[Series]) -> list[Series]:
    """Two cases that make the same request are one piece of evidence."""
    return list({one.pair: one for one in reversed(list(series))}.values())[::-1]
