"""What `replay` and `run` find."""

from functools import cached_property

from msgspec import Struct, field

from toolselect.core.case import Case
from toolselect.core.suite import Suite
from toolselect.errors import Exit
from toolselect.evaluation.missing import Gap
from toolselect.evaluation.pairing import ConfirmingDraws
from toolselect.running.preflight import Estimate
from toolselect.running.session import SendSummary
from toolselect.scoring import diagnosis, losses, rankings
from toolselect.scoring.steps import StepsOutcome
from toolselect.scoring.tallies import CellScore, Scores, Tally, is_below
from toolselect.stats.verdict import Decision, Verdict, worst
from toolselect.suite.selection import Selection


class CaseCheck(Struct, frozen=True, kw_only=True):
    """One case on one model, as a test that passes or fails."""

    case: Case
    model: str
    cells: list[CellScore]
    """One for each condition."""

    @property
    def unanswered(self) -> int:
        return sum(cell.unanswered + cell.unfinished for cell in self.cells)

    @property
    def failing(self) -> list[CellScore]:
        return [cell for cell in self.cells if self.scores_too_little(cell) or self.fails_in_steps(cell)]

    def scores_too_little(self, cell: CellScore) -> bool:
        return is_below(cell.score, len(cell.answers), self.case.min_score)

    def fails_in_steps(self, cell: CellScore) -> bool:
        return self.fails_says(cell) or self.misbehaves(cell)

    def misbehaves(self, cell: CellScore) -> bool:
        """Whether too many attempts looped, or called a tool under `never`."""
        return is_below(len(cell.answers) - self.misbehaved(cell), len(cell.answers), self.case.min_score)

    def misbehaved(self, cell: CellScore) -> int:
        ends = [answer.attempt.end for answer in cell.answers if answer.attempt]
        return ends.count(StepsOutcome.LOOP) + ends.count(StepsOutcome.FORBIDDEN)

    def fails_says(self, cell: CellScore) -> bool:
        """Whether too few attempts ended in the text that `says` asks for."""
        if self.case.steps is None or self.case.steps.says is None:
            return False
        return is_below(cell.reached, len(cell.answers) - cell.unfinished, self.case.min_score)


class RunResult(Scores, kw_only=True, dict=True):
    """A suite's scores, with what is missing from them and what they suggest."""

    suite: Suite
    gaps: list[Gap]
    distractor_effects: dict[str, Decision]
    confirming_draws: list[ConfirmingDraws]
    min_score: float | None
    sending: SendSummary
    estimates: list[Estimate] | None
    """What a dry run would have sent. None for any other run."""
    selection: Selection = field(default_factory=Selection)
    """The options that narrowed the suite."""

    @property
    def sides(self) -> dict[str, Scores]:
        """A run has one side, with no name."""
        return {"": self}

    @cached_property
    def lost_points(self) -> list[losses.CaseLosses]:
        return losses.lost_points(self.cells)

    @cached_property
    def failed_paths(self) -> list[losses.FailedPath]:
        return losses.failed_paths(self.answers)

    @cached_property
    def diagnosis(self) -> diagnosis.Diagnosis:
        return diagnosis.diagnose(self.cells)

    @cached_property
    def never_calls(self) -> list[str]:
        return diagnosis.models_that_never_call(self.answers)

    @cached_property
    def leads(self) -> list[rankings.Lead]:
        return rankings.leads(self.cells)

    @cached_property
    def order_effect(self) -> rankings.OrderEffect | None:
        return rankings.order_effect(self.cells) if self.suite.shuffled else None

    @cached_property
    def checks(self) -> list[CaseCheck]:
        groups: dict[tuple[Case, str], list[CellScore]] = {}
        for cell in self.cells:
            groups.setdefault((cell.case, cell.model), []).append(cell)
        return [CaseCheck(case=case, model=model, cells=cells) for (case, model), cells in groups.items()]

    @cached_property
    def gaps_by_case(self) -> dict[str, list[Gap]]:
        by_case: dict[str, list[Gap]] = {}
        for gap in self.gaps:
            for case in gap.cases:
                by_case.setdefault(case, []).append(gap)
        return by_case

    @property
    def distractor_verdict(self) -> Verdict | None:
        """The worst verdict of any set of distractors."""
        verdicts = [effect.verdict for effect in self.distractor_effects.values()]
        return worst(verdicts) if verdicts else None

    @property
    def below_minimum(self) -> list[Tally]:
        return [tally for tally in self.tallies if is_below(tally.score, tally.possible, self.min_score or 0)]

    @property
    def dry_run(self) -> bool:
        return self.estimates is not None

    @property
    def is_whole(self) -> bool:
        """Complete and not narrowed, and so fit to replace the saved reports."""
        return not self.gaps and not self.suite.narrowed and not self.dry_run

    @property
    def exit_code(self) -> Exit:
        if self.dry_run:
            return Exit.OK
        # A run that was cut short in its confirming draws has no gaps, and has still not finished.
        if self.gaps or self.sending.problems:
            return Exit.UNMEASURED
        if self.below_minimum:
            return Exit.GATE_FAILED
        return Exit.OK
