"""Anytime-valid sequential tests on confirming draws, built from e-values.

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
from toolselect.stats.paired import EPSILON, Direction, PairedSamples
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
_USUAL_PAIRS_FOR_A_TOTAL = 200


def _differences(all_samples: list[PairedSamples], direction: Direction) -> list[float]:
    """One for each confirming pair, positive where it points in this direction."""
    differences = []
    for samples in all_samples:
        higher, lower = samples.ordered_values(direction, confirming_only=True)
        differences += [high - low for high, low in zip(higher, lower, strict=True)]
    return differences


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
        if self._e_value() * self.level >= 1 and sum(_differences(remaining, self.direction)) > EPSILON:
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


class SequentialTotalTest(Struct, eq=False, kw_only=True):
    """Tests whether the total moved in one direction, by a sign test on the confirming pairs of many cases."""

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

    @property
    def is_open(self) -> bool:
        return not self.significant and not self.futile and self._pairs < self._most_pairs

    @property
    def passes_z_test(self) -> bool:
        """Whether the confirming pairs alone point this way, by a one-sided z-test at 5%."""
        differences = _differences(self.samples, self.direction)
        return sum(differences) > 1.645 * math.sqrt(sum(difference**2 for difference in differences))

    def next_pairs(self, this_round: Round) -> dict[PairedSamples, int]:
        """More pairs for the least drawn samples. Empty once the test has stopped."""
        if not self.is_open:
            return {}
        size = self._round_size(this_round)
        order = {samples: self._draw_order(samples) for samples in self.samples}
        pairs: dict[PairedSamples, int] = {}
        while size:
            lowest = min(order.values())
            due = sorted((samples for samples in order if order[samples] == lowest), key=lambda item: item.pair_id)
            for samples in due[:size]:
                pairs[samples] = pairs.get(samples, 0) + 1
                order[samples] += 1
                size -= 1
        return pairs

    def update(self) -> None:
        """Takes in the draws that have been added to its samples."""
        if self.significant or self.futile:
            return
        log_e_value = self._log_e_value()
        if log_e_value >= -math.log(self.level) and sum(_differences(self.samples, self.direction)) > EPSILON:
            self.significant = True
        else:
            self.futile = self._has_stalled(log_e_value)

    @property
    def _step(self) -> float:
        """A pair that differs multiplies the e-value by 1 + step or 1 - step. This one, Kelly's, grows it fastest."""
        return round(min(0.75, max(0.2, self.effect_size / (self.effect_size + 2 * self.noise))), 3)

    @property
    def _pairs(self) -> int:
        return sum(len(samples.confirming_head) for samples in self.samples)

    @property
    def _most_pairs(self) -> int:
        # Enough pairs to expect the dozen differences that a verdict takes.
        return max(_USUAL_PAIRS_FOR_A_TOTAL, round(12 / self.effect_size))

    def _log_e_value(self) -> float:
        differences = _differences(self.samples, self.direction)
        return sum(math.log(1 + math.copysign(self._step, difference)) for difference in differences if difference)

    def _round_size(self, this_round: Round) -> int:
        effect = max(self.effect_size, 0.06)
        growth = (effect + self.noise) * math.log(1 + self._step) + self.noise * math.log(1 - self._step)
        lacking = max(0.7, -math.log(self.level) - self._log_e_value())
        enough = math.ceil(round(this_round.surplus_for_a_total * lacking / max(growth, 1e-3), 6))
        # A large suite can show a small change, which takes more pairs.
        most = this_round.pairs_for_a_total * max(1, min(len(self.samples) / 50, 0.08 / self.effect_size))
        if self.first_p < 0.02:
            most *= 1.4
        return max(4, min(enough, round(most), self._most_pairs - self._pairs))

    def _draw_order(self, samples: PairedSamples) -> int:
        """The least drawn go first. Those whose higher side has proved unsteady tell less, and wait three draws."""
        higher, _ = samples.ordered_values(self.direction)
        drawn = len(samples.confirming_head)
        return drawn + 3 if len(set(higher)) > 1 else drawn

    def _has_stalled(self, log_e_value: float) -> bool:
        """Whether the e-value lags well behind the growth that a real change of this size would give."""
        allowed_lag = min(2.6, -0.75 * math.log(self.first_p + EPSILON))
        if self.direction is not Direction.WORSE:
            allowed_lag /= 2
        expected = 0.3 * self._step * min(self.effect_size, 0.1) * self._pairs
        return log_e_value - expected < -allowed_lag


SequentialTest = SequentialCaseTest | SequentialTotalTest
