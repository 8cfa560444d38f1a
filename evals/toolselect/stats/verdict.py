"""A verdict, with the moves and totals behind it."""

import math
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, StrEnum

from toolselect.stats.paired import Direction, Metric, PairedSamples, mean
from toolselect.stats.permutation import TotalTest

LEVEL = 0.05
# Two-sided, and so 5% in the direction that is seen.
LEANS = 0.1


class Verdict(StrEnum):
    """From the one that outranks all others down."""

    UNRECORDED = "unrecorded"
    REGRESSED = "regressed"
    UNDECIDED = "undecided"
    IMPROVED = "improved"
    WITHIN_CHANCE = "within_chance"
    UNCHANGED = "unchanged"


class ComparisonDesign(Enum):
    SIDE_BY_SIDE = "both sides were recorded together, so the first pass can decide"
    OLD_BASE = "the base may be months old, so only fresh pairs decide"
    FIXED_BASE = "the base cannot be asked again"


@dataclass(eq=False)
class Move:
    series: list[PairedSamples]
    direction: Direction
    confirmed: bool = True
    p: float | None = None
    """Corrected for the number of cases. None where a bet decided, or where no error rate is claimed."""

    @property
    def case(self) -> str:
        return self.series[0].case

    @property
    def metric(self) -> Metric:
        return self.series[0].metric

    @property
    def models(self) -> list[str]:
        return list(dict.fromkeys(one.model for one in self.series))

    @property
    def conditions(self) -> list[str]:
        return list(dict.fromkeys(one.condition for one in self.series))

    @property
    def before(self) -> Counter[str]:
        return Counter(observation.choice for one in self.series for observation in one.all_base)

    @property
    def after(self) -> Counter[str]:
        return Counter(observation.choice for one in self.series for observation in one.all_head)

    @property
    def shares(self) -> tuple[float, float]:
        base = [observation for one in self.series for observation in one.all_base]
        return mean(base), mean([observation for one in self.series for observation in one.all_head])

    @property
    def gainer(self) -> str:
        """The pick whose share grew most."""
        before, after = self.before, self.after
        return max(sorted(after), key=lambda pick: after[pick] / after.total() - before[pick] / before.total())


@dataclass
class Total:
    metric: Metric
    before: float
    after: float
    possible: int
    test: TotalTest
    shown: Direction | None = None
    settled: bool = False

    @property
    def smallest_visible(self) -> float:
        """The loss in points that would be seen four times in five. The loss adds a variance of its own."""
        square = 2.8**2
        return min(self.possible, square / 2 + math.sqrt(square**2 / 4 + 4 * square * self.test.variance))


@dataclass
class Decision:
    verdict: Verdict
    moved: list[Move] = field(default_factory=list)
    suspects: list[Move] = field(default_factory=list)
    """Cases that moved by half or more and that no test has settled."""
    totals: list[Total] = field(default_factory=list)
    confirming_draws: int = 0
    finished: bool = True
    """False while more confirming draws are called for."""
    cut_short: bool = False
    cleared: set[tuple[str, Metric]] = field(default_factory=set)
    """Suspects that chance explains, although the old side cannot be asked again to show it."""
    deterministic_models: list[str] = field(default_factory=list)
    smallest_case_drop: float | None = None

    @property
    def shown(self) -> set[tuple[str, Metric, Direction]]:
        return {(move.case, move.metric, move.direction) for move in self.moved}
