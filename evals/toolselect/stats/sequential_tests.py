"""Anytime-valid sequential sign tests on confirming draws, built from e-values.

If an edit did nothing, a fresh pair of answers that differ is as likely to favour either side. Each such pair
multiplies the e-value by 1 + step if it points the way that the test expects, and by 1 - step if not. By Ville's
inequality, chance alone takes an e-value to 1 / level with probability at most `level`, whenever the test stops.
"""

import math
from dataclasses import dataclass, field

from toolselect.stats.bayes_factor import log_bayes_factor
from toolselect.stats.paired import EPSILON, Direction, PairedSamples

_STEP_FOR_A_CASE = 0.85
_MOST_PAIRS_PER_CELL = 40
_USUAL_PAIRS_FOR_A_TOTAL = 200
_FEWEST_PAIRS_PER_ROUND_OF_A_TOTAL = 6
_MOST_PAIRS_PER_ROUND_OF_A_TOTAL = 64

# A case is retested until its log Bayes factor falls below this. A missed loss costs more than a missed gain.
FUTILITY_BOUND = {Direction.WORSE: 0.0, Direction.BETTER: 1.0, Direction.SIDEWAYS: 1.0}


def _differences(samples: PairedSamples, direction: Direction) -> list[float]:
    """One for each confirming pair, positive where it points in this direction."""
    higher, lower = samples.ordered_values(direction, confirming_only=True)
    return [high - low for high, low in zip(higher, lower, strict=True)]


def _log_e_value(samples: PairedSamples, direction: Direction, step: float) -> float:
    differences = _differences(samples, direction)
    return sum(math.log(1 + math.copysign(step, difference)) for difference in differences if difference)


def _gap(all_samples: list[PairedSamples], direction: Direction) -> float:
    """How many points the confirming draws have moved in this direction."""
    return sum(sum(_differences(samples, direction)) for samples in all_samples)


@dataclass(eq=False, kw_only=True)
class SequentialCaseTest:
    """Tests whether one case moved in one direction."""

    samples: list[PairedSamples]
    """The models and conditions on which the case seemed to move."""
    direction: Direction
    level: float = 0.0
    significant: bool = False
    dropped: set[PairedSamples] = field(default_factory=set)
    """Those on which the evidence has weakened, and which get no more draws."""

    @property
    def remaining(self) -> list[PairedSamples]:
        return [samples for samples in self.samples if samples not in self.dropped]

    @property
    def is_large(self) -> bool:
        return any(samples.moved_by_half(self.direction) for samples in self.samples)

    def next_pairs(self) -> dict[PairedSamples, int]:
        """How many more pairs each of its samples should get. Empty once the test has stopped."""
        if self.significant:
            return {}
        active = [samples for samples in self.remaining if len(samples.confirming_head) < _MOST_PAIRS_PER_CELL]
        return dict.fromkeys(active, 2 if len(active) == 1 else 1)

    def update(self) -> None:
        """Takes in the draws that have been added to its samples."""
        if self.significant:
            return
        remaining = self.remaining
        if self._e_value() * self.level >= 1 and _gap(remaining, self.direction) > EPSILON:
            self.significant = True
        else:
            self.dropped.update(samples for samples in remaining if self._is_futile(samples))

    def _e_value(self) -> float:
        """The mean over all non-empty subsets of the samples, so that an unmoved model cannot hide a moved one."""
        e_values = [math.exp(_log_e_value(samples, self.direction, _STEP_FOR_A_CASE)) for samples in self.samples]
        subsets: int = 2 ** len(e_values) - 1
        return (math.prod(1 + e_value for e_value in e_values) - 1) / subsets

    def _is_futile(self, samples: PairedSamples) -> bool:
        if not samples.confirming_head:
            return False
        if self.direction is Direction.WORSE and samples.moved_by_half(self.direction):
            return False
        return log_bayes_factor(samples, self.direction) < FUTILITY_BOUND[self.direction]


@dataclass(eq=False, kw_only=True)
class SequentialTotalTest:
    """Tests whether the total moved in one direction."""

    samples: list[PairedSamples]
    """Those with the most room to move this way."""
    direction: Direction
    effect_size: float
    """The change per answer that the first pass suggests."""
    noise: float
    """How often a pair should differ this way by chance."""
    first_p: float
    """The first pass's p. The smaller it is, the sooner the total is retested, and the longer."""
    level: float = 0.0
    significant: bool = False
    futile: bool = False

    def next_pairs(self) -> dict[PairedSamples, int]:
        """One more pair for each of the least drawn samples. Empty once the test has stopped."""
        if self.significant or self.futile or self._has_drawn_enough:
            return {}
        size = min(max(len(self.samples) // 8, _FEWEST_PAIRS_PER_ROUND_OF_A_TOTAL), _MOST_PAIRS_PER_ROUND_OF_A_TOTAL)
        return dict.fromkeys(sorted(self.samples, key=self._draw_order)[:size], 1)

    def update(self) -> None:
        """Takes in the draws that have been added to its samples."""
        if self.significant or self.futile:
            return
        # The Kelly criterion gives the step with which the e-value grows fastest for this effect and noise.
        step = round(min(0.75, max(0.2, self.effect_size / (self.effect_size + 2 * self.noise))), 3)
        log_e_value = sum(_log_e_value(samples, self.direction, step) for samples in self.samples)
        gap = _gap(self.samples, self.direction)
        if log_e_value >= -math.log(self.level) and gap > EPSILON:
            self.significant = True
        elif self._has_stalled(log_e_value, step):
            self.futile = True
        elif self._has_drawn_enough:
            self.futile = not self._passes_z_test(gap)

    @property
    def _pairs(self) -> int:
        return sum(len(samples.confirming_head) for samples in self.samples)

    @property
    def _has_drawn_enough(self) -> bool:
        # Enough pairs to expect the dozen differences that a verdict takes.
        return self._pairs >= max(_USUAL_PAIRS_FOR_A_TOTAL, 12 / self.effect_size)

    def _draw_order(self, samples: PairedSamples) -> tuple[int, str]:
        """The least drawn go first. Those whose higher side has proved unsteady tell less, and wait three rounds."""
        order = len(samples.confirming_head)
        higher, _ = samples.ordered_values(self.direction)
        if len(set(higher)) > 1:
            order += 3
        return order, samples.pair_id

    def _has_stalled(self, log_e_value: float, step: float) -> bool:
        """Whether the e-value lags well behind the growth that a real change of this size would give.

        The constants were tuned by simulation. They trade cost against power, and cannot cause a false alarm.
        """
        allowed_lag = min(2.6, -0.6 * math.log(self.first_p + EPSILON))
        if self.direction is not Direction.WORSE:
            allowed_lag /= 2
        expected = 0.3 * step * min(self.effect_size, 0.1) * self._pairs
        return log_e_value - expected < -allowed_lag

    def _passes_z_test(self, gap: float) -> bool:
        """Whether the confirming pairs alone point this way, by a one-sided z-test at 5%."""
        squares = 0.0
        for samples in self.samples:
            squares += sum(difference**2 for difference in _differences(samples, self.direction))
        return gap > 1.645 * math.sqrt(squares)


SequentialTest = SequentialCaseTest | SequentialTotalTest
