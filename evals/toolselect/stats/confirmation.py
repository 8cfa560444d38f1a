"""Runs the sequential tests, round by round. It depends on the answers alone, so a replay retraces it exactly."""

from toolselect.stats import screening
from toolselect.stats.draws import Procedure, draw_pairs
from toolselect.stats.paired import EPSILON, Direction, Metric, PairedSamples, by_case
from toolselect.stats.permutation import TotalTest
from toolselect.stats.plan import AnalysisPlan
from toolselect.stats.schedule import MOST_ROUNDS
from toolselect.stats.sequential_case import SequentialCaseTest
from toolselect.stats.sequential_total import SequentialTotalTest
from toolselect.stats.total_screening import total_tests
from toolselect.stats.verdict import SUGGESTIVE_P, Decision

# How the error rate of one direction is shared. The totals get the rest, if any of them is flagged.
_SHARE_FOR_CASES = 0.3
_SHARE_FOR_LATE_LOSSES = 0.02
# With a first p this low, the total is retested before any small move of a case.
_P_THAT_PUTS_A_TOTAL_FIRST = 0.12
_PAIRS_ALWAYS_ALLOWED = 200
_HARD_LIMIT_FACTOR = 3

_Pairs = dict[PairedSamples, int]


def most_pairs(answers: int) -> int:
    """The number of confirming pairs that plain cases never pass, for this many answers on one side."""
    return _HARD_LIMIT_FACTOR * max(_PAIRS_ALWAYS_ALLOWED, answers)


class Confirmation:
    """Retests with confirming pairs whatever the first pass flags and `decision` has not established yet."""

    def __init__(self, all_samples: list[PairedSamples], decision: Decision, plan: AnalysisPlan) -> None:
        self.cases: list[SequentialCaseTest] = []
        self.totals: dict[Metric, SequentialTotalTest] = {}
        self._samples = all_samples
        self._groups = by_case(all_samples)
        self._decision = decision
        self._plan = plan
        self._most_pairs = most_pairs(sum(len(samples.head) for samples in all_samples))
        self._usual_pairs = self._most_pairs // _HARD_LIMIT_FACTOR
        self._pairs_drawn = 0

    def run(self) -> Procedure[None]:
        self._choose_tests()
        for number in range(MOST_ROUNDS):
            pairs = self._next_round(number)
            self._pairs_drawn += sum(pairs.values())
            if not pairs or self._pairs_drawn > self._most_pairs:
                break
            if not (yield from draw_pairs(pairs, self._decision)):
                return
            self._take_in(pairs)
        for total in self.totals.values():
            total.futile = not total.significant and not total.passes_z_test

    @property
    def _tests(self) -> list[SequentialCaseTest | SequentialTotalTest]:
        return [*self.cases, *self.totals.values()]

    def _choose_tests(self) -> None:
        """The error rate is shared out before any confirming draw is seen."""
        first_pass = {total.metric: total.test for total in self._decision.totals if not total.settled}
        for direction in Direction:
            self._add_tests(direction, first_pass)

    def _take_in(self, drawn: _Pairs) -> None:
        for test in self._tests:
            if not drawn.keys().isdisjoint(test.samples):
                test.update()
        self._add_late_losses()

    def _add_tests(self, direction: Direction, first_pass: dict[Metric, TotalTest]) -> None:
        # A case already established in this direction needs no test. For sideways, nor does any established case.
        settled = {
            (finding.case, finding.metric)
            for finding in self._decision.findings
            if direction in (finding.direction, Direction.SIDEWAYS)
        }
        open_groups = [group for group in self._groups if (group[0].case, group[0].metric) not in settled]
        level = self._plan.level * (1 - _SHARE_FOR_LATE_LOSSES)
        counted = [samples for samples in self._samples if not samples.waiver(self._plan.waived)]
        totals = total_tests(counted, first_pass, direction, level * (1 - _SHARE_FOR_CASES))
        self.totals |= totals
        self.cases += screening.case_tests(open_groups, direction, level * _SHARE_FOR_CASES if totals else level)

    def _add_late_losses(self) -> None:
        if self._has_regressed() or any(move.direction is Direction.WORSE for move in self._decision.moved):
            return
        covered = {samples for test in self.cases if test.direction is Direction.WORSE for samples in test.remaining}
        for test in screening.late_loss_tests(self._groups, self._plan.level * _SHARE_FOR_LATE_LOSSES):
            if not covered.issuperset(test.samples):
                self.cases.append(test)

    def _next_round(self, number: int) -> _Pairs:
        """How many more pairs each of the samples gets."""
        schedule = self._plan.schedule
        this_round = schedule[min(number, len(schedule) - 1)]
        regressed = self._has_regressed()
        pairs: _Pairs = {}
        size = 0
        for case in self._cases_worth_their_cost(regressed=regressed):
            if self._case_goes_on(case, number, size=size, regressed=regressed):
                size += _add(pairs, case.next_pairs(this_round))
        for total in self.totals.values():
            if not regressed and self._total_goes_on(total, number):
                _add(pairs, total.next_pairs(this_round))
        return pairs

    def _cases_worth_their_cost(self, *, regressed: bool) -> list[SequentialCaseTest]:
        """Small moves are not, once the verdict is certain or while the total may explain them."""
        only_large = {direction: regressed or self._total_goes_first(direction) for direction in Direction}
        return [case for case in self.cases if case.is_open and (not only_large[case.direction] or case.is_large)]

    def _case_goes_on(self, case: SequentialCaseTest, number: int, *, size: int, regressed: bool) -> bool:
        """`size` is the number of pairs that this round has so far."""
        # A few cases may be enough for the verdict, so the first round does not take them all.
        if size >= (self._usual_pairs / 3 if number == 0 else self._usual_pairs):
            return False
        if number >= len(self._plan.schedule) or self._pairs_drawn + size >= self._usual_pairs:
            return case.is_large_loss and not regressed
        return True

    def _total_goes_first(self, direction: Direction) -> bool:
        totals = [total for total in self.totals.values() if total.direction is direction and total.is_open]
        return any(total.first_p <= _P_THAT_PUTS_A_TOTAL_FIRST for total in totals)

    def _total_goes_on(self, total: SequentialTotalTest, number: int) -> bool:
        if number >= len(self._plan.schedule):
            return total.direction is Direction.WORSE and total.first_p <= SUGGESTIVE_P and total.passes_z_test
        # One large move may be all there is to a faint change of the total.
        if number == 0 and total.first_p >= SUGGESTIVE_P - EPSILON:
            return not any(case.direction is total.direction and case.is_large for case in self.cases)
        return True

    def _has_regressed(self) -> bool:
        losses = [test for test in self._tests if test.significant and test.direction is Direction.WORSE]
        return any(not test.samples[0].waiver(self._plan.waived) for test in losses)


def _add(pairs: _Pairs, more: _Pairs) -> int:
    """Two tests that want the same samples share the draws. Returns the number wanted."""
    for samples, number in more.items():
        pairs[samples] = max(number, pairs.get(samples, 0))
    return sum(more.values())
