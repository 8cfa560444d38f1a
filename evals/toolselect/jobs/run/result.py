"""What `replay` and `run` find."""

from dataclasses import dataclass, field
from functools import cached_property

from toolselect.core.case import Case
from toolselect.core.suite import Suite
from toolselect.errors import Exit
from toolselect.evaluation.missing import Gap
from toolselect.running.preflight import Estimate
from toolselect.running.session import SendSummary
from toolselect.scoring import diagnosis, losses, rankings
from toolselect.scoring.tallies import CellScore, Scores, Tally, is_below
from toolselect.stats.verdict import Decision, Verdict


@dataclass(frozen=True)
class CaseCheck:
    """One case on one model, as a test that passes or fails."""

    case: Case
    model: str
    cells: list[CellScore]

    @property
    def unanswered(self) -> int:
        return sum(one.unanswered + one.unfinished for one in self.cells)

    @property
    def failing(self) -> list[CellScore]:
        return [one for one in self.cells if is_below(one.score, len(one.answers), self.case.min_score)]


@dataclass
class RunResult(Scores):
    suite: Suite
    gaps: list[Gap]
    distractor_effects: dict[str, Decision]
    min_score: float | None = None
    sending: SendSummary = field(default_factory=SendSummary)
    estimates: list[Estimate] | None = None
    """What a dry run would have bought."""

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
    def leads(self) -> list[rankings.Lead]:
        return rankings.leads(self.cells)

    @cached_property
    def order_effect(self) -> rankings.OrderEffect | None:
        return rankings.order_effect(self.cells) if self.suite.shuffled else None

    @cached_property
    def checks(self) -> list[CaseCheck]:
        groups: dict[tuple[Case, str], list[CellScore]] = {}
        for one in self.cells:
            groups.setdefault((one.case, one.model), []).append(one)
        return [CaseCheck(case, model, marks) for (case, model), marks in groups.items()]

    @property
    def distractor_verdict(self) -> Verdict | None:
        return min((e.verdict for e in self.distractor_effects.values()), key=list(Verdict).index, default=None)

    @property
    def below_minimum(self) -> list[Tally]:
        return [one for one in self.tallies if is_below(one.score, one.possible, self.min_score or 0)]

    @property
    def is_whole(self) -> bool:
        """Complete and not narrowed, and so fit to replace the saved reports."""
        return not self.gaps and not self.suite.narrowed and self.estimates is None

    @property
    def exit_code(self) -> Exit:
        if self.estimates is not None:
            return Exit.OK
        return Exit.UNMEASURED if self.gaps else Exit.GATE_FAILED if self.below_minimum else Exit.OK
