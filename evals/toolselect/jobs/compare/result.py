"""What `compare` finds."""

from dataclasses import dataclass, field
from enum import StrEnum

from toolselect.core.suite import Suite
from toolselect.errors import Exit
from toolselect.jobs.compare.base_cases import Counterparts
from toolselect.jobs.compare.diff import Edit
from toolselect.running.preflight import Estimate
from toolselect.running.session import SendSummary
from toolselect.scoring.tallies import Scores
from toolselect.stats.verdict import Decision, Verdict


class ComparisonKind(StrEnum):
    """What differs between the sides: the suite, the model, or only the time at which they were asked."""

    EDIT = "edit"
    SUCCESSOR = "successor"
    DRIFT = "drift"


@dataclass(kw_only=True)
class Comparison:
    """Two sides, what differs between them, and the verdict."""

    suite: Suite
    """The head's."""
    base_name: str
    kind: ComparisonKind
    edits: list[Edit]
    cases: Counterparts
    nothing_shared: str | None
    """Why there is nothing to compare, if so."""
    files_without_history: list[str]
    dry_run: bool
    base: Scores = field(default_factory=lambda: Scores([]))
    head: Scores = field(default_factory=lambda: Scores([]))
    decision: Decision = field(default_factory=lambda: Decision(Verdict.UNRECORDED))
    drifted_cases: list[str] = field(default_factory=list)
    """Cases outside the edit whose unchanged requests have other answers now."""
    to_record: list[Estimate] = field(default_factory=list)
    sending: SendSummary = field(default_factory=SendSummary)

    @property
    def sides(self) -> dict[str, Scores]:
        return {"base": self.base, "head": self.head}

    @property
    def verdict(self) -> Verdict:
        return self.decision.verdict

    @property
    def lacking_results(self) -> list[str]:
        """The tools whose missing canned result ended an attempt."""
        attempts = [answer.attempt for answer in (*self.base.answers, *self.head.answers) if answer.attempt]
        return sorted({attempt.lacking for attempt in attempts if attempt.lacking})

    @property
    def exit_code(self) -> Exit:
        if self.dry_run:
            return Exit.OK
        if self.verdict is Verdict.REGRESSED:
            return Exit.GATE_FAILED
        # A live comparison that was cut short has not earned a pass.
        if self.verdict in (Verdict.UNDECIDED, Verdict.UNRECORDED) or self.sending.problems:
            return Exit.UNMEASURED
        return Exit.OK
