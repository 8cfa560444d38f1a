"""The data that every test works on: one case's answers on the two sides of a comparison."""

import math
from collections import Counter
from collections.abc import Iterable
from enum import StrEnum
from statistics import variance

from msgspec import Struct, field

EPSILON = 1e-9


class Metric(StrEnum):
    """What is compared. All but the first apply only to cases with steps."""

    FIRST_TOOL = "first_tool"
    REACHED = "reached"
    TURNS = "turns"
    LOOPS = "loops"
    FORBIDDEN = "forbidden"
    MISREPORTED = "misreported"


class Direction(StrEnum):
    """How the head differs from the base. Sideways is another pick for the same credit."""

    WORSE = "worse"
    BETTER = "better"
    SIDEWAYS = "sideways"


class Observation(Struct, frozen=True, gc=False):
    """One answer, as a test sees it."""

    value: float
    """From 0 to 1. More is better."""
    choice: str
    wording: int = 0
    """Which of the case's wordings was asked, from 0."""
    job: str = ""
    """The choice with the argument that selects the tool's job, where tools do several."""

    @property
    def pick(self) -> str:
        """As reports name it."""
        return self.job or self.choice


class PairedSamples(Struct, eq=False, kw_only=True):
    """One metric of one case, for one model and condition, on the base and on the head."""

    case: str
    model: str
    condition: str
    metric: Metric
    pair_id: str
    """Identifies the two requests. Samples with the same pair hold the same answers."""
    base: list[Observation]
    """The suite's repeats, which make the first pass."""
    head: list[Observation]
    deterministic: bool = False
    """Whether a seed or temperature 0 makes the repeats copies of each other."""
    names_comparable: bool = True
    """False where a tool was renamed or merged, and only credit can be compared."""
    wanted: tuple[str, ...] = ()
    """The case's expected tools."""
    wanted_jobs: tuple[str, ...] = ()
    """The same, each followed by the argument that selects its job, if one does, as in `tool(method="get")`."""
    is_sample: bool = False
    """Whether the case only stands for requests like it, and is judged in groups."""
    wordings: int = 1
    relabelled: bool = False
    """Whether the change also changed the case's labels. Such a case can count as a loss, but never as a gain."""
    confirming_base: list[Observation] = field(default_factory=list)
    """The confirming draws so far."""
    confirming_head: list[Observation] = field(default_factory=list)

    @property
    def all_base(self) -> list[Observation]:
        return self.base + self.confirming_base

    @property
    def all_head(self) -> list[Observation]:
        return self.head + self.confirming_head

    @property
    def first_change(self) -> float:
        """The change of the mean, in the repeats alone."""
        return mean(self.head) - mean(self.base)

    @property
    def gained_by_relabelling(self) -> bool:
        return self.relabelled and self.first_change > EPSILON

    @property
    def change(self) -> float:
        """The change of the mean, over all draws."""
        return mean(self.all_head) - mean(self.all_base)

    @property
    def values(self) -> tuple[list[float], list[float]]:
        return values_of(self.all_base), values_of(self.all_head)

    @property
    def picks(self) -> tuple[list[str], list[str]]:
        """What each side chose, or what it earned where the names cannot be compared."""
        return self._picks(self.all_base), self._picks(self.all_head)

    @property
    def share_moved(self) -> float:
        """The share of picks that would have to change to turn one side into the other (total variation distance)."""
        base, head = map(Counter, self.picks)
        return sum(abs(base[pick] / base.total() - head[pick] / head.total()) for pick in base | head) / 2

    @property
    def has_steady_base(self) -> bool:
        return is_steady(self.all_base)

    def waiver(self, waived: frozenset[str]) -> str | None:
        """The name, of the case or of an expected tool, under which its loss is accepted."""
        return next((name for name in (self.case, *self.wanted) if name in waived), None)

    def evidence(self, *, retested: bool) -> tuple[list[Observation], list[Observation]]:
        """The confirming draws, or else the first pass. With a fixed seed or temperature 0 there is only that."""
        if retested and not self.deterministic:
            return self.confirming_base, self.confirming_head
        return self.base, self.head

    def forget_confirming_draws(self) -> None:
        self.confirming_base.clear()
        self.confirming_head.clear()

    def in_whole_wordings(self, pairs: int) -> int:
        """Rounded up, so that each wording is asked equally often."""
        return math.ceil(pairs / self.wordings) * self.wordings

    def change_by_wording(self) -> dict[int, float]:
        changes = {}
        for wording in range(self.wordings):
            base = [observation for observation in self.all_base if observation.wording == wording]
            head = [observation for observation in self.all_head if observation.wording == wording]
            if base and head:
                changes[wording] = mean(head) - mean(base)
        return changes

    def most_wordings_moved(self, direction: Direction) -> bool:
        """Whether at least half of the wordings took part in the move. Otherwise it is theirs, and not the case's."""
        if self.wordings == 1 or direction is Direction.SIDEWAYS:
            return True
        sign = -1 if direction is Direction.WORSE else 1
        changes = [sign * change for change in self.change_by_wording().values()]
        enough = max(EPSILON, sum(changes) / len(changes) / 2)
        return 2 * sum(1 for change in changes if change >= enough) >= len(changes)

    def ordered_values(self, direction: Direction, *, confirming_only: bool = False) -> tuple[list[float], list[float]]:
        """The values of the side that is higher if the case moved this way, then those of the other side."""
        base = self.confirming_base if confirming_only else self.all_base
        head = self.confirming_head if confirming_only else self.all_head
        if direction is Direction.WORSE:
            return values_of(base), values_of(head)
        if direction is Direction.BETTER:
            return values_of(head), values_of(base)
        # The credit did not move, so the value is whether a draw stayed with the base's first picks.
        first_picks = {observation.choice for observation in self.base}
        base_stayed = [float(observation.choice in first_picks) for observation in base]
        head_stayed = [float(observation.choice in first_picks) for observation in head]
        return base_stayed, head_stayed

    def moved_by_half(self, direction: Direction) -> bool:
        """Whether it moved this way by half its possible points or more, over all its draws."""
        higher, lower = self.ordered_values(direction)
        return sum(higher) / len(higher) - sum(lower) / len(lower) >= 0.5 - EPSILON

    def _picks(self, observations: list[Observation]) -> list[str]:
        if self.names_comparable:
            return [observation.choice for observation in observations]
        return [str(observation.value) for observation in observations]


