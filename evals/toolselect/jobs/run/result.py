"""What `replay` and `run` find."""

from dataclasses import dataclass, field
from functools import cached_property

from toolselect.core.case import Case
from toolselect.core.suite import Suite
from toolselect.errors import Exit
from toolselect.evaluation.missing import Gap
from toolselect.running.preflight import Estimate
from toolselect.running.session import Purchase
from toolselect.scoring import diagnosis, losses, rankings
from toolselect.scoring.tallies import Marks, Scores, Tally, is_below
from toolselect.stats.verdict import Judgement, Verdict


@dataclass(frozen=True)
class CaseCheck:
    """One case on one model, as a test that passes or fails."""

    case: Case
    model: str
    marks: list[Marks]

    @property
    def unanswered(self) -> int:
        return sum(one.unanswered + one.unfinished for one in self.marks)

    @property
    def failing(self) -> list[Marks]:
        return [one for one in self.marks if is_below(one.score, len(one.answers), self.case.min_score)]


@dataclass
class Result(Scores):
    suite: Suite
    gaps: list[Gap]
    distractor_effects: dict[str, Judgement]
    min_score: float | None = None
    purchase: Purchase = field(default_factory=Purchase)
    estimates: list[Estimate] | None = None
    """What a dry run would have bought."""

    @cached_property
    def lost_points(self) -> list[losses.CaseLosses]:
        return losses.lost_points(self.marks)

    @cached_property
    def failed_paths(self) -> list[losses.FailedPath]:
        return losses.failed_paths(self.answers)

    @cached_property
    def diagnosis(self) -> diagnosis.Diagnosis:
        return diagnosis.diagnose(self.marks)

    @cached_property
    def leads(self) -> list[rankings.Lead]:
        return rankings.leads(self.marks)

    @cached_property
    def order_effect(self) -> rankings.OrderEffect | None:
        return rankings.order_effect(self.marks) if self.suite.shuffled else None

    @cached_property
    def checks(self) -> list[CaseCheck]:
        groups: dict[tuple[Case, str], list[Marks]] = {}
        for one in self.marks:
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
