"""Runs the sequential tests, round by round. It depends on the answers alone, so a replay retraces it exactly."""

from dataclasses import dataclass, field

from toolselect.stats import screening
from toolselect.stats.draws import NeededDraw, Observed, Procedure, Side
from toolselect.stats.paired import Direction, Metric, PairedSamples, by_case
from toolselect.stats.permutation import TotalTest
from toolselect.stats.sequential_tests import SequentialCaseTest, SequentialTest, SequentialTotalTest
from toolselect.stats.verdict import Finding

# How the error rate of one direction is shared. The totals get the rest, if any of them is flagged.
_SHARE_FOR_CASES = 0.3
_SHARE_FOR_LATE_LOSSES = 0.02
# With a first p this low, the total is retested before any small move of a case.
_P_THAT_PUTS_A_TOTAL_FIRST = 0.12
_CASES_PER_ROUND = 8
_PAIRS_ALWAYS_ALLOWED = 200


@dataclass
class _Stage:
    """The tests of one direction."""

    direction: Direction
    cases: list[SequentialCaseTest]
    totals: list[SequentialTotalTest] = field(default_factory=list)

    @property
    def open_cases(self) -> list[SequentialCaseTest]:
        return [case for case in self.cases if case.next_pairs()]


class Confirmation:
    """Retests with fresh pairs of answers whatever the first pass flags: losses, then gains, then sideways moves.

    `level` bounds the chance of a false finding, in each direction. `established` needs no more evidence.
    """

    def __init__(
        self,
        all_samples: list[PairedSamples],
        *,
        first_pass: dict[Metric, TotalTest],
        level: float,
        established: set[Finding],
    ) -> None:
        self.cases: list[SequentialCaseTest] = []
        self.totals: dict[Metric, SequentialTotalTest] = {}
        self.finished = True
        """False if a round's draws could not all be had."""
        self.cut_short = False
        """Whether the draws began, and stopped while a possible loss was being retested."""
        self._samples = all_samples
        self._groups = by_case(all_samples)
        self._first_pass = first_pass
        self._level = level
        self._established = established
        self._most_pairs = max(_PAIRS_ALWAYS_ALLOWED, sum(len(samples.head) for samples in all_samples))
        self._pairs_drawn = 0

    def run(self) -> Procedure[None]:
        # All stages are planned before any fresh draw is seen.
        losses, gains, sideways = (self._plan(direction) for direction in Direction)
        for stage in (losses, gains, sideways):
            yield from self._run_stage(stage)
            if not self.finished:
                return
        if any(test.significant for test in losses.cases):
            return
        if any(finding.direction is Direction.WORSE for finding in self._established):
            return
        late_losses = screening.late_loss_tests(self._groups, self._level * _SHARE_FOR_LATE_LOSSES)
        self.cases += late_losses
        yield from self._run_stage(_Stage(direction=Direction.WORSE, cases=late_losses))

    def _plan(self, direction: Direction) -> _Stage:
        # A case already established in this direction needs no test. For sideways, nor does any established case.
        settled = {
            (finding.case, finding.metric)
            for finding in self._established
            if direction in (finding.direction, Direction.SIDEWAYS)
        }
        open_groups = [group for group in self._groups if (group[0].case, group[0].metric) not in settled]
        level = self._level * (1 - _SHARE_FOR_LATE_LOSSES)
        totals = screening.total_tests(self._samples, self._first_pass, direction, level * (1 - _SHARE_FOR_CASES))
        cases = screening.case_tests(open_groups, direction, level * _SHARE_FOR_CASES if totals else level)
        self.totals |= totals
        self.cases += cases
        return _Stage(direction=direction, cases=cases, totals=list(totals.values()))

    def _run_stage(self, stage: _Stage) -> Procedure[None]:
        tests: list[SequentialTest] = [*stage.cases, *stage.totals]
        while pairs := self._next_round(stage):
            needed = _draws_for(pairs)
            observed = yield needed
            observations = [observation for observation in observed if observation]
            # A round counts whole or not at all, since which answers are missing may not be random.
            if len(observations) < len(needed):
                self.finished = False
                has_begun = self._pairs_drawn > 0 or _has_first_draw(needed, observed)
                self.cut_short = stage.direction is Direction.WORSE and has_begun
                return
            for draw, observation in zip(needed, observations, strict=True):
                draw.add(observation)
            self._pairs_drawn += sum(pairs.values())
            for test in tests:
                if not pairs.keys().isdisjoint(test.samples):
                    test.update()

    def _next_round(self, stage: _Stage) -> dict[PairedSamples, int]:
        """How many more pairs each of the samples gets. Cases go before totals."""
        regressed = self._has_regressed()
        open_cases = self._open_cases(stage, regressed=regressed)
        at_once = _CASES_PER_ROUND if regressed else max(_CASES_PER_ROUND, len(open_cases) // 4)
        pairs: dict[PairedSamples, int] = {}
        for case in open_cases[:at_once]:
            pairs |= case.next_pairs()
        if not pairs and not regressed:
            for total in stage.totals:
                pairs |= total.next_pairs()
        return pairs

    def _open_cases(self, stage: _Stage, *, regressed: bool) -> list[SequentialCaseTest]:
        has_drawn_enough = self._pairs_drawn >= self._most_pairs
        # The limit is passed only to settle a large loss that could still change the verdict.
        if has_drawn_enough and (regressed or stage.direction is not Direction.WORSE):
            return []
        open_cases = stage.open_cases
        if regressed or has_drawn_enough or _total_goes_first(stage):
            return [case for case in open_cases if case.is_large]
        return open_cases

    def _has_regressed(self) -> bool:
        tests: list[SequentialTest] = [*self.cases, *self.totals.values()]
        return any(test.significant and test.direction is Direction.WORSE for test in tests)


def _has_first_draw(needed: list[NeededDraw], observed: Observed) -> bool:
    return any(observation and draw.number == 1 for draw, observation in zip(needed, observed, strict=True))


def _total_goes_first(stage: _Stage) -> bool:
    return any(total.first_p <= _P_THAT_PUTS_A_TOTAL_FIRST and total.next_pairs() for total in stage.totals)


def _draws_for(pairs: dict[PairedSamples, int]) -> list[NeededDraw]:
    needed = []
    for samples, more in pairs.items():
        first = len(samples.confirming_head) + 1
        for number in range(first, first + more):
            needed += [NeededDraw(samples, side, number) for side in Side]
    return needed
