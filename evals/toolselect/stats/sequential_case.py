"""An anytime-valid sequential test of one case, on confirming draws, built from e-values.

If an edit did nothing, the two answers of a confirming pair have the same expected credit. Each pair multiplies an
e-value by a factor whose expectation is then at most 1. By Ville's inequality, chance alone takes the e-value to
1 / level with probability at most `level`, however the size of each round is chosen and whenever the test stops.

The constants were tuned by simulation. They trade requests against power, and cannot cause a false alarm.
"""

import math
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct, field

from toolselect.stats.bayes_factor import log_bayes_factor
from toolselect.stats.paired import EPSILON, Direction, PairedSamples, confirming_differences
from toolselect.stats.schedule import Round

MOST_PAIRS_PER_CELL = 40
# The pass rates that a real move usually has, and how many draws that guess is worth.
_USUAL_HIGHER_RATE = 0.96
_USUAL_LOWER_RATE = 0.25
_WEIGHT_OF_USUAL_RATES = 2
# A round draws this many times the pairs that should just do, since one more round costs more than a few more pairs.
_SURPLUS = 1.5
_LEAST_GROWTH = 0.15
# A case that seems to have flipped, or a steady one that fell by half, may be settled in the first round.
_PAIRS_FOR_A_FLIP = 4
_PAIRS_FOR_A_LARGE_LOSS = 7
# A case is dropped when its log Bayes factor is below the bound for the number of pairs that it has had.
_FUTILITY_BOUNDS = ((12, 2.5), (6, 1.5), (1, 0.3))
# A missed loss costs more than a missed gain.
_FUTILITY_SURCHARGE = {Direction.WORSE: 0.0, Direction.BETTER: 1.4, Direction.SIDEWAYS: 1.4}


class _Values(NamedTuple):
    """Those of the side that should be higher, and of the other. Each ends with its confirming draws."""

    higher: tuple[float, ...]
    lower: tuple[float, ...]
    pairs: int

    def scaled(self) -> tuple[list[float], list[float]]:
        """From 0 to 1 on the first pass's range, so that a fall from half a point to none weighs as any other."""
        first_pass = self.higher[: len(self.higher) - self.pairs] + self.lower[: len(self.lower) - self.pairs]
        least, most = min(first_pass), max(first_pass)
        if least == most:
            least, most = 0.0, 1.0

        def scale(values: tuple[float, ...]) -> list[float]:
            return [min(1.0, max(0.0, (value - least) / (most - least))) for value in values]

        return scale(self.higher), scale(self.lower)


def _values(samples: PairedSamples, direction: Direction) -> _Values:
    higher, lower = samples.ordered_values(direction)
    return _Values(tuple(higher), tuple(lower), pairs=len(samples.confirming_head))


def _rate(values: list[float], usual: float) -> float:
    return (sum(values) + usual * _WEIGHT_OF_USUAL_RATES) / (len(values) + _WEIGHT_OF_USUAL_RATES)


# Many cases have the same values.
@lru_cache(maxsize=1 << 12)
def _log_two_sample_e_value(values: _Values) -> float:
    """Turner and Grünwald's e-value for two proportions, with the rates estimated from the draws before each pair.

    A pair's factor is linear in each answer, so its expectation is at most 1 for half credits too.
    """
    higher, lower = values.scaled()
    total = 0.0
    for from_the_end in range(values.pairs, 0, -1):
        high = _rate(higher[:-from_the_end], _USUAL_HIGHER_RATE)
        low = _rate(lower[:-from_the_end], _USUAL_LOWER_RATE)
        middle = (high + low) / 2
        slope = max(0.0, high - middle) / (middle * (1 - middle))
        total += math.log(
            (1 + slope * (higher[-from_the_end] - middle)) * (1 - slope * (lower[-from_the_end] - middle))
        )
    return total


@lru_cache(maxsize=1 << 12)
def _growth_per_pair(values: _Values) -> float:
    """What a pair should add to the log e-value at the rates seen so far: twice their Jensen-Shannon divergence."""
    high, low = ((sum(side) + 0.25) / (len(side) + 0.5) for side in values.scaled())
    return max(_LEAST_GROWTH, 2 * _entropy((high + low) / 2) - _entropy(high) - _entropy(low))


def _entropy(rate: float) -> float:
    return -rate * math.log(rate) - (1 - rate) * math.log(1 - rate)


class SequentialCaseTest(Struct, eq=False, kw_only=True):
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
    def is_open(self) -> bool:
        return not self.significant and len(self.dropped) < len(self.samples)

    @property
    def is_large(self) -> bool:
        return any(samples.moved_by_half(self.direction) for samples in self.samples)

    @property
    def is_large_loss(self) -> bool:
        return self.direction is Direction.WORSE and self.is_large

    def next_pairs(self, this_round: Round) -> dict[PairedSamples, int]:
        """How many more pairs each of its samples should get. Empty once the test has stopped."""
        active = [samples for samples in self.remaining if len(samples.confirming_head) < MOST_PAIRS_PER_CELL]
        if self.significant or not active:
            return {}
        growth = sum(_growth_per_pair(_values(samples, self.direction)) for samples in active)
        lacking = max(0.5, -math.log(self.level * self._e_value()))
        # Rounded, so that a last digit which differs between machines cannot change what is asked.
        enough = max(2, math.ceil(round(_SURPLUS * lacking / growth, 6)))
        pairs = min(enough, self._most_pairs(active, growth, this_round))
        return {
            samples: min(samples.in_whole_wordings(pairs), MOST_PAIRS_PER_CELL - len(samples.confirming_head))
            for samples in active
        }

    def update(self) -> None:
        """Takes in the draws that have been added to its samples."""
        if self.significant:
            return
        self.dropped.update(samples for samples in self.remaining if self._is_one_wording(samples))
        remaining = self.remaining
        if self._e_value() * self.level >= 1 and sum(confirming_differences(remaining, self.direction)) > EPSILON:
            self.significant = True
        else:
            self.dropped.update(samples for samples in remaining if self._is_futile(samples))

    def _most_pairs(self, active: list[PairedSamples], growth: float, this_round: Round) -> int:
        if self.is_large_loss and all(samples.has_steady_base for samples in active):
            return max(this_round.pairs_for_a_case, _PAIRS_FOR_A_LARGE_LOSS)
        most = this_round.pairs_for_a_case if active[0].confirming_head else this_round.pairs_for_a_new_case
        return max(most, _PAIRS_FOR_A_FLIP) if growth > math.log(2) else most

    def _e_value(self) -> float:
        """The mean over all non-empty subsets of the samples, so that an unmoved model cannot hide a moved one."""
        e_values = [math.exp(_log_two_sample_e_value(_values(samples, self.direction))) for samples in self.samples]
        subsets: int = 2 ** len(e_values) - 1
        return max(EPSILON, (math.prod(1 + e_value for e_value in e_values) - 1) / subsets)

    def _is_one_wording(self, samples: PairedSamples) -> bool:
        has_seen_enough = len(samples.confirming_head) >= samples.wordings > 1
        return has_seen_enough and not samples.most_wordings_moved(self.direction)

    def _is_futile(self, samples: PairedSamples) -> bool:
        if self.direction is Direction.WORSE and samples.moved_by_half(self.direction):
            return False
        for pairs, bound in _FUTILITY_BOUNDS:
            if len(samples.confirming_head) >= pairs:
                return log_bayes_factor(samples, self.direction) < bound + _FUTILITY_SURCHARGE[self.direction]
        return False
