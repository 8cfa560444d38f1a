"""One measure of one case, on one model, on the two sides of a comparison."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


class Metric(StrEnum):
    FIRST_TOOL = "first_tool"
    REACHED = "reached"
    TURNS = "turns"
    LOOPS = "loops"
    FORBIDDEN = "forbidden"


class Direction(StrEnum):
    WORSE = "worse"
    BETTER = "better"
    SIDEWAYS = "sideways"


class Observation(NamedTuple):
    value: float
    """From 0 to 1. More is better."""
    choice: str


Draw = Callable[[int], Observation | None]
Fetch = Callable[[], bool]
"""Tries to record the draws that were just found missing, and says whether to look again."""
EPSILON = 1e-9


@dataclass(eq=False)
class PairedSamples:
    case: str
    model: str
    condition: str
    metric: Metric
    pair: str
    """Names the two requests. Series that share it share their answers."""
    base: list[Observation]
    head: list[Observation]
    draw_base: Draw
    """The numbered confirming draw, or None while it is not recorded."""
    draw_head: Draw
    deterministic: bool = False
    names_comparable: bool = True
    """False where a tool was renamed or merged, and only credit can be compared."""
    fresh_base: list[Observation] = field(default_factory=list)
    fresh_head: list[Observation] = field(default_factory=list)

    @property
    def all_base(self) -> list[Observation]:
        return self.base + self.fresh_base

    @property
    def all_head(self) -> list[Observation]:
        return self.head + self.fresh_head

    @property
    def first_change(self) -> float:
        return mean(self.head) - mean(self.base)

    @property
    def change(self) -> float:
        return mean(self.all_head) - mean(self.all_base)

    @property
    def values(self) -> tuple[list[float], list[float]]:
        return [observation.value for observation in self.all_base], [
            observation.value for observation in self.all_head
        ]

    def kinds(self, observations: Iterable[Observation]) -> list[str]:
        return [observation.choice if self.names_comparable else str(observation.value) for observation in observations]

    @property
    def share_moved(self) -> float:
        """The share of picks that would have to change to turn one side into the other."""
        base, head = Counter(self.kinds(self.all_base)), Counter(self.kinds(self.all_head))
        return sum(abs(base[kind] / base.total() - head[kind] / head.total()) for kind in base | head) / 2


def mean(observations: list[Observation]) -> float:
    return sum(observation.value for observation in observations) / len(observations)


def direction_of(change: float) -> Direction:
    return Direction.SIDEWAYS if abs(change) < EPSILON else Direction.WORSE if change < 0 else Direction.BETTER


def by_case(series: Iterable[PairedSamples]) -> list[list[PairedSamples]]:
    groups: dict[tuple[str, Metric], list[PairedSamples]] = {}
    for one in series:
        groups.setdefault((one.case, one.metric), []).append(one)
    return list(groups.values())


def distinct(series: Iterable[PairedSamples]) -> list[PairedSamples]:
    """Two cases that make the same request are one piece of evidence."""
    return list({one.pair: one for one in reversed(list(series))}.values())[::-1]
