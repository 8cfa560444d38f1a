"""Tests that stay valid whenever they stop.

Each fresh pair of answers that differs is a fair coin if the edit did nothing. A bet on those coins multiplies its
stake by 1/a with probability at most a, however long it goes on (Ville's inequality).
"""

import math
from dataclasses import dataclass, field

from toolselect.stats.bayes_factor import log_bayes_factor, sides
from toolselect.stats.paired import EPSILON, Direction, PairedSamples

_CASE_STAKE = 0.85
_MOST_PAIRS_A_SERIES = 40
_MOST_PAIRS_A_TOTAL = 200
_PAIRS_A_ROUND_OF_A_TOTAL = 6
# A suspect is dropped when the log of its Bayes factor falls below this. A missed loss costs more than a missed gain.
FADES_AT = {Direction.WORSE: 0.0, Direction.BETTER: 1.0, Direction.SIDEWAYS: 1.0}


def _log_wealth(series: PairedSamples, direction: Direction, stake: float) -> float:
    pairs = zip(*sides(series, direction, fresh=True), strict=True)
    return sum(math.log(1 + math.copysign(stake, high - low)) for high, low in pairs if high != low)


def _fresh_gap(series: list[PairedSamples], direction: Direction) -> float:
    return sum(sum(high) - sum(low) for high, low in (sides(one, direction, fresh=True) for one in series))


def is_large(series: PairedSamples, direction: Direction) -> bool:
    """Moved by half its possible points, over all its draws."""
    higher, lower = sides(series, direction)
    return sum(higher) / len(higher) - sum(lower) / len(lower) >= 0.5 - EPSILON


@dataclass(eq=False)
class SequentialCaseTest:
    series: list[PairedSamples]
    """The models and conditions on which the case seemed to move."""
    direction: Direction
    level: float = 0.0
    significant: bool = False
    dropped: set[PairedSamples] = field(default_factory=set)

    @property
    def is_large(self) -> bool:
        return any(is_large(one, self.direction) for one in self.series)

    def wanted(self) -> list[tuple[PairedSamples, int]]:
        if self.significant:
            return []
        live = [one for one in self.series if one not in self.dropped and len(one.fresh_head) < _MOST_PAIRS_A_SERIES]
        return [(one, 2 if len(live) == 1 else 1) for one in live]

    def update(self) -> None:
        # The mean over all subsets of the series, so that a model which did not move cannot hide one that did.
        product = math.prod(1 + math.exp(_log_wealth(one, self.direction, _CASE_STAKE)) for one in self.series)
        wealth = (product - 1) / (2 ** len(self.series) - 1)
        moved = [one for one in self.series if one not in self.dropped]
        self.significant = self.significant or (
            wealth * self.level >= 1 and _fresh_gap(moved, self.direction) > EPSILON
        )
        for one in moved:
            faded = log_bayes_factor(one, self.direction) < FADES_AT[self.direction]
            holds_up = self.direction is Direction.WORSE and is_large(one, self.direction)
            if one.fresh_head and faded and not holds_up and not self.significant:
                self.dropped.add(one)


@dataclass(eq=False)
class SequentialTotalTest:
    series: list[PairedSamples]
    """Those with the most room to move this way."""
    direction: Direction
    size: float
    """The change an answer that the first pass suggests."""
    noise: float
    """How often a pair should differ this way by chance."""
    first_p: float
    """The first pass's p. The plainer the change looked, the sooner and the longer it is pursued."""
    level: float = 0.0
    significant: bool = False
    faded: bool = False

    @property
    def _pairs(self) -> int:
        return sum(len(one.fresh_head) for one in self.series)

    @property
    def _is_spent(self) -> bool:
        # Enough pairs to expect the dozen differences that a verdict takes.
        return self._pairs >= max(_MOST_PAIRS_A_TOTAL, 12 / self.size)

    def _wavered(self, series: PairedSamples) -> int:
        """Puts back a series whose higher side has turned out to be unsteady."""
        return 3 * (len(set(sides(series, self.direction)[0])) > 1)

    def wanted(self) -> list[tuple[PairedSamples, int]]:
        if self.significant or self.faded or self._is_spent:
            return []
        least_drawn = sorted(self.series, key=lambda one: (len(one.fresh_head) + self._wavered(one), one.pair))
        number = max(_PAIRS_A_ROUND_OF_A_TOTAL, min(64, len(self.series) // 8))
        return [(one, 1) for one in least_drawn[:number]]

    def update(self) -> None:
        if self.significant or self.faded:
            return
        # The Kelly stake for a change of this size amid this noise.
        stake = round(min(0.75, max(0.2, self.size / (self.size + 2 * self.noise))), 3)
        wealth = sum(_log_wealth(one, self.direction, stake) for one in self.series)
        gap = _fresh_gap(self.series, self.direction)
        self.significant = wealth >= -math.log(self.level) and gap > EPSILON
        # A real change of this size would have made the bet grow by now.
        patience = min(2.6, -0.6 * math.log(self.first_p + EPSILON)) / (1 if self.direction is Direction.WORSE else 2)
        stalled = wealth - 0.3 * stake * min(self.size, 0.1) * self._pairs < -patience
        self.faded = not self.significant and (stalled or (self._is_spent and not self._leans(gap)))

    def _leans(self, gap: float) -> bool:
        """Whether the fresh pairs, taken alone, still point this way."""
        pairs = (pair for one in self.series for pair in zip(*sides(one, self.direction, fresh=True), strict=True))
        return gap > 1.645 * math.sqrt(sum((high - low) ** 2 for high, low in pairs))