def values_of(observations: list[Observation]) -> list[float]:
    return [observation.value for observation in observations]


def mean(observations: list[Observation]) -> float:
    return sum(values_of(observations)) / len(observations)


def is_steady(observations: list[Observation]) -> bool:
    return len(set(values_of(observations))) == 1


def variance_of(observations: list[Observation]) -> float:
    """Of two or more. Most cases are steady, which spares them the slow, exact arithmetic."""
    return 0.0 if is_steady(observations) else variance(values_of(observations))


def direction_of(change: float) -> Direction:
    if abs(change) < EPSILON:
        return Direction.SIDEWAYS
    return Direction.WORSE if change < 0 else Direction.BETTER


def by_case(all_samples: Iterable[PairedSamples]) -> list[list[PairedSamples]]:
    """One group for each case and metric, across its models and conditions."""
    groups: dict[tuple[str, Metric], list[PairedSamples]] = {}
    for samples in all_samples:
        groups.setdefault((samples.case, samples.metric), []).append(samples)
    return list(groups.values())


def distinct(all_samples: Iterable[PairedSamples]) -> list[PairedSamples]:
    """The first of each pair. Two cases that make the same request are one piece of evidence."""
    first: dict[str, PairedSamples] = {}
    for samples in all_samples:
        first.setdefault(samples.pair_id, samples)
    return list(first.values())


def confirming_differences(all_samples: list[PairedSamples], direction: Direction) -> list[float]:
    """One for each confirming pair, positive where it points in this direction."""
    differences = []
    for samples in all_samples:
        higher, lower = samples.ordered_values(direction, confirming_only=True)
        differences += [high - low for high, low in zip(higher, lower, strict=True)]
    return differences
