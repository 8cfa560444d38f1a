"""An anytime-valid sequential test of the total. sequential_case.py says why its e-values are valid."""

import math

from msgspec import Struct

from toolselect.stats.bayes_factor import log_sum_exp
from toolselect.stats.paired import EPSILON, Direction, PairedSamples, confirming_differences
from toolselect.stats.schedule import Round

_USUAL_PAIRS_FOR_A_TOTAL = 200
_LARGEST_STEP = 0.75
# How far the log e-value may lag before the test is given up.
_LARGEST_LAG = 2.6
_LARGEST_LAG_IN_A_LARGE_SUITE = 3.5
_PAIRS_PER_ANSWER = 2
# A round draws this many times the pairs that should just do.
_SURPLUS = 1.2


class SequentialTotalTest(Struct, eq=False, kw_only=True):
    """Tests whether the total moved in one direction, by the confirming pairs of many cases."""

    samples: list[PairedSamples]
    """Those with the most room to move this way."""
    direction: Direction
    scale: float
    """The range of the credits in the first pass. Effects and differences are shares of it."""
    effect_size: float
    """The change per answer that the first pass suggests."""
    noise: float
    """The variance of an answer."""
    first_p: float
    """The first pass's p. The smaller it is, the sooner the total is retested, and the longer."""
    answers: int
    """On one side of the first pass."""
    prefers_steady: bool
    """False where the change seems to lie in the unsteady cases."""
    level: float = 0.0
    significant: bool = False
    futile: bool = False

    @property
    def is_open(self) -> bool:
        return not self.significant and not self.futile and self._pairs < self._most_pairs

    @property
    def passes_z_test(self) -> bool:
        """Whether the confirming pairs alone point this way, by a one-sided z-test at 5%."""
        differences = confirming_differences(self.samples, self.direction)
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
        """Takes in the draws that have been added to its samples. Those of other tests can reopen a futile one."""
        if self.significant:
            return
        log_e_value = self._log_e_value()
        if log_e_value >= -math.log(self.level) and sum(confirming_differences(self.samples, self.direction)) > EPSILON:
            self.significant = True
        else:
            self.futile = self._has_stalled(log_e_value) and not self.passes_z_test

    @property
    def _kellys_step(self) -> float:
        """A pair multiplies the e-value by 1 + step * its difference. This step grows it fastest."""
        return min(_LARGEST_STEP, self.effect_size / (self.effect_size + 2 * self.noise))

    @property
    def _step(self) -> float:
        return round(max(0.2, self._kellys_step), 3)

    @property
    def _steps(self) -> list[float]:
        """The e-value is the mean of one for each of these."""
        return [self._step]

    @property
    def _pairs(self) -> int:
        return sum(len(samples.confirming_head) for samples in self.samples)

    @property
    def _most_pairs(self) -> int:
        # Enough pairs to expect the dozen differences that a verdict takes.
        return max(_USUAL_PAIRS_FOR_A_TOTAL, round(12 / self.effect_size))

    def _log_e_value(self) -> float:
        differences = confirming_differences(self.samples, self.direction)
        shares = [max(-1, min(1, difference / self.scale)) for difference in differences if difference]
        logs = [sum(math.log(1 + step * share) for share in shares) for step in self._steps]
        return log_sum_exp(logs) - math.log(len(logs))

    def _round_size(self, this_round: Round) -> int:
        effect = max(self.effect_size, 0.06)
        enough = self._pairs_needed(max(self._growth(effect), 1e-3), surplus=this_round.surplus_for_a_total)
        # A large suite can show a small change, which takes more pairs.
        most = this_round.pairs_for_a_total * max(1, min(len(self.samples) / 50, 0.08 / self.effect_size))
        if self.first_p < 0.02:
            most *= 1.4
        return max(4, min(enough, round(most), self._most_pairs - self._pairs))

    def _growth(self, effect: float) -> float:
        """What a pair should add to the log e-value, if the change is real and of this size."""
        return (effect + self.noise) * math.log(1 + self._step) + self.noise * math.log(1 - self._step)

    def _pairs_needed(self, growth: float, *, surplus: float) -> int:
        lacking = max(0.7, -math.log(self.level) - self._log_e_value())
        return math.ceil(round(surplus * lacking / growth, 6))

    def _draw_order(self, samples: PairedSamples) -> int:
        """The least drawn go first. Those whose higher side has proved unsteady tell less, and wait three draws."""
        higher, _ = samples.ordered_values(self.direction)
        drawn = len(samples.confirming_head)
        return drawn + 3 if self.prefers_steady and len(set(higher)) > 1 else drawn

    def _has_stalled(self, log_e_value: float) -> bool:
        """Whether the e-value lags well behind the growth that a real change of this size would give."""
        expected = 0.3 * self._step * min(self.effect_size, 0.1) * self._pairs
        return log_e_value - expected < -self._allowed_lag(_LARGEST_LAG)

    def _allowed_lag(self, most: float) -> float:
        """The plainer the change was in the first pass, the longer it is followed, and a loss twice as long."""
        lag = min(most, -0.75 * math.log(self.first_p + EPSILON))
        return lag if self.direction is Direction.WORSE else lag / 2


class LargeTotalTest(SequentialTotalTest):
    """For a suite large enough to show a change of a few points in 100, which takes thousands of pairs to confirm.

    Its first pass estimates the effect well, so the step and the rounds follow from that estimate, however small.
    """

    @property
    def _step(self) -> float:
        return round(self._kellys_step, 6)

    @property
    def _steps(self) -> list[float]:
        """The e-value of the cautious one still grows where retests of unsteady cases add noise."""
        return [self._step, self._step / 3]

    @property
    def _most_pairs(self) -> int:
        return _PAIRS_PER_ANSWER * self.answers

    def _round_size(self, this_round: Round) -> int:
        enough = self._pairs_needed(self._growth(self.effect_size), surplus=_SURPLUS)
        enough = max(enough, self._pairs // 2, this_round.pairs_for_a_total)
        # No round takes more than a third, so that a change which is not there can be given up early.
        return min(enough, self._most_pairs // 3, self._most_pairs - self._pairs)

    def _has_stalled(self, log_e_value: float) -> bool:
        """The lag allowed shrinks with each pair. After as many as the first pass had, the e-value must be above 1."""
        return log_e_value < -self._allowed_lag(_LARGEST_LAG_IN_A_LARGE_SUITE) * max(0, 1 - self._pairs / self.answers)
